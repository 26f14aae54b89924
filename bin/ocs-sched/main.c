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

char **command_parse(const struct command_usage *usage, struct options_list *list, int argc,
                     char **argv)
{
    char **operands =
        command_line_parse(&(struct command_line){usage->intro, list->entries, false}, argc, argv);
    free(list->entries);
    if (!operands[0])
        command_line_fail("%s", usage->missing);
    for (size_t i = 0; operands[i]; i++)
        if (i == usage->operands_max)
            command_line_fail("'%s' is one argument too many", operands[i]);
    return operands;
}

int main(int argc, char **argv)
{
    program_start("ocs-sched");
    size_t index = command_line_pick_command(
        "Plan, simulate and emulate an optical circuit switch.\n\n"
        "  ocs-sched plan matrix.csv --rate 10G --night 10us -o schedule.json\n"
        "  ocs-sched sim flows.csv --algo fcft --rate 10G --night 35us --day 70us\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    return program_conclude(commands[index].run(argc, argv, &error), &error);
}
