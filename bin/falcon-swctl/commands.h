/* The subcommands of falcon-swctl. Each gets the arguments from its own name on, and the state
 * directory. */
#pragma once

#include "base/buf.h"
#include "base/options.h"

typedef bool command_function(int argc, char **argv, const char *state_dir, struct error *error);

command_function command_start;
command_function command_stop;
command_function command_status;
command_function command_stats;
command_function command_set;
command_function command_load;
command_function command_token;
command_function command_tofino;
command_function command_capture;
command_function command_decode;
command_function command_replay;

/* Sets a const struct engine_kind * from its name. */
options_setter command_set_engine;

/* Gives the token of the state directory's key, and first makes a key if there is none. */
bool command_load_token(const char *state_dir, uint64_t *token, struct error *error);

/* Applies the options in `entries`, if any, and returns from `least` to `most` operands. */
char **command_parse(int argc, char **argv, const char *intro, const struct options_entry *entries,
                     int least, int most);

/* Ends the program if a capture written to `path` would go to a terminal. */
void command_spare_terminal(const char *path);

/* Appends the text of the P4 program at `path`, or of the built-in one for NULL. */
bool command_read_program(const char *path, struct buf *text, struct error *error);

/* Has the running switch carry out the request `name`. `arguments` is NULL or ends with NULL. The
 * switch gets a copy of `fd`, unless that is -1. */
bool command_send(const char *state_dir, const char *name, char *const *arguments, int fd,
                  struct error *error);
