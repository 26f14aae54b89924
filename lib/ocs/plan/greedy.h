/* The search for a next day that yields most for each unit of time, its night included. */
#pragma once

#include "ocs/plan/candidates.h"

/* What a day yields is the sum, over its entries and their two ports, of the port's priority times
 * the time served, plus the port's bonus if the entry is finished. */
struct greedy {
    struct partial_schedule *partial;
    struct candidates *list;
    double *priority;     /* by port: up to 1, as it is at first */
    int64_t bonus[SIDES]; /* up to a night; 0 at first */
    bool multicast;       /* a sender among several receivers */
    int64_t longest;      /* day to try */

    struct partial_day day; /* the best that was tried */
    double utility;

    struct partial_day trial;
    struct point *points;
};

/* `width` is that of the candidates. */
struct greedy *greedy_create(struct partial_schedule *partial, uint32_t width);
void greedy_destroy(struct greedy *greedy);

/* Starts the search for a day. False if the partial needs no more. */
bool greedy_begin(struct greedy *greedy);

/* Returns the utility of the best matching for that duration. */
double greedy_try(struct greedy *greedy, int64_t duration);

/* Tries durations of every magnitude, or those near the last day's. */
void greedy_scan(struct greedy *greedy);
void greedy_climb(struct greedy *greedy);

/* Adds the best day to the partial. */
void greedy_commit(struct greedy *greedy);

/* Without nights many durations are equally good, and rounding must not favour the short ones. */
static inline bool greedy_is_as_good(double utility, double other)
{
    return utility >= other * (1 - 1e-12);
}
