#include "sim/fairness.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "sim/scheduler.h"

void fairness_free(struct fairness *fairness)
{
    free(fairness->asked.jobs);
    free(fairness->held.jobs);
}

void fairness_make_room(struct fairness_sum *sum, uint64_t count)
{
    uint64_t size = MAX(count + 1, 2 * sum->size);
    uint32_t *jobs = mem_array(uint32_t, size);
    if (sum->size)
        memcpy(jobs, sum->jobs, sum->size * sizeof *jobs);
    free(sum->jobs);
    sum->jobs = jobs;
    sum->size = size;
}

/* No count reaches the table's size, so moving the cap beyond that changes nothing. */
static void move_cap(struct fairness_sum *sum, uint64_t from, uint64_t to)
{
    uint64_t last = MAX(sum->size, 1) - 1;
    uint64_t share = MIN(from, last);
    for (; share < MIN(to, last); share++) {
        sum->sum += sum->above;
        sum->above -= sum->jobs[share + 1];
    }
    for (; share > to; share--) {
        sum->above += sum->jobs[share];
        sum->sum -= sum->above;
    }
}

static void add_job(struct fairness_sum *sum, uint64_t count, uint64_t share)
{
    sum->above += count > share;
    sum->sum += MIN(count, share);
}

static void recount(struct fairness *fairness, const struct job_list *jobs, uint64_t share)
{
    fairness->asked.above = fairness->asked.sum = fairness->held.above = fairness->held.sum = 0;
    const struct job *job = NULL;
    TAILQ_FOREACH (job, jobs, link) {
        add_job(&fairness->asked, job->waiting + job->running, share);
        add_job(&fairness->held, job->running, share);
    }
}

/* Slots are whole. With more jobs than slots, as many jobs as there are slots are owed one. */
void fairness_pass(struct fairness *fairness, int64_t time, const struct sim *sim)
{
    uint64_t slots = sim->slots, jobs = sim->job_count;
    uint64_t share = jobs < slots ? (uint32_t)slots / (uint32_t)jobs : 1;
    /* The share of a few jobs on a large cluster moves far. */
    if (jobs < MAX(share, fairness->share) - MIN(share, fairness->share)) {
        recount(fairness, &sim->jobs, share);
    } else if (share != fairness->share) {
        move_cap(&fairness->asked, fairness->share, share);
        move_cap(&fairness->held, fairness->share, share);
    }
    fairness->share = share;
    fairness_count(fairness, time, slots, fairness->asked.sum, fairness->held.sum);
}
