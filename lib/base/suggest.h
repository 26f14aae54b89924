/* Suggests the known names that are nearest to an unknown one, by edit distance, for a message. */
#pragma once

#include "base/buf.h"

enum { SUGGEST_COUNT = 3 };

/* Start from {.wanted = the unknown name}. */
struct suggest {
    struct span wanted;
    const char *names[SUGGEST_COUNT];
    size_t distances[SUGGEST_COUNT];
};

/* Considers one known name, which must outlive `suggest`. */
void suggest_consider(struct suggest *suggest, const char *name);

/* Appends the nearest names, as in: 'leaf0', 'leaf1' and 'leaf2'. */
void suggest_write(struct buf *out, const struct suggest *suggest);
