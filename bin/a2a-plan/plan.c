#include <string.h>
#include <unistd.h>

#include "a2a/check/check.h"
#include "a2a/lids.h"
#include "a2a/plan_file.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/input.h"
#include "io/status_line.h"

static bool set_method(void *target, const char *value, struct error *error)
{
    return options_choose(planner_method_names, value, target, error);
}

/* Without a terminal, as under cron, only a plan that falls short of what was asked is reported.
 * Within an LMC it is usual to stay a little above the bound. */
static void report(const struct plan *plan, enum planner_method method, uint32_t hosts)
{
    enum { USUAL_PERCENT = 10 };
    if (plan->ilp && strcmp(plan->ilp, "solved") != 0 && strcmp(plan->ilp, "not needed") != 0)
        program_warn(
            "the ILP gave no answer (%s), so the extra phases were assigned by edge colouring",
            plan->ilp);
    if (plan->detours)
        program_warn("the plan takes detours, which can deadlock a lossless fabric");
    double excess = 100.0 * (plan->phase_count - plan->proof.phases) / plan->proof.phases;
    bool falls_short = method == METHOD_OPTIMAL && excess > (plan->within_lmc ? USUAL_PERCENT : 0);
    if (!falls_short && !isatty(STDERR_FILENO))
        return;
    if (plan->phase_count > plan->proof.phases)
        program_warn("%u hosts in %u phases, which is %.2f%% above the lower bound of %u%s", hosts,
                     plan->phase_count, excess, plan->proof.phases, plan_proof_limit(&plan->proof));
    else if (plan->optimal)
        program_warn("%u hosts in %u phases, which is optimal%s", hosts, plan->phase_count,
                     plan_proof_limit(&plan->proof));
    else
        program_warn("%u hosts in %u phases, on the assumed cables", hosts, plan->phase_count);
}

/* Whoever asks for any LMC is not told, since export will say what the plan needs. */
static void report_lmc(const struct request *request)
{
    const struct plan *plan = request->plan;
    if (!request->fabric->hosts[0].lid || (request->has_lmc && !plan->within_lmc))
        return;
    uint32_t lmc = lids_fabric_lmc(request->fabric);
    if (request->has_lmc && plan->tables->lmc > lmc)
        program_warn("the fabric has LMC %u, so this plan cannot be loaded; set the LMC with "
                     "'opensm -l', then discover and plan again",
                     lmc);
    else if (!plan->within_lmc && !plan->tables)
        program_warn("the input states no LMC, so the plan takes any routes; give --lmc %u for "
                     "one that is sure to fit the fabric's LIDs",
                     lmc);
}

/* The plan of --from, and its fabric. */
struct origin {
    struct plan *plan;
    struct fabric *fabric;
};

static void origin_free(struct origin *origin)
{
    plan_destroy(origin->plan);
    fabric_destroy(origin->fabric);
}

/* Where nothing else states an LMC, that of the old plan stays. */
static bool read_origin(struct origin *origin, const char *path, struct request *request,
                        struct error *error)
{
    struct planner_options *planning = &request->planning;
    planning->old = origin->plan = plan_file_read(path, &origin->fabric, error);
    planning->old_fabric = origin->fabric;
    if (!origin->plan)
        return false;
    if (!request->has_lmc && planning->lmc == FABRIC_NO_LMC && origin->plan->within_lmc)
        planning->lmc = origin->plan->tables->lmc;
    return check_plan(origin->plan, origin->fabric, error) ||
           error_context(error, "%s: the plan is invalid", input_name_of(path));
}

bool command_plan(int argc, char **argv, struct request *request, struct error *error)
{
    unsigned method = METHOD_OPTIMAL;
    const char *from = NULL;
    const struct options_entry own[] = {
        {"method", 0, "NAME", "optimal (the default), fas, shift, xor or bo", set_method, &method},
        {"from", 0, "PLAN", "keep what still holds of an older plan", options_set_text, &from},
        {0},
    };
    request_parse(request,
                  "Make a plan: its phases, and a route for every flow.\n\n"
                  "  ibnetdiscover | a2a-plan plan - -o plan.jsonl\n\n"
                  "Usage: a2a-plan plan FABRIC [OPTION]...\n",
                  own, REQUEST_PLANNING | REQUEST_ROUTES | REQUEST_TRAFFIC, argc, argv);
    if (method != METHOD_OPTIMAL && (from || request->traffic_path || request->skip_local))
        command_line_fail("--from, --traffic and --skip-local go with --method optimal");
    if (from)
        request_claim_stdin(request, from);
    AUTO(origin_free) struct origin origin = {0};
    if (!request_make_network(request, error) ||
        (from && !read_origin(&origin, from, request, error)))
        return false;
    request->planning.method = method;
    request->plan = planner_run(request->network, &request->planning, request->context, error);
    if (!request->plan)
        return false;
    status_line_show("writing", 0, 0);
    plan_file_write(request->plan, request->fabric, request->output);
    if (!request_finish_output(request, error))
        return false;
    report_lmc(request);
    report(request->plan, method, request->fabric->rank_count);
    return true;
}
