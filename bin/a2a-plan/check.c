#include "a2a/check.h"
#include "base/mem.h"
#include "cli/program.h"
#include "commands.h"
#include "fabric/speeds.h"
#include "io/escape.h"
#include "io/input.h"

struct verdict {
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
        speeds_review(request->fabric, speeds_of_hosts(planned), request->fail_slow,
                      program_warner);
    return true;
}

static bool judge_changes(struct match_changes changes, bool strict, struct error *error)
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

static bool judge(struct verdict *verdict, const struct fabric *now, bool strict,
                  struct error *error)
{
    verdict->valid = check_plan(verdict->plan, verdict->planned, error);
    if (!verdict->valid)
        return error_context(error, "the plan is invalid");
    struct match match = match_fabrics(verdict->planned, now);
    verdict->changes = match_count_changes(&match, verdict->planned, now);
    verdict->holds = check_still_holds(verdict->plan, verdict->planned, &match, error);
    match_free(&match);
    if (!verdict->holds)
        return error_context(error, "the plan no longer holds");
    return judge_changes(verdict->changes, strict, error);
}

/* A proof by search cannot be verified, and a cable that is back may allow a shorter plan. */
static bool is_proved_optimal(const struct verdict *verdict)
{
    enum proof_kind kind = verdict->plan->proof.kind;
    return verdict->plan->optimal && (kind == PROOF_HOSTS || kind == PROOF_TOLLS) &&
           !verdict->changes.links_gained;
}

static bool print_line(struct request *request, const struct verdict *verdict, struct error *error)
{
    const struct plan *plan = verdict->plan;
    buf_printf(output_buffer(request->output), "the plan holds: %u hosts in %u phases, on %s%s\n",
               verdict->planned->rank_count, plan->phase_count,
               plan->detours ? "detours" : "up-down routes",
               is_proved_optimal(verdict) ? ", which is optimal" : "");
    return request_finish_output(request, error);
}

static json_t *to_json(const struct verdict *verdict, const char *fault)
{
    char *reason = fault ? escape_to_name(span_of(fault)) : NULL;
    json_t *document = json_pack("{ss sb sb ss?}", "format", "a2a-check/1", "valid", verdict->valid,
                                 "holds", verdict->holds, "reason", reason);
    free(reason);
    if (verdict->plan && verdict->valid)
        json_object_update_new(
            document,
            json_pack("{si si sb si si si si}", "hosts", verdict->planned->rank_count, "phases",
                      verdict->plan->phase_count, "proved_optimal", is_proved_optimal(verdict),
                      "links_lost", verdict->changes.links_lost, "links_gained",
                      verdict->changes.links_gained, "hosts_gained", verdict->changes.hosts_gained,
                      "readdressed", verdict->changes.readdressed));
    return document;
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
    struct verdict verdict = {0};
    verdict.plan = plan_read(plan_path, &verdict.planned, error);
    bool yes = verdict.plan && make_present_fabric(request, fabric_path, verdict.planned, error) &&
               (judge(&verdict, request->fabric, strict, error) ||
                error_context(error, "%s", input_name_of(plan_path)));
    if (request->json && (yes || error->status == STATUS_NO))
        yes =
            request_open_output(request, error) &&
            request_finish_with_json(request, to_json(&verdict, yes ? NULL : error->text), error) &&
            yes;
    else if (yes)
        yes = request_open_output(request, error) && print_line(request, &verdict, error);
    plan_destroy(verdict.plan);
    fabric_destroy(verdict.planned);
    return yes;
}
