/* Which of some numbered things has the least key, as their keys change. */
#pragma once

#include <stdint.h>

/* The key that each has at first. */
#define RANKING_LAST INT64_MAX

struct ranking {
    __int128 *tree; /* of a tournament: each winner's key, and below that its number */
    uint32_t count;
};

struct ranking ranking_create(uint32_t count);
void ranking_free(struct ranking *ranking);

void ranking_set(struct ranking *ranking, uint32_t number, int64_t key);

static inline int64_t ranking_key(const struct ranking *ranking, uint32_t number)
{
    return (int64_t)(ranking->tree[(uint64_t)ranking->count + number] >> 64);
}

/* Of equals, the lowest number is first. */
static inline uint32_t ranking_first(const struct ranking *ranking)
{
    return (uint32_t)ranking->tree[1];
}

static inline int64_t ranking_first_key(const struct ranking *ranking)
{
    return (int64_t)(ranking->tree[1] >> 64);
}
