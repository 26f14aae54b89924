/* Which of some numbered things has the least key, as their keys change. */
#pragma once

#include <stdint.h>

/* The key that each has at first. */
#define TOURNAMENT_LAST INT64_MAX

struct tournament {
    __int128 *tree; /* of a tournament: each winner's key, and below that its number */
    uint32_t count;
};

struct tournament tournament_create(uint32_t count);
void tournament_free(struct tournament *tournament);

void tournament_set(struct tournament *tournament, uint32_t number, int64_t key);

static inline int64_t tournament_key(const struct tournament *tournament, uint32_t number)
{
    return (int64_t)(tournament->tree[(uint64_t)tournament->count + number] >> 64);
}

/* Of equals, the lowest number is first. */
static inline uint32_t tournament_first(const struct tournament *tournament)
{
    return (uint32_t)tournament->tree[1];
}

static inline int64_t tournament_first_key(const struct tournament *tournament)
{
    return (int64_t)(tournament->tree[1] >> 64);
}
