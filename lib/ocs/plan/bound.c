/* The bound is the longest time that any one port needs if its partners are always free. */
#include "ocs/plan/bound.h"

#include <sys/param.h>

#include "base/mem.h"

static int largest_first(const void *first, const void *second)
{
    const nanobits *a = first, *b = second;
    return (*a < *b) - (*a > *b);
}

/* If k amounts get a circuit, it is best to choose the largest. Then k nights pass, the packet
 * switch must carry all other amounts, and the two switches together must carry the sum. */
static int64_t hybrid_bound(const struct problem *problem, nanobits *amounts, uint32_t count,
                            nanobits sum)
{
    qsort(amounts, count, sizeof *amounts, largest_first);
    int64_t least = nanobits_time(sum, problem->packet_rate), nights = 0;
    nanobits others = sum;
    for (uint32_t k = 0; k < count && nights < least; k++) {
        nights += problem->optics.night;
        others -= amounts[k];
        int64_t apart = nanobits_time(others, problem->packet_rate);
        int64_t together = nanobits_time(sum + (nanobits)nights * problem->rate,
                                         problem->rate + problem->packet_rate);
        least = MIN(least, MAX(nights, MAX(apart, together)));
    }
    return least;
}

static int64_t port_bound(const struct problem *problem, uint32_t port, bool multicast,
                          nanobits *amounts)
{
    uint32_t count = problem_degree(problem, port);
    nanobits sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += amounts[i] =
            nanobits_of(problem->entries[problem->by_port[problem->first[port] + i]].bytes);
    if (multicast && port < problem->size && count) { /* one night may serve all receivers */
        amounts[0] = sum;
        count = 1;
    }
    return problem->packet_rate ? hybrid_bound(problem, amounts, count, sum)
                                : nanobits_time(sum, problem->rate) + count * problem->optics.night;
}

int64_t bound_of_problem(const struct problem *problem, bool multicast)
{
    nanobits *amounts = mem_array(nanobits, problem->size);
    int64_t bound = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++) {
        int64_t own = port_bound(problem, port, multicast, amounts);
        bound = MAX(bound, own);
    }
    free(amounts);
    return bound;
}
