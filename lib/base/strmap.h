/* A map from texts to numbers. Start from {0}. */
#pragma once

#include "base/buf.h"

struct strmap {
    void *root;
};

void strmap_free(struct strmap *map);

/* The number kept for `key`, or NULL. */
uint32_t *strmap_get(const struct strmap *map, struct span key);

/* The same, but a key that is new is copied, and gets `first`. */
uint32_t *strmap_add(struct strmap *map, struct span key, uint32_t first);
