/* Max-min fair rates for the pairs of ports that are sending. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_MIN_SENDER, MAX_MIN_RECEIVER };

struct max_min_pair {
    double rate;
    uint32_t ends[2];   /* the sender's number; and the receiver's, plus the number of ports */
    uint32_t places[2]; /* in their `pairs` */
};

struct max_min_port {
    struct max_min_pair **pairs;
    uint32_t count;
    uint32_t capacity;
    bool is_stale;
    double unused; /* of what was last shared out, as pairs have left */

    /* While rates are shared out. */
    double room;
    uint32_t unrated;
};

struct max_min {
    struct max_min_port *ends; /* the senders, and then the receivers */
    uint32_t ports;
    double rate;
    bool senders_only; /* no receiver has two pairs, so that none is a limit */
    uint32_t *stale;
    uint32_t stale_count;
};

struct max_min max_min_create(uint32_t ports, double rate, bool senders_only);
void max_min_free(struct max_min *rates);

/* A new pair has no rate until max_min_allocate(). */
void max_min_add(struct max_min *rates, struct max_min_pair *pair);
void max_min_remove(struct max_min *rates, struct max_min_pair *pair);

/* Adds to `stale` each end whose pairs' rates may change with those that are there. */
void max_min_spread_stale(struct max_min *rates);

/* Gives the pairs of those ends their rates. The ends stay listed until max_min_clear_stale(). */
void max_min_allocate(struct max_min *rates);
void max_min_clear_stale(struct max_min *rates);
