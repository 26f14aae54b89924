/* Lists of strings, such as arguments, kept in one buffer with a NUL after each. */
#pragma once

#include "base/buf.h"

/* A NUL within `word` makes it several. */
void words_add(struct buf *words, struct span word);

/* Adds the strings of an array such as `environ`, which is NULL or ends with NULL. */
void words_add_all(struct buf *words, char *const *vector);

/* Takes the next word off `rest`. Its data ends with a NUL. */
bool words_next(struct span *rest, struct span *word);

/* Whether bytes from a file or the network are a well-formed list. */
bool words_valid(struct span words);

/* Returns an argv-style array of pointers into `words`. The caller frees the array. */
char **words_vector(struct span words);

/* Adds `base`, with `changes` applied, to `out`. All are lists of NAME=VALUE. For each name the
 * last change is kept. */
void words_merge_environment(struct buf *out, struct span base, struct span changes);
