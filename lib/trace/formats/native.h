/* Turns the values of a row in the native format into a task. The readers of JSON Lines and of
 * CSV both use this. */
#pragma once

#include "trace/formats/reader.h"

/* Start from {0}. */
struct native {
    struct span values[ROW_KEY_COUNT]; /* empty if absent; the two lists are below */
    struct buf prefer;                 /* words */
    struct buf after;

    struct row row;
    struct buf nodes;
};

void native_free(struct native *native);

/* Adds to `words` the items of a text such as "a b" or "a,b". */
void native_split(struct buf *words, struct span text);

/* Returns whether native_split() would split `name`. */
bool native_would_split(struct span name);

/* These are for a row of a table. The first checks its number of cells, and the second fills the
 * two lists from `values`. If that fails, they count the row as left out and return false. */
bool native_check_width(struct reader *reader);
bool native_read_lists(struct native *native, struct reader *reader);

/* Adds the row, or counts it as left out. */
void native_add(struct native *native, struct reader *reader);
