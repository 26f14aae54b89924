#include <string.h>

#include "a2a/check/check.h"
#include "a2a/export/csv_export.h"
#include "a2a/export/simgrid_export.h"
#include "a2a/export/svg_export.h"
#include "a2a/forecast.h"
#include "a2a/plan_file.h"
#include "a2a/tables/channel_graph.h"
#include "a2a/tables/lft_read.h"
#include "a2a/tables/lft_write.h"
#include "base/mem.h"
#include "base/number.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/input.h"
#include "io/status_line.h"

enum form { FORM_CSV, FORM_RANK, FORM_LFT, FORM_SIMGRID, FORM_SVG, FORM_NONE };

struct job {
    struct request *request;
    unsigned form;
    uint32_t lmc;
    uint32_t rank; /* or FABRIC_NONE for all */
    bool no_lids;
};

static void report_lmc(const struct job *job, const struct lids *lids)
{
    uint32_t recorded = lids->fabric->hosts[0].lmc;
    if (recorded != FABRIC_NO_LMC && job->lmc < recorded)
        program_warn("--lmc is %u, and the fabric had LMC %u when it was discovered", job->lmc,
                     recorded);
    program_warn("the plan needs LMC %u", lids->needed);
}

/* A plan may hold tables that were kept as they were, or edited. They are not passed on if they
 * would harm the fabric. */
static bool check_harmless(const struct plan *plan, const struct lids *lids, struct error *error)
{
    if (!lids_check_reach(lids, error))
        return false;
    AUTO(channel_graph_free) struct channel_graph graph = channel_graph_create(lids->tables);
    if (graph.has_cycle && !plan->detours)
        return error_no(error, "the plan's tables have a credit loop; plan without --keep-tables");
    if (graph.has_cycle)
        program_warn("the plan's detours form a credit loop, which can deadlock the fabric");
    return true;
}

static bool as_lft(const struct job *job, struct error *error)
{
    struct request *request = job->request;
    AUTO(lids_free) struct lids lids = {0};
    if (!lids_assign(&lids, request->plan, request->fabric, error))
        return false;
    if (!lft_write_check(lids.fabric, error))
        return error_context(error, "the plan needs LMC %u, and cannot be exported", lids.needed);
    if (!lids_fit(&lids, job->lmc, error) || !check_harmless(request->plan, &lids, error) ||
        !request_open_output(request, error))
        return false;
    lids_reach_failed_parts(&lids);
    lft_write(request->output, lids.tables, lids.lmc);
    if (!request_finish_output(request, error))
        return false;
    report_lmc(job, &lids);
    return true;
}

/* Writes all ranks to one file, or each to its own if the name holds {}. */
static bool write_ranks(const struct job *job, const struct lids *lids, struct error *error)
{
    const char *pattern = job->request->output_path;
    const char *mark = pattern ? strstr(pattern, "{}") : NULL;
    uint32_t first = job->rank == FABRIC_NONE ? 0 : job->rank;
    uint32_t end = job->rank == FABRIC_NONE ? job->request->fabric->rank_count : first + 1;
    uint32_t count = mark ? 1 : end - first;
    struct csv_export_ranks ranks =
        csv_export_ranks_create(job->request->plan, job->request->fabric, lids);
    bool done = true;
    for (uint32_t rank = first; done && rank < end; rank += count) {
        status_line_show("writing tables", rank, end);
        AUTO_FREE char *path =
            mark ? mem_printf("%.*s%u%s", (int)(mark - pattern), pattern, rank, mark + 2) : NULL;
        struct output *output = output_open(path ? path : pattern, error);
        if (output)
            csv_export_ranks_write(output, &ranks, rank, count);
        done = output && output_finish(output, true, error);
    }
    free(ranks.rows);
    return done;
}

static bool as_rank(const struct job *job, struct error *error)
{
    const struct fabric *fabric = job->request->fabric;
    if (job->rank != FABRIC_NONE && job->rank >= fabric->rank_count)
        return error_input(error, "--rank: the plan has ranks 0 to %u", fabric->rank_count - 1);
    if (job->no_lids)
        return write_ranks(job, NULL, error);
    AUTO(lids_free) struct lids lids = {0};
    struct error cause;
    if (!lids_assign(&lids, job->request->plan, fabric, &cause) ||
        !lids_fit(&lids, job->lmc, &cause))
        return error_no(error, "%s; or leave the routes out, with --no-lids", cause.text);
    if (!write_ranks(job, &lids, error))
        return false;
    report_lmc(job, &lids);
    return true;
}

/* Without --tables, a pair that has no flow in the plan takes the route to its base LID. */
static bool as_simgrid(struct request *request, struct error *error)
{
    const char *path = request->tables_path;
    request->tables = path ? lft_read(path, request->fabric, program_warner, error)
                           : forecast_base_tables(request->plan, request->fabric, error);
    if (!request->tables || !request_open_output(request, error))
        return false;
    AUTO(paths_free)
    struct paths paths =
        paths_create(request->fabric, path ? NULL : request->plan, request->tables);
    return simgrid_export(request->output, &paths, request->plan->traffic.skip_local, error);
}

static bool set_form(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"csv", "rank", "lft", "simgrid", "svg", NULL};
    return options_choose(names, value, target, error);
}

static bool set_at_most(uint32_t *target, const char *value, uint32_t max, struct error *error)
{
    uint64_t number = 0;
    bool valid = number_parse(value, 0, max, &number, error);
    *target = (uint32_t)number;
    return valid;
}

static bool set_lmc(void *target, const char *value, struct error *error)
{
    return set_at_most(target, value, FABRIC_LMC_MAX, error);
}

static bool set_rank(void *target, const char *value, struct error *error)
{
    return set_at_most(target, value, FABRIC_HOSTS_MAX - 1, error);
}

bool command_export(int argc, char **argv, struct request *request, struct error *error)
{
    struct job job = {
        .request = request, .form = FORM_NONE, .lmc = FABRIC_NO_LMC, .rank = FABRIC_NONE};
    const struct options_entry own[] = {
        {"as", 0, "FORM", "csv, rank, lft (for OpenSM), simgrid or svg", set_form, &job.form},
        {"lmc", 0, "N", "the fabric's LMC (default: as it was discovered)", set_lmc, &job.lmc},
        {"rank", 0, "N", "only this rank's table", set_rank, &job.rank},
        {"no-lids", 0, NULL, "rank tables without LIDs, whatever the LMC", options_set_flag,
         &job.no_lids},
        {"tables", 0, "FILE", "a platform with these tables' routes, not the plan's",
         options_set_text, &request->tables_path},
        {0},
    };
    request_parse(request,
                  "Turn a plan into CSV, tables for ranks or switches, a platform or a picture.\n\n"
                  "  a2a-plan export plan.jsonl --as rank -o 'rank-{}.csv'\n\n"
                  "Usage: a2a-plan export PLAN --as FORM [OPTION]...\n",
                  own, 0, argc, argv);
    const char *path = request_take_operand(request, "PLAN");
    request_end_operands(request);
    if (job.form == FORM_NONE)
        command_line_fail("--as must say which form: csv, rank, lft, simgrid or svg");
    else if (job.form != FORM_RANK && (job.rank != FABRIC_NONE || job.no_lids))
        command_line_fail("--rank and --no-lids go with --as rank");
    else if (job.form != FORM_SIMGRID && request->tables_path)
        command_line_fail("--tables goes with --as simgrid");
    request->plan = plan_file_read(path, &request->fabric, error);
    if (!request->plan)
        return false;
    if (!check_plan(request->plan, request->fabric, error))
        return error_context(error, "%s: the plan is invalid", input_name_of(path));
    if (job.form == FORM_SIMGRID)
        return as_simgrid(request, error);
    if (job.form == FORM_RANK || job.form == FORM_LFT)
        return job.form == FORM_RANK ? as_rank(&job, error) : as_lft(&job, error);
    if (!request_open_output(request, error))
        return false;
    if (job.form == FORM_CSV)
        csv_export_flows(request->output, request->plan, request->fabric);
    else
        svg_export(output_buffer(request->output), request->plan, request->fabric);
    return true;
}
