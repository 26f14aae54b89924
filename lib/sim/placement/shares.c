#include "sim/placement/shares.h"

#include <sys/param.h>

static uint64_t demand(const struct job *job)
{
    return job->waiting + job->running;
}

/* Each pass pours what the small jobs leave over the others. */
struct shares shares_divide(const struct sim *sim, uint64_t slots)
{
    for (uint64_t level = sim->job_count ? slots / sim->job_count : 0;;) {
        uint64_t left = slots;
        uint64_t hungry = 0;
        uint64_t ahead = 0;
        const struct job *job = NULL;
        TAILQ_FOREACH (job, &sim->jobs, link) {
            left -= MIN(demand(job), level);
            hungry += demand(job) > level;
            ahead += job->running > level;
        }
        if (!hungry)
            return (struct shares){.level = level};
        if (left < hungry)
            return (struct shares){.level = level, .spare = left, .ahead = MIN(ahead, left)};
        level += left / hungry;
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

void shares_gauge_free(struct shares_gauge *gauge)
{
    fairness_free(&gauge->cut);
}

void shares_gauge_move(struct shares_gauge *gauge, uint64_t from, uint64_t to)
{
    if (from != to)
        fairness_move(&gauge->cut, &gauge->cut.asked, from, to);
}

uint64_t shares_gauge_level(struct shares_gauge *gauge, uint64_t slots)
{
    struct fairness_sum *asked = &gauge->cut.asked;
    uint64_t *level = &gauge->cut.share;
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
