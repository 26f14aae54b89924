#include "request.h"

#include <string.h>

#include "a2a/lids.h"
#include "a2a/tables/lft_read.h"
#include "a2a/traffic_read.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "fabric/ranks.h"
#include "fabric/read/read.h"
#include "fabric/speeds.h"
#include "io/file.h"
#include "io/json_document.h"

void request_free(struct request *request)
{
    output_finish(request->output, false, NULL);
    plan_destroy(request->plan);
    network_destroy(request->network);
    tables_destroy(request->tables);
    fabric_destroy(request->fabric);
    free(request->failures.sources);
    buf_free(&request->inputs);
}

void request_claim_stdin(struct request *request, const char *path)
{
    if (strcmp(path, "-") == 0 && request->stdin_uses++)
        command_line_fail("only one input can be stdin");
}

static void note_input(struct request *request, const char *path)
{
    request_claim_stdin(request, path);
    if (strcmp(path, "-") != 0)
        words_add(&request->inputs, span_of(path));
}

void request_protect_inputs(const struct request *request, const char *option, const char *path)
{
    for (struct span rest = buf_span(&request->inputs), input; path && words_next(&rest, &input);)
        if (file_paths_are_same(input.data, path))
            command_line_fail("%s would replace '%s', which is an input", option, input.data);
}

static bool add_failure(void *target, const char *value, struct error *error)
{
    struct failures *failures = target;
    *mem_append(failures->sources, failures->count) = (struct failures_source){value, false};
    return *value || error_input(error, "the value is empty");
}

static bool add_failures_file(void *target, const char *value, struct error *error)
{
    struct request *request = target;
    note_input(request, value);
    struct failures *failures = &request->failures;
    *mem_append(failures->sources, failures->count) = (struct failures_source){value, true};
    return true;
}

static bool set_hosts(void *target, const char *value, struct error *error)
{
    struct request *request = target;
    note_input(request, value);
    if (request->hosts)
        return error_input(error, "it is given twice; join the lists with a comma");
    return options_set_text(&request->hosts, value, error);
}

static bool set_lmc(void *target, const char *value, struct error *error)
{
    struct request *request = target;
    uint64_t lmc = FABRIC_NO_LMC;
    if (strcmp(value, "any") != 0 && !number_parse(value, 0, FABRIC_LMC_MAX, &lmc, error))
        return error_input(error, "'%s' is neither a number from 0 to 7 nor 'any'", value);
    request->planning.lmc = (uint32_t)lmc;
    request->has_lmc = true;
    return true;
}

static void add_fabric_options(struct options_list *list, struct request *request,
                               enum request_options shared)
{
    const struct options_entry fabric[] = {
        {"sft", 0, "L,K,TOP", "use a generated fat tree as the FABRIC", fat_tree_parse,
         &request->tree},
        {"fail", 0, "FAILURE", "fail a cable A:B, a port A[PORT], or a NODE", add_failure,
         &request->failures},
        {"failures", 0, "FILE", "fail what each line of FILE names", add_failures_file, request},
        {"skip-absent", 0, NULL, "only warn of a failure that the fabric lacks", options_set_flag,
         &request->skip_absent},
        {"fail-slow", 0, NULL, "fail the cables that are slower than host links", options_set_flag,
         &request->fail_slow},
        {0},
    };
    const struct options_entry ranks[] = {
        {"hosts", 0, "FILE|LIST", "who takes part, in rank order: names or patterns", set_hosts,
         request},
        {"drop-unreachable", 0, NULL, "go on without hosts that are cut off or missing",
         options_set_flag, &request->drop_unreachable},
        {0},
    };
    if (shared & REQUEST_FABRIC)
        options_list_add(list, fabric);
    if (shared & REQUEST_RANKS)
        options_list_add(list, ranks);
}

static void add_planning_options(struct options_list *list, struct request *request,
                                 enum request_options shared)
{
    const struct options_entry routes[] = {
        {"lmc", 0, "N|any", "give a host 2^N LIDs (default: as the fabric has)", set_lmc, request},
        {"tables", 0, "FILE", "repair the fabric's present forwarding tables", options_set_text,
         &request->tables_path},
        {"keep-tables", 0, NULL, "change no entry of those tables", options_set_flag,
         &request->planning.keep_tables},
        {0},
    };
    const struct options_entry traffic[] = {
        {"traffic", 0, "MATRIX", "the blocks from each rank to each (default: 1)", options_set_text,
         &request->traffic_path},
        {"skip-local", 0, NULL, "no flows between adapters of one computer", options_set_flag,
         &request->skip_local},
        {0},
    };
    const struct options_entry solver[] = {
        {"detours", 0, NULL, "allow any route, if some hosts have no up-down one", options_set_flag,
         &request->detours},
        {"time-limit", 0, "T", "stop each run of GLPK after T (default 20s)", options_set_duration,
         &request->context.time_limit_ns},
        {"seed", 0, "N", "seed the random choices (default 1)", options_set_seed,
         &request->context.random.state},
        {0},
    };
    if (shared & REQUEST_ROUTES)
        options_list_add(list, routes);
    if (shared & REQUEST_TRAFFIC)
        options_list_add(list, traffic);
    if (shared & REQUEST_SOLVER)
        options_list_add(list, solver);
}

static void check_usage(struct request *request)
{
    if (request->planning.keep_tables && !request->tables_path)
        command_line_fail("--keep-tables needs the fabric's tables, as --tables FILE");
    if (request->planning.keep_tables && request->has_lmc)
        command_line_fail("--lmc has no effect with --keep-tables, which uses only base LIDs");
    if (request->tables_path)
        note_input(request, request->tables_path);
    if (request->traffic_path)
        note_input(request, request->traffic_path);
    request_protect_inputs(request, "-o", request->output_path);
}

void request_parse(struct request *request, const char *intro, const struct options_entry *own,
                   enum request_options shared, int argc, char **argv)
{
    const struct options_entry json[] = {
        {"json", 0, NULL, "print JSON", options_set_flag, &request->json},
        {0},
    };
    const struct options_entry output[] = {
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {0},
    };
    struct options_list list = {0};
    if (own)
        options_list_add(&list, own);
    add_fabric_options(&list, request, shared);
    add_planning_options(&list, request, shared);
    if (shared & REQUEST_JSON)
        options_list_add(&list, json);
    options_list_add(&list, output);
    request->operands =
        command_line_parse(&(struct command_line){intro, list.entries, false}, argc, argv);
    free(list.entries);
    check_usage(request);
}

const char *request_take_operand(struct request *request, const char *what)
{
    const char *operand = *request->operands;
    if (!operand && what)
        command_line_fail("no %s is given", what);
    if (!operand)
        return NULL;
    request->operands++;
    note_input(request, operand);
    if (!request->may_edit_in_place)
        request_protect_inputs(request, "-o", request->output_path);
    return operand;
}

void request_end_operands(const struct request *request)
{
    if (*request->operands)
        command_line_fail("'%s' is one argument too many", *request->operands);
}

bool request_read_fabric(struct request *request, const char *path, struct error *error)
{
    if (path && request->tree.levels)
        command_line_fail("both '%s' and --sft are given as the fabric", path);
    size_t known = request->inputs.size;
    request->fabric = path
                          ? fabric_read_with_includes(path, &request->inputs, program_warner, error)
                          : fat_tree_create(request->tree);
    if (request->inputs.size > known)
        request_protect_inputs(request, "-o", request->output_path);
    return request->fabric != NULL;
}

bool request_make_fabric(struct request *request, struct error *error)
{
    const char *path = request_take_operand(
        request, request->tree.levels ? NULL : "FABRIC, as a file or by --sft,");
    request_end_operands(request);
    if (!request_read_fabric(request, path, error))
        return false;
    struct fabric *fabric = request->fabric;
    struct ranks_options options = {request->drop_unreachable, program_warner};
    struct failures_options failing = {.skip_absent = request->skip_absent, .warn = program_warner};
    if ((request->hosts && !ranks_pick(fabric, request->hosts, &options, error)) ||
        !failures_apply(&request->failures, fabric, &failing, error))
        return false;
    fabric_drop_ranks(fabric, NULL);
    if (fabric->rank_count > FABRIC_HOSTS_MAX)
        return error_input(error,
                           "there are %u hosts, and the limit is 8,192; pick some with --hosts",
                           fabric->rank_count);
    speeds_check(fabric, fabric, request->fail_slow, program_warner);
    speeds_assign_lanes(fabric, fabric);
    return !request->drop_unreachable || ranks_require_connected(fabric, &options, error);
}

static bool set_traffic(const struct request *request, struct error *error)
{
    struct traffic traffic = {NULL, request->skip_local};
    if (request->traffic_path) {
        traffic.counts =
            traffic_read(request->traffic_path, request->fabric, program_warner, error);
        if (!traffic.counts)
            return false;
    }
    network_set_traffic(request->network, traffic);
    return network_flow_count(request->network) ||
           error_input(error, "no block of the traffic is left to plan");
}

/* Where the dump states no LMC, the tables show it. */
static bool set_routes(struct request *request, struct error *error)
{
    const struct fabric *fabric = request->fabric;
    struct planner_options *planning = &request->planning;
    if (request->tables_path) {
        planning->tables = request->tables =
            lft_read(request->tables_path, fabric, program_warner, error);
        if (!request->tables)
            return false;
    }
    if (request->has_lmc)
        return planning->lmc == FABRIC_NO_LMC || lids_check_room(fabric, planning->lmc, error);
    planning->lmc = fabric_stated_lmc(fabric);
    if (planning->lmc == FABRIC_NO_LMC && request->tables)
        planning->lmc = request->tables->lmc;
    return true;
}

bool request_make_network(struct request *request, struct error *error)
{
    if (!request_make_fabric(request, error) ||
        !ranks_require_connected(request->fabric, &(struct ranks_options){0}, error))
        return false;
    request->network =
        network_create(request->fabric, request->detours || request->planning.keep_tables, error);
    return request->network && set_traffic(request, error) && set_routes(request, error) &&
           request_open_output(request, error);
}

bool request_open_output(struct request *request, struct error *error)
{
    request->output = output_open(request->output_path, error);
    return request->output != NULL;
}

bool request_finish_output(struct request *request, struct error *error)
{
    struct output *output = request->output;
    request->output = NULL;
    return output_finish(output, true, error);
}

void request_write_json(struct request *request, json_t *document)
{
    json_document_write(output_buffer(request->output), document);
    json_decref(document);
}
