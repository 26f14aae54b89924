/* Quotes the values that replace {} in a shell script, so that each arrives unchanged.
 *
 * If the script up to that point has no syntax beyond quotes and backslashes, the value is quoted
 * where it stands. After other syntax, this module can only guess which quotes are open. It then
 * assigns the value to a variable at the start of the script and uses that variable, so that a
 * wrong guess cannot make the value run as a command. */
#pragma once

#include "base/buf.h"

enum { QUOTING_DEPTH_MAX = 32 };

/* The state of the shell's syntax at a point in a script. Start from {0}. */
struct quoting {
    char closers[QUOTING_DEPTH_MAX]; /* what would end each open quote or bracket */
    size_t depth;
    char previous;
    bool has_here_operator; /* the last bytes are the << that has set `lost` */
    bool intricate;         /* from here on, the place is a guess */
    const char *lost;       /* why not even a guess is possible, or NULL */
};

/* How to write a value at one place. */
struct quoting_place {
    char quote; /* the quote that is open, or 0 */
    bool alone; /* it is a word of its own */
    bool by_variable;
    bool is_ansi; /* the open quote is bash's $', within which a backslash escapes */
};

/* A script that is being built. Start from {0}, and add its own text to `body`. */
struct quoting_script {
    struct buf assignments;
    struct buf body;
    unsigned variables;
};

/* Advances the state over more of the script's own text. */
void quoting_follow(struct quoting *quoting, struct span text);

/* Returns the quote that is open, or 0. */
char quoting_open_quote(const struct quoting *quoting);

/* Returns whether a backslash escapes what comes next. */
bool quoting_escapes(const struct quoting *quoting);

bool quoting_in_arithmetic(const struct quoting *quoting);
bool quoting_in_comment(const struct quoting *quoting);

/* Returns NULL if a value can be put here, and otherwise a description of this place. */
const char *quoting_hazard(const struct quoting *quoting);

/* Advances over a value, which the text `next` follows. Returns how to write the value. */
struct quoting_place quoting_pass_value(struct quoting *quoting, struct span next);

void quoting_add_value(struct quoting_script *script, struct quoting_place place,
                       struct span value);

/* Returns the assignments and the body as one text, which the caller frees. Frees the parts. */
struct buf quoting_finish(struct quoting_script *script);
