#include "base/clock.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/status_line.h"

static const struct command {
    struct command_line_command about;
    command_function *run;
} commands[] = {
    {{"plan", "make a plan: its phases, and a route for every flow"}, command_plan},
    {{"check", "verify a plan, and say whether it still holds"}, command_check},
    {{"export", "turn a plan into CSV, rank tables, forwarding tables or a picture"},
     command_export},
    {{"score", "rate forwarding tables: busiest cable, unreachable pairs, credit loops"},
     command_score},
    {{"topo", "print a fabric as JSON, or what has failed between two dumps"}, command_topo},
    {{"bound", "show the fewest phases that a plan can have, and why"}, command_bound},
    {{"compare", "show the phases of every method"}, command_compare},
    {{"whatif", "show what each possible next failure would cost"}, command_whatif},
};

int main(int argc, char **argv)
{
    program_start("a2a-plan");
    size_t index = command_line_pick_command(
        "Plan a congestion-free all-to-all exchange on a fat tree with failed links.\n\n"
        "  ibnetdiscover | a2a-plan plan - -o plan.jsonl\n"
        "  a2a-plan compare --sft 2,16,32 --fail leaf0:spine0\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    struct request request = {.context = {{1}, 20 * SECOND, program_warner, status_line_show}};
    bool done = commands[index].run(argc, argv, &request, &error);
    done = done && (!request.output || request_finish_output(&request, &error));
    request_free(&request);
    return program_conclude(done, &error);
}
