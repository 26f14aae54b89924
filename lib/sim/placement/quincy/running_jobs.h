/* Iterates over the jobs that have running tasks. It stops once it has seen all busy slots. Those
 * jobs are mostly the oldest, so it seldom walks a long backlog. */
#pragma once

#include "sim/scheduler.h"

/* Set `sim`, and zero the rest. */
struct running_jobs {
    const struct sim *sim;
    struct job *job;
    uint64_t seen; /* slots */
};

static inline bool running_jobs_next(struct running_jobs *running)
{
    if (running->seen == running->sim->slots - running->sim->free_slots)
        return false;
    do
        running->job =
            running->job ? TAILQ_NEXT(running->job, link) : TAILQ_FIRST(&running->sim->jobs);
    while (running->job && !running->job->running);
    running->seen += running->job ? running->job->running : 0;
    return running->job != NULL;
}
