#include "sim/fairness.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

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

/* Slots are whole. With more jobs than slots, as many jobs as there are slots are owed one. */
void fairness_pass(struct fairness *fairness, int64_t time, uint64_t slots, uint64_t jobs)
{
    uint64_t share = jobs < slots ? (uint32_t)slots / (uint32_t)jobs : 1;
    if (share != fairness->share) {
        move_cap(&fairness->asked, fairness->share, share);
        move_cap(&fairness->held, fairness->share, share);
        fairness->share = share;
    }
    fairness_count(fairness, time, slots, fairness->asked.sum, fairness->held.sum);
}
