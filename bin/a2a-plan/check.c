#include "a2a/check/check.h"
#include "a2a/check/claims.h"
#include "a2a/plan_file.h"
#include "base/mem.h"
#include "cli/program.h"
#include "commands.h"
#include "fabric/speeds.h"
#include "io/escape.h"
#include "io/input.h"

struct check_result {
    struct plan *plan;
    struct fabric *planned; /* the plan's own fabric */
    bool valid;
    bool holds;
    struct match_changes changes;
};

static bool make_present_fabric(struct request *request, const char *path,
                                const struct fabric *planned, struct error *error)
{
    if (!path && !request->tree.levels)
        request->fabric = fabric_copy(planned);
    else if (!request_read_fabric(request, path, error))
        return false;
    struct failures_options failing = {
        .needs_port = true, .skip_absent = request->skip_absent, .warn = program_warner};
    if (!failures_apply(&request->failures, request->fabric, &failing, error))
        return false;
    if (request->fail_slow || path)
        speeds_check(request->fabric, planned, request->fail_slow, program_warner);
    if (path)
        speeds_assign_lanes(request->fabric, planned);
    return true;
}

static bool report_changes(struct match_changes changes, bool strict, struct error *error)
{
    if (changes.readdressed)
        error_no(error, "nodes with another address or port: %u; exported tables are out of date",
                 changes.readdressed);
    else if (changes.links_lost)
        error_no(error,
                 "cables that have failed, and carry no planned flow: %u; exported forwarding "
                 "tables may use them",
                 changes.links_lost);
    else if (changes.links_gained || changes.hosts_gained)
        error_no(error, "the fabric has gained cables (%u) or hosts (%u); a new plan may be better",
                 changes.links_gained, changes.hosts_gained);
    else
        return true;
    if (!strict)
        program_warn("%s", error->text);
    return !strict;
}

static bool verify(struct check_result *result, const struct fabric *now, bool strict,
                   struct error *error)
{
    result->valid = check_plan(result->plan, result->planned, error);
    if (!result->valid)
        return error_context(error, "the plan is invalid");
    AUTO(match_free) struct match match = match_fabrics(result->planned, now);
    result->changes = match_count_changes(&match, result->planned, now);
    result->holds = check_still_holds(result->plan, result->planned, now, &match, error);
    if (!result->holds)
        return error_context(error, "the plan no longer holds");
    return report_changes(result->changes, strict, error);
}

/* A proof by search cannot be verified, and a cable that is back may allow a shorter plan. */
static bool is_proved_optimal(const struct check_result *result)
{
    return result->plan->optimal && claims_can_verify(&result->plan->proof) &&
           !result->planned->cables_assumed && !result->changes.links_gained;
}

static const char *scope_of(const struct proof *proof)
{
    return proof->kind == PROOF_ENTRIES  ? "lmc 0"
           : proof->kind == PROOF_ROUTES ? "these routes"
                                         : "any routes";
}

static json_t *to_json(const struct check_result *result, const char *fault)
{
    AUTO_FREE char *reason = fault ? escape_to_name(span_of(fault)) : NULL;
    json_t *document = json_pack("{ss sb sb ss?}", "format", "a2a-check/1", "valid", result->valid,
                                 "holds", result->holds, "reason", reason);
    if (result->valid)
        json_object_update_new(
            document,
            json_pack("{si si sb ss si si si si}", "hosts", result->planned->rank_count, "phases",
                      result->plan->phase_count, "proved_optimal", is_proved_optimal(result),
                      "bound_for", scope_of(&result->plan->proof), "links_lost",
                      result->changes.links_lost, "links_gained", result->changes.links_gained,
                      "hosts_gained", result->changes.hosts_gained, "readdressed",
                      result->changes.readdressed));
    return document;
}

/* `fault` says why the answer is no, or is NULL. A fault is printed only with --json. */
static bool print_result(struct request *request, const struct check_result *result,
                         const char *fault, struct error *error)
{
    if (!request_open_output(request, error))
        return false;
    if (request->json)
        request_write_json(request, to_json(result, fault));
    else if (!fault)
        buf_printf(output_buffer(request->output),
                   "the plan holds: %u hosts in %u phases, on %s%s%s\n",
                   result->planned->rank_count, result->plan->phase_count,
                   result->plan->detours ? "detours" : "up-down routes",
                   is_proved_optimal(result) ? ", which is optimal" : "",
                   is_proved_optimal(result) ? plan_proof_limit(&result->plan->proof) : "");
    return request_finish_output(request, error);
}

bool command_check(int argc, char **argv, struct request *request, struct error *error)
{
    bool strict = false;
    const struct options_entry own[] = {
        {"strict", 0, NULL, "also fail if exported tables may be out of date", options_set_flag,
         &strict},
        {0},
    };
    request_parse(
        request,
        "Verify a plan. Given a newer fabric or further failures, say whether it still holds.\n\n"
        "  ibnetdiscover | a2a-plan check plan.jsonl - || echo replan\n\n"
        "Usage: a2a-plan check PLAN [FABRIC] [OPTION]...\n",
        own, REQUEST_FABRIC | REQUEST_JSON, argc, argv);
    const char *plan_path = request_take_operand(request, "PLAN");
    const char *fabric_path = request_take_operand(request, NULL);
    request_end_operands(request);
    struct check_result result = {0};
    struct fabric *planned = NULL;
    result.plan = plan_file_read(plan_path, &planned, error);
    result.planned = planned;
    bool yes = result.plan && make_present_fabric(request, fabric_path, result.planned, error) &&
               (verify(&result, request->fabric, strict, error) ||
                error_context(error, "%s", input_name_of(plan_path)));
    if (yes || (request->json && error->status == STATUS_NO))
        yes = print_result(request, &result, yes ? NULL : error->text, error) && yes;
    plan_destroy(result.plan);
    fabric_destroy(result.planned);
    return yes;
}
