/* Disjoint sets of numbers, as an array with a parent for each. A set's root is its least member.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/mem.h"

/* Returns `count` sets of one member each. The caller frees the array. */
static inline uint32_t *union_find_create(uint32_t count)
{
    uint32_t *parents = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static inline uint32_t union_find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Returns whether the two were in different sets. */
static inline bool union_find_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = union_find_root(parents, a);
    b = union_find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
    return a != b;
}
