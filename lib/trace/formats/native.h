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

/* Adds the row, or counts it as left out. */
void native_add(struct native *native, struct reader *reader);
