#include "sim/placement/shares.h"

#include <sys/param.h>

static uint64_t demand(const struct job *job)
{
    return job->waiting + job->running;
}

/* Water-filling: each pass divides what the small jobs leave among the others. */
struct shares shares_divide(const struct sim *sim, uint64_t slots)
{
    for (uint64_t level = sim->job_count ? slots / sim->job_count : 0;;) {
        uint64_t left = slots;
        uint64_t unsatisfied = 0;
        uint64_t ahead = 0;
        const struct job *job = NULL;
        TAILQ_FOREACH (job, &sim->jobs, link) {
            left -= MIN(demand(job), level);
            unsatisfied += demand(job) > level;
            ahead += job->running > level;
        }
        if (!unsatisfied)
            return (struct shares){.level = level};
        if (left < unsatisfied)
            return (struct shares){.level = level, .spare = left, .ahead = MIN(ahead, left)};
        level += left / unsatisfied;
    }
}

uint64_t shares_take(struct shares *shares, const struct job *job)
{
    if (demand(job) <= shares->level)
        return demand(job);
    if (job->running > shares->level && shares->ahead)
        shares->ahead--;
    else if (shares->spare == shares->ahead)
        return shares->level;
    shares->spare--;
    return shares->level + 1;
}

uint64_t shares_level(struct fairness *demands, uint64_t slots)
{
    struct fairness_sum *asked = &demands->asked;
    uint64_t *level = &demands->share;
    while (asked->sum > slots) {
        asked->above += asked->jobs[(*level)--];
        asked->sum -= asked->above;
    }
    while (asked->above && asked->sum + asked->above <= slots) {
        asked->sum += asked->above;
        asked->above -= asked->jobs[++*level];
    }
    return *level;
}
