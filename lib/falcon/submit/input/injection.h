/* Prevents shell injection through the values that replace {} in a script, in the places where a
 * shell evaluates even quoted text.
 *
 * In any shell, arithmetic can assign to variables. bash also runs the command in a[$(command)]
 * wherever it takes text as arithmetic or as a variable's name. A value can reach such a place
 * directly, or through variables, functions and pipes.
 *
 * The script is searched once for these places (taint analysis). Where the search is unsure, it
 * assumes that a value reaches the place. If a task's values could act there, a check is put before
 * its script, which ends the task before the script runs. */
#pragma once

#include "base/buf.h"

/* What a script may do with its values. */
struct injection {
    bool possible;       /* bash may evaluate some of them */
    uint64_t arithmetic; /* a bit for each value that is an operand, by its place in the script */
    uint64_t digits;     /* the same for one that ends a number, as in 16#{} */
};

/* What one task's values hold. Start from {0}. */
struct injection_values {
    unsigned count;
    bool has_sigil;   /* as $ is in $( */
    bool has_bracket; /* as ( is */
    bool has_assignment;
    uint64_t with_names; /* by place, as above */
    uint64_t with_operators;
};

/* `script` has a NUL in the place of each value. */
struct injection injection_of(struct span script);

/* Takes the values in the order of their places. */
void injection_add_value(struct injection_values *values, struct span value);

/* Returns the guard to run before the script, or NULL if these values need none. */
const char *injection_guard(struct injection evaluation, const struct injection_values *values);
