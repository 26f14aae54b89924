/* What is free on a cluster's nodes. Consecutive nodes that are in the same state form one run, so
 * the work follows the number of jobs, and not that of their nodes. */
#pragma once

#include "sim/cluster/needs.h"

/* Each run has a free amount in each of these views. */
enum room_view {
    ROOM_NOW,
    ROOM_LATER,  /* at the time that a calendar has reached */
    ROOM_WINDOW, /* the least over a span of time */
    ROOM_VIEWS,
};

/* The nodes from `first` up to but not including `end`, and what a job takes of each. */
struct room_share {
    uint32_t first;
    uint32_t end;
    struct amount each;
};

/* Where a job is, or will be. Start from {0}, and free `shares`. */
struct room_booking {
    struct room_share *shares;
    uint32_t count;
    uint32_t capacity;
};

/* An amount on many nodes. */
struct room_total {
    int64_t cpus;
    int64_t gpus;
    __int128 memory;
};

struct room {
    struct room_run *runs; /* by their first node */
    uint32_t nodes;
    uint64_t *open;       /* a bit for each run that has a cpu free now */
    uint64_t *open_words; /* a bit for each word of those that is not 0 */
    struct room_total free[ROOM_WINDOW];

    struct needs watched;
    int64_t watched_pieces; /* how many of its pieces fit in ROOM_LATER */

    /* A search of the queue asks about equal pieces many times, so room_fits() goes on from its
     * last count in ROOM_NOW. Any change to the runs resets that. */
    struct room_count {
        struct needs needs;
        uint32_t node; /* the count is of the runs that start below this */
        int64_t pieces;
    } counted;
};

/* The room starts with no nodes, and may get up to `most`. */
struct room room_create(uint32_t most);
void room_free(struct room *room);
void room_add_nodes(struct room *room, uint32_t count, struct amount size);

/* Keeps count, from now on, of how many of the job's pieces fit in ROOM_LATER. */
void room_watch(struct room *room, const struct needs *needs);

static inline bool room_fits_watched(const struct room *room)
{
    return room->watched_pieces >= room->watched.pieces;
}

bool room_fits(struct room *room, enum room_view view, const struct needs *needs);

/* Finds the lowest nodes that have room in `view`, and returns whether there are enough. */
bool room_choose(const struct room *room, enum room_view view, const struct needs *needs,
                 struct room_booking *booking);

/* Like room_choose() in ROOM_NOW, but the watched job must still fit beside it in ROOM_LATER. */
bool room_choose_beside(const struct room *room, const struct needs *needs,
                        struct room_booking *booking);

/* Returns false only if room_choose_beside() fails for these needs and for any larger ones. */
bool room_may_fit_beside(const struct room *room, const struct needs *needs);

/* A booking must be entered as soon as it is chosen, and stay so while any view has it. */
void room_enter(struct room *room, const struct room_booking *booking);
void room_leave(struct room *room, const struct room_booking *booking);

/* Takes a booking out of ROOM_NOW or ROOM_LATER, or with a `sign` of -1 gives it back. */
void room_take(struct room *room, enum room_view view, const struct room_booking *booking,
               int sign);

/* The first copies ROOM_LATER to ROOM_WINDOW. The second lowers ROOM_WINDOW to ROOM_LATER on the
 * nodes of a booking. */
void room_open_window(struct room *room);
void room_narrow_window(struct room *room, const struct room_booking *booking);

struct room_total room_total_of(const struct room_booking *booking);
