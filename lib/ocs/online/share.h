/* Max-min fair rates for the pairs of ports that are sending. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SENDER, RECEIVER };

struct share_pair {
    double rate;
    uint32_t ends[2];   /* the sender's number; and the receiver's, plus the number of ports */
    uint32_t places[2]; /* in their `pairs` */
};

struct share_end {
    struct share_pair **pairs;
    uint32_t count;
    uint32_t capacity;
    bool is_stale;
    double unused; /* of what was last shared out, as pairs have left */

    /* While rates are shared out. */
    double room;
    uint32_t unrated;
};

struct share {
    struct share_end *ends; /* the senders, and then the receivers */
    uint32_t ports;
    double rate;
    bool senders_only; /* no receiver has two pairs, so that none is a limit */
    uint32_t *stale;
    uint32_t stale_count;
};

struct share share_create(uint32_t ports, double rate, bool senders_only);
void share_free(struct share *share);

/* A new pair has no rate until share_out(). */
void share_join(struct share *share, struct share_pair *pair);
void share_leave(struct share *share, struct share_pair *pair);

/* Adds to `stale` each end whose pairs' rates may change with those that are there. */
void share_spread_stale(struct share *share);

/* Gives the pairs of those ends their rates. The ends stay listed until share_end_stale(). */
void share_out(struct share *share);
void share_end_stale(struct share *share);
