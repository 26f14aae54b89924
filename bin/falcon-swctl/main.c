#include "base/buf.h"
#include "base/mem.h"
#include "base/options.h"
#include "base/program.h"
#include "commands.h"
#include "falcon/home.h"
#include "switch/control.h"

static const struct command {
    struct options_command about;
    command_function *run;
} commands[] = {
    {{"start", "start the switch"}, command_start},
    {{"stop", "stop it"}, command_stop},
    {{"status", "show its address, process and settings"}, command_status},
    {{"stats", "show its counters"}, command_stats},
    {{"set", "change its settings"}, command_set},
    {{"load", "replace its P4 program"}, command_load},
    {{"token", "print the token, for a switch on a host without the key"}, command_token},
    {{"capture", "write its packets to a file"}, command_capture},
    {{"decode", "print a capture as JSON Lines"}, command_decode},
    {{"replay", "run a capture through the pipeline, offline"}, command_replay},
};

static const struct options_entry no_options[] = {{0}};

char **command_operands(int argc, char **argv, const char *intro, int least, int most)
{
    char **operands = options_parse(&(struct options){intro, no_options, false}, argc, argv);
    int count = argc - (int)(operands - argv);
    if (count < least || count > most)
        options_fail("too %s arguments for %s", count < least ? "few" : "many", argv[0]);
    return operands;
}

bool command_send(const char *home, struct buf *request, struct error *error)
{
    json_t *reply = control_call(home, buf_span(request), error);
    bool done = reply != NULL;
    json_decref(reply);
    buf_free(request);
    return done;
}

int main(int argc, char **argv)
{
    program_start("falcon-swctl");
    size_t index = options_pick_command(
        "Run Falcon's P4 scheduler in a software switch, then watch and tune it.\n\n"
        "  falcon-swctl start && falcon-swctl stats\n",
        commands, ARRAY_LENGTH(commands), sizeof commands[0], &argc, &argv);
    struct error error;
    char *home = home_directory(&error);
    bool done = home && commands[index].run(argc, argv, home, &error);
    free(home);
    return program_finish(done ? STATUS_DONE : program_report(&error));
}
