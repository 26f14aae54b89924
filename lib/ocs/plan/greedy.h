/* The greedy step that Eclipse and `best` share. It searches for the next day, a matching and a
 * duration, with the most utility for each unit of time, night included. */
#pragma once

#include "ocs/plan/candidates.h"

/* A day's utility is a sum over its entries and both their ports: the port's priority times the
 * time served, plus the port's bonus if the entry is finished. */
struct greedy {
    struct partial_schedule *partial;
    struct candidates list;
    double *priority;     /* by port: at most 1, which is the default */
    int64_t bonus[SIDES]; /* at most a night; 0 by default */
    bool multicast;       /* a sender may have several receivers */
    int64_t longest;      /* the longest day to try */

    struct partial_day day; /* the best day so far */
    double utility;

    struct partial_day trial;
    struct point *points;
};

/* `width` is passed to candidates_create(). */
struct greedy greedy_create(struct partial_schedule *partial, uint32_t width);
void greedy_free(struct greedy *greedy);

/* Starts the search for a day. Returns false if the schedule needs no more days. */
bool greedy_begin(struct greedy *greedy);

/* Returns the utility of the best matching for that duration. */
double greedy_try(struct greedy *greedy, int64_t duration);

/* The first tries durations of every magnitude. The second hill-climbs from the last day's. */
void greedy_scan(struct greedy *greedy);
void greedy_climb(struct greedy *greedy);

/* Adds the best day to the schedule. */
void greedy_commit(struct greedy *greedy);

/* Compares with a tolerance. Without nights many durations are equally good, and rounding must not
 * favour the short ones. */
static inline bool greedy_is_as_good(double utility, double other)
{
    return utility >= other * (1 - 1e-12);
}
