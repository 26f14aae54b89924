/* Where senders were last heard, in a table of fixed size. When it is crowded, a new station takes
 * the place of one that has long been quiet. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct station {
    uint64_t key; /* 0 in a free place */
    uint64_t mac;
    int64_t heard_at;
    uint8_t port;
};

struct stations {
    struct station *places;
    size_t capacity;
};

/* `capacity` is a power of two, and at least 8. */
struct stations stations_create(size_t capacity);
void stations_free(struct stations *stations);

/* The station, or NULL. Setting its key to 0 removes it. */
struct station *stations_find(const struct stations *stations, uint64_t key);

/* Adds a station, or replaces the one with its key. */
void stations_put(const struct stations *stations, struct station station);
