/* The jobs that have tasks running. They are mostly the oldest, so a backlog is seldom walked. */
#pragma once

#include "sim/frame.h"

/* Start with only `sim`. */
struct quincy_tour {
    const struct sim *sim;
    struct job *job;
    uint64_t seen; /* slots */
};

static inline bool quincy_tour_next(struct quincy_tour *tour)
{
    if (tour->seen == tour->sim->slots - tour->sim->free_slots)
        return false;
    do
        tour->job = tour->job ? TAILQ_NEXT(tour->job, link) : TAILQ_FIRST(&tour->sim->jobs);
    while (tour->job && !tour->job->running);
    tour->seen += tour->job ? tour->job->running : 0;
    return tour->job != NULL;
}
