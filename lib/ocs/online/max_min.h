/* Computes max-min fair rates for the pairs of ports that are sending. An "end" is the sending or
 * the receiving side of a port. Only the ends that a change has made stale are recomputed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_MIN_SENDER, MAX_MIN_RECEIVER };

struct max_min_pair {
    double rate;
    uint32_t ends[2];   /* the sender's number; and the receiver's, plus the number of ports */
    uint32_t places[2]; /* its index in the `pairs` of each end */
};

struct max_min_port {
    struct max_min_pair **pairs;
    uint32_t count;
    uint32_t capacity;
    bool is_stale;
    double unused; /* the rate that departed pairs have freed since the last allocation */

    /* The rate and the pairs that are left during an allocation. */
    double room;
    uint32_t unrated;
};

struct max_min {
    struct max_min_port *ends; /* the senders, and then the receivers */
    uint32_t ports;
    double rate;
    bool senders_only; /* no receiver has two pairs, so only senders limit the rates */
    uint32_t *stale;
    uint32_t stale_count;
};

struct max_min max_min_create(uint32_t ports, double rate, bool senders_only);
void max_min_free(struct max_min *rates);

/* A new pair has no rate until max_min_allocate(). */
void max_min_add(struct max_min *rates, struct max_min_pair *pair);
void max_min_remove(struct max_min *rates, struct max_min_pair *pair);

/* Marks as stale every end that a chain of pairs joins to a stale one. */
void max_min_spread_stale(struct max_min *rates);

/* Sets the rates of the stale ends' pairs. The ends stay in `stale` until max_min_clear_stale(). */
void max_min_allocate(struct max_min *rates);
void max_min_clear_stale(struct max_min *rates);
