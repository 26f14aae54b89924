#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"

static const struct command {
    struct command_line_command about;
    command_function *run;
} commands[] = {
    {{"sim", "simulate a trace under one scheduler"}, command_sim},
    {{"sweep", "simulate a grid of scenarios, and say which serves best"}, command_sweep},
    {{"report", "turn results into tables and charts"}, command_report},
    {{"live", "replay a trace against a running switch"}, command_live},
    {{"place", "say where a scheduler would put the tasks that wait now"}, command_place},
    {{"convert", "turn a trace of any format into ours, sampled, sped up or cut"}, command_convert},
    {{"gen", "make a synthetic trace"}, command_gen},
    {{"stats", "describe a trace"}, command_stats},
    {{"usage", "turn samples of what tasks use into distributions"}, command_usage},
};

int main(int argc, char **argv)
{
    program_start("trace-replay");
    size_t index = command_line_pick_command(
        "Replay a workload against simulated schedulers, or a live switch.\n\n"
        "  trace-replay sim jobs.swf.gz --scheduler falcon --nodes 16 --slots 8\n"
        "  trace-replay sweep jobs.swf.gz --html report.html\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    return program_conclude(commands[index].run(argc, argv, &error), &error);
}
