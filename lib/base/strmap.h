/* A map from byte strings to 32-bit numbers. A pointer to a stored number stays valid until the
 * next key is added. Start from {0}. */
#pragma once

#include "base/intern.h"

struct strmap {
    struct intern keys;
    uint32_t *values;
};

void strmap_free(struct strmap *map);

/* Returns the address of the number for `key`, or NULL. */
uint32_t *strmap_get(const struct strmap *map, struct span key);

/* Like strmap_get(), but a new key is copied and gets the number `first`. */
uint32_t *strmap_add(struct strmap *map, struct span key, uint32_t first);
