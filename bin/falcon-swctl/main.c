#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/client/state_dir.h"

static const struct command {
    struct command_line_command about;
    command_function *run;
} commands[] = {
    {{"start", "start the switch"}, command_start},
    {{"stop", "stop it"}, command_stop},
    {{"status", "show its address, process and settings"}, command_status},
    {{"stats", "show its counters"}, command_stats},
    {{"set", "change its settings"}, command_set},
    {{"load", "replace its P4 program"}, command_load},
    {{"token", "print the token, for a switch on a host without the key"}, command_token},
    {{"tofino", "print what a Tofino's control plane must write"}, command_tofino},
#ifndef WITHOUT_CAPTURES
    {{"capture", "write its packets to a file"}, command_capture},
    {{"decode", "print a capture as JSON Lines"}, command_decode},
    {{"replay", "run a capture through the pipeline, offline"}, command_replay},
#endif
};

int main(int argc, char **argv)
{
    program_start("falcon-swctl");
    size_t index = command_line_pick_command(
        "Run Falcon's P4 scheduler in a software switch, then watch and tune it.\n\n"
        "  falcon-swctl start && falcon-swctl stats\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    AUTO_FREE char *state_dir = state_dir_path(&error);
    bool done = state_dir && commands[index].run(argc, argv, state_dir, &error);
    return program_conclude(done, &error);
}
