/* The search for a next day that yields most for each unit of time, its night included. */
#pragma once

#include "ocs/plan/shortlist.h"

/* What a day yields is the sum, over its entries and their two lines, of the line's urgency times
 * the time served, plus the line's bonus if the entry is finished. */
struct greedy {
    struct draft *draft;
    struct shortlist *list;
    double *urgency;      /* by line: up to 1, as it is at first */
    int64_t bonus[SIDES]; /* up to a night; 0 at first */
    bool may_share;       /* a sender among several receivers */
    int64_t longest;      /* day to try */

    struct day day; /* the best that was tried */
    double yield;

    struct day trial;
    struct point *points;
};

/* `width` is that of the shortlist. */
struct greedy *greedy_create(struct draft *draft, uint32_t width);
void greedy_destroy(struct greedy *greedy);

/* Starts the search for a day. False if the draft needs no more. */
bool greedy_begin(struct greedy *greedy);

/* Returns the yield of the best matching for that duration. */
double greedy_try(struct greedy *greedy, int64_t duration);

/* Tries durations of every magnitude, or those near the last day's. */
void greedy_survey(struct greedy *greedy);
void greedy_climb(struct greedy *greedy);

/* Adds the best day to the draft. */
void greedy_commit(struct greedy *greedy);

/* Without nights many durations are equally good, and rounding must not favour the short ones. */
static inline bool greedy_is_as_good(double yield, double other)
{
    return yield >= other * (1 - 1e-12);
}
