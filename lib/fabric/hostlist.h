/* Expands Slurm's hostlist expressions, such as n[01-04,9],rack[1-2]gpu[1-8]. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Takes the next item off a list, up to a comma outside brackets. Returns false at the end. */
bool hostlist_split(struct span *rest, struct span *item);

/* The limit on the names of all lists in one file. Those of a full subnet take a few MiB. */
enum { HOSTLIST_TOTAL_SIZE_MAX = 32 << 20 };

enum hostlist_result {
    HOSTLIST_DONE,
    HOSTLIST_MALFORMED, /* its brackets hold no rising ranges of numbers */
    HOSTLIST_REFUSED,   /* it is well formed, but exceeds a limit */
};

/* Appends each name of `list` to `words`, as base/words.h has them. Adds their size to `*total`,
 * which starts from 0 for each file. */
enum hostlist_result hostlist_expand(struct span list, struct buf *words, size_t *total,
                                     struct error *error);
