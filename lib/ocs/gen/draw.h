/* Drawing ports and sizes at random. */
#pragma once

#include "base/mem.h"
#include "ocs/gen/variate.h"

/* `count` cards, which number the ports from 0, over and over. The caller frees them. */
static inline uint32_t *draw_new_deck(uint32_t count, uint32_t ports)
{
    uint32_t *deck = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        deck[i] = i % ports;
    return deck;
}

/* Moves `wanted` random cards, of the `count` in `deck`, to its front. */
static inline void draw_cards(struct random *random, uint32_t *deck, uint32_t count,
                              uint32_t wanted)
{
    for (uint32_t i = 0; i < wanted; i++) {
        uint32_t pick = i + random_below(random, count - i);
        uint32_t card = deck[pick];
        deck[pick] = deck[i];
        deck[i] = card;
    }
}

/* Log-normal bytes: at least one, and few enough that any reader of JSON keeps them exact. */
static inline uint64_t draw_size(struct random *random, uint64_t median, double sigma)
{
    return (uint64_t)round(fmin(fmax((double)median * variate_lognormal(random, sigma), 1), 1e15));
}
