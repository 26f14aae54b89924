/* Lists of names in Slurm's notation, such as n[01-04,9],rack[1-2]gpu[1-8]. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Takes the next item off a list: what precedes a comma that is outside brackets. */
bool hostlist_split(struct span *rest, struct span *item);

/* Appends each name of `list` to `words`, as base/words.h has them. */
bool hostlist_expand(struct span list, struct buf *words, struct error *error);
