#include <string.h>

#include "base/buf.h"
#include "base/mem.h"
#include "base/options.h"
#include "base/program.h"
#include "commands.h"
#include "falcon/home.h"
#include "switch/control.h"

static const struct command {
    const char *name;
    command_function *run;
    const char *help;
} commands[] = {
    {"start", command_start, "start the switch"},
    {"stop", command_stop, "stop it"},
    {"status", command_status, "show its address, process and settings"},
    {"stats", command_stats, "show its counters"},
    {"set", command_set, "change its settings"},
    {"load", command_load, "replace its P4 program"},
    {"token", command_token, "print the token, for a switch on a host without the key"},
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

static char **parse_own_options(int argc, char **argv)
{
    struct buf intro = {0};
    buf_add_text(&intro,
                 "Run Falcon's P4 scheduler in a software switch, then watch and tune it.\n\n"
                 "  falcon-swctl start && falcon-swctl stats\n\n"
                 "Usage: falcon-swctl COMMAND [OPTION]...\n\n"
                 "Commands, each with its own --help:\n");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        buf_printf(&intro, "  %-8s%s\n", commands[i].name, commands[i].help);
    char **rest = options_parse(&(struct options){buf_text(&intro), no_options, true}, argc, argv);
    buf_free(&intro);
    return rest;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    options_fail("unknown command '%s'", name);
}

int main(int argc, char **argv)
{
    program_start("falcon-swctl");
    char **rest = parse_own_options(argc, argv);
    if (!rest[0])
        options_fail("no command given");
    const struct command *command = find_command(rest[0]);
    struct error error;
    char *home = home_directory(&error);
    bool done = home && command->run(argc - (int)(rest - argv), rest, home, &error);
    free(home);
    return program_finish(done ? STATUS_DONE : program_report(&error));
}
