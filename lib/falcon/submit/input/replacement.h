/* The syntax of replacement strings, such as {}, {2/.} and {NAME}. See falcon-input(7). */
#pragma once

#include "base/error.h"
#include "falcon/submit/input/cells.h"

typedef struct span replacement_modifier(struct span value);

struct replacement {
    enum { REPLACEMENT_VALUE, REPLACEMENT_SEQ, REPLACEMENT_SLOT } kind;
    struct span text; /* as it was written */
    int position;     /* from 1, or from -1 for the last value; 0 for all values */
    bool is_named;
    replacement_modifier *modify;
};

/* Reads the replacement string that starts at `at` in `word`, if one does. `names` has the name of
 * each position, which is empty for none, or is NULL. */
bool replacement_parse(const char *word, const char *at, const struct cells *names,
                       struct replacement *found);

/* Returns whether version 0.1.0 took this string for plain text. */
static inline bool replacement_is_newer(const struct replacement *string)
{
    return string->kind == REPLACEMENT_SLOT || string->position < 0;
}

/* For text that replacement_parse() has not taken. It fails if what starts at `at` in `words[0]`
 * looks like a replacement string: one that only GNU parallel has, or with `names`, an unknown
 * name. `count` is that of `words`. */
bool replacement_check_text(char *const *words, size_t count, const char *at,
                            const struct cells *names, struct error *error);
