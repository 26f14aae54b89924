/* A hash table from 64-bit ids to pointers. Start from {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct idmap {
    struct idmap_slot *slots;
    size_t capacity;
    size_t count;
};

/* Frees the table, and not what it points to. */
void idmap_free(struct idmap *map);

/* `id` must be new to the map, and `value` not NULL. */
void idmap_put(struct idmap *map, uint64_t id, void *value);
void *idmap_get(const struct idmap *map, uint64_t id);

/* Returns the value that `id` had, or NULL. */
void *idmap_remove(struct idmap *map, uint64_t id);
