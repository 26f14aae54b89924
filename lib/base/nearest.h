/* Finds the names nearest to one that is unknown, for a message. */
#pragma once

#include "base/buf.h"

enum { NEAREST_COUNT = 3 };

/* Start from {.wanted = the unknown name}. */
struct nearest {
    struct span wanted;
    const char *names[NEAREST_COUNT];
    size_t distances[NEAREST_COUNT];
};

/* `name` is borrowed. */
void nearest_consider(struct nearest *nearest, const char *name);

/* Appends the nearest names, as in: 'leaf0', 'leaf1' and 'leaf2'. */
void nearest_write(struct buf *out, const struct nearest *nearest);
