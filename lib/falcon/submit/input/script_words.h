/* Finds the words of a shell script that hold a value, which -N and -X repeat for each value.
 *
 * A word ends at a blank or an operator that is not quoted. Within $( ) or backquotes, it is a word
 * of the inner command. So a word closes every quote that it opens. */
#pragma once

#include "base/buf.h"

struct script_word {
    size_t start, end; /* offsets in the script */
    bool is_intricate; /* see `intricate` in quoting.h; as it is at the word's end */
};

/* `script` has a NUL in the place of each value. Returns the words in their order, which the caller
 * frees. No two overlap. */
struct script_word *script_words_find(struct span script, size_t *count);

/* Returns "an assignment" or "a redirection" if the word is in one, and otherwise NULL. A second
 * value there would become a command or an argument, or replace the first. */
const char *script_words_single_place(struct span script, struct script_word word);
