/* Finds a bashism in a script for /bin/sh: syntax or a builtin of bash that another shell, such as
 * dash, takes differently. There `make &>log` runs make in the background and succeeds, and
 * `[[ a > b ]]` empties the file b.
 *
 * The script is split into words as a shell would split it, so quoted text, comments and the
 * arguments of other programs never count. Nor does anything in a script that mentions
 * BASH_VERSION, as that has been written for either shell.
 *
 * The same scan also tells which digits are the descriptor of a redirection. */
#pragma once

#include "base/buf.h"

struct bashism {
    const char *name;     /* for a message */
    const char *variable; /* if it is a variable that bash sets; the environment may do so too */
    const char *test;     /* a command that succeeds in a shell that has it */
    const char *guard;    /* ends the script that follows with a message, unless `test` succeeds */
};

/* Returns one of them, or NULL. A variable is returned only if there is nothing else. */
const struct bashism *bashism_find(struct span script);

/* Returns for each byte, and for the script's end, whether bash takes it as part of the descriptor
 * of a redirection, like the 10 of 10>file. Dash takes only a single digit so. The caller frees the
 * array. */
bool *bashism_mark_descriptors(struct span script);
