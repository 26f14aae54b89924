/* What our own two formats share: the meaning of a row's values. */
#pragma once

#include "trace/formats/reader.h"

/* Start from {0}. */
struct native {
    struct span values[ROW_KEY_COUNT]; /* empty if absent. The two lists are not here */
    struct buf prefer;                 /* words */
    struct buf after;

    struct row row;
    struct buf nodes;
};

void native_free(struct native *native);

/* Adds to `words` the items of a text such as "a b" or "a,b". */
void native_split(struct buf *words, struct span text);

/* Whether a name holds something that native_split() splits at. */
bool native_would_split(struct span name);

/* Adds the row, or counts it as left out. */
void native_add(struct native *native, struct reader *reader);
