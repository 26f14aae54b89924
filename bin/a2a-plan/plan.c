#include <string.h>
#include <unistd.h>

#include "a2a/plan_file.h"
#include "a2a/planners/planner.h"
#include "cli/program.h"
#include "commands.h"
#include "io/status_line.h"

static bool set_method(void *target, const char *value, struct error *error)
{
    return options_choose(planner_method_names, value, target, error);
}

/* Without a terminal, as under cron, only a plan that falls short of what was asked is reported. */
static void report(const struct plan *plan, enum planner_method method, uint32_t hosts)
{
    if (plan->ilp && strcmp(plan->ilp, "solved") != 0 && strcmp(plan->ilp, "not needed") != 0)
        program_warn(
            "the ILP gave no answer (%s), so the extra phases were assigned by edge colouring",
            plan->ilp);
    if (plan->detours)
        program_warn("the plan takes detours, which can deadlock a lossless fabric");
    if (plan->optimal && isatty(STDERR_FILENO))
        program_warn("%u hosts in %u phases, which is optimal", hosts, plan->phase_count);
    else if (!plan->optimal && (method == METHOD_OPTIMAL || isatty(STDERR_FILENO)))
        program_warn("%u hosts in %u phases, which is %.2f%% above the lower bound of %u", hosts,
                     plan->phase_count,
                     100.0 * (plan->phase_count - plan->proof.phases) / plan->proof.phases,
                     plan->proof.phases);
}

bool command_plan(int argc, char **argv, struct request *request, struct error *error)
{
    unsigned method = METHOD_OPTIMAL;
    const struct options_entry own[] = {
        {"method", 0, "NAME", "optimal (the default), fas, shift, xor or bo", set_method, &method},
        {0},
    };
    request_parse(request,
                  "Make a plan: its phases, and a route for every flow.\n\n"
                  "  ibnetdiscover | a2a-plan plan - -o plan.jsonl\n\n"
                  "Usage: a2a-plan plan FABRIC [OPTION]...\n",
                  own, REQUEST_PLANNING, argc, argv);
    if (!request_make_network(request, error))
        return false;
    request->plan = planner_run(request->network, method, request->context, error);
    if (!request->plan)
        return false;
    status_line_show("writing", 0, 0);
    plan_file_write(request->plan, request->fabric, request->output);
    if (!request_finish_output(request, error))
        return false;
    report(request->plan, method, request->fabric->rank_count);
    return true;
}
