/* Parses a command line. One table of options drives both the parsing and --help. */
#pragma once

#include "base/options.h"

struct command_line {
    const char *intro;                   /* what --help prints above the options */
    const struct options_entry *entries; /* up to one with no name; or NULL */
    bool stop_at_operand;                /* the first operand starts another program's words */
};

/* Applies the options in `argv`, and returns its operands, which end with NULL. Exits after
 * --help, --version or bad usage. Long options may not be abbreviated: a new option would break
 * the scripts that did. */
char **command_line_parse(const struct command_line *options, int argc, char **argv);

/* Says what to use in place of an unknown option, such as "-I", or returns NULL. */
typedef const char *command_line_adviser(const char *option);

/* Is command_line_parse(), with that advice in the message for an unknown option. */
char **command_line_parse_advised(const struct command_line *options, command_line_adviser *advise,
                                  int argc, char **argv);

/* A subcommand. A program's own table may give each one more members, after this one. */
struct command_line_command {
    const char *name;
    const char *help;
};

/* For a program with subcommands, whose table has `count` elements of `size` bytes. Returns the
 * index of the one that is named, and moves `argc` and `argv` on to its name. */
size_t command_line_pick_command(const char *intro, const void *table, size_t count, size_t size,
                                 int *argc, char ***argv);

/* Reports bad usage, points to --help, and exits. */
_Noreturn void command_line_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
