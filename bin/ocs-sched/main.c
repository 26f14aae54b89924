#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"

static const struct command {
    struct command_line_command about;
    command_function *run;
} commands[] = {
    {{"plan", "schedule circuits for a demand that is known in advance"}, command_plan},
    {{"demand", "print the matrix of any traffic, or convert it"}, command_demand},
    {{"gen", "generate a benchmark demand, or flows that wait for each other"}, command_gen},
    {{"sim", "simulate flows as they come"}, command_sim},
    {{"check", "verify that a schedule serves a demand"}, command_check},
    {{"compare", "put one traffic through every algorithm"}, command_compare},
    {{"plot", "draw a schedule or a demand as SVG"}, command_plot},
    {{"model", "work out when circuits keep up, and what energy they save"}, command_model},
    {{"emulate", "run real programs across an emulated switch"}, command_emulate},
};

int main(int argc, char **argv)
{
    program_start("ocs-sched");
    size_t index = command_line_pick_command(
        "Plan, simulate and emulate an optical circuit switch.\n\n"
        "  ocs-sched plan matrix.csv --rate 10G --night 10us -o schedule.json\n"
        "  ocs-sched sim flows.csv --algo fcft --rate 10G --night 35us --day 70us\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    struct request request = {0};
    bool done = commands[index].run(argc, argv, &request, &error);
    if (request.output)
        done = output_finish(request.output, done, &error);
    request_free(&request);
    return program_conclude(done, &error);
}
