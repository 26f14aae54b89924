/* A tournament tree: tells which of `count` numbered items has the least key, while keys change. */
#pragma once

#include <stdint.h>

/* The key that every item has at first. */
#define TOURNAMENT_LAST INT64_MAX

struct tournament {
    __int128 *tree; /* each winner's key in the high half, and its number in the low half */
    uint32_t count;
};

struct tournament tournament_create(uint32_t count);
void tournament_free(struct tournament *tournament);

void tournament_set(struct tournament *tournament, uint32_t number, int64_t key);

static inline int64_t tournament_key(const struct tournament *tournament, uint32_t number)
{
    return (int64_t)(tournament->tree[(uint64_t)tournament->count + number] >> 64);
}

/* Returns the item with the least key, and of equal ones the lowest number. */
static inline uint32_t tournament_first(const struct tournament *tournament)
{
    return (uint32_t)tournament->tree[1];
}

static inline int64_t tournament_first_key(const struct tournament *tournament)
{
    return (int64_t)(tournament->tree[1] >> 64);
}
