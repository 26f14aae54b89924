#include "ocs/plan/port_bound.h"

#include <sys/param.h>

#include "base/mem.h"

/* The traffic of one port. */
struct amounts {
    nanobits *each;
    uint32_t count;
    nanobits sum;
};

static void list_amounts(const struct problem *problem, uint32_t port, bool multicast,
                         struct amounts *amounts)
{
    amounts->count = problem->first[port + 1] - problem->first[port];
    amounts->sum = 0;
    for (uint32_t i = 0; i < amounts->count; i++)
        amounts->sum += amounts->each[i] =
            nanobits_of(problem->entries[problem->by_port[problem->first[port] + i]].bytes);
    if (multicast && port < problem->size && amounts->count) { /* one night may serve them all */
        amounts->each[0] = amounts->sum;
        amounts->count = 1;
    }
}

static int largest_first(const void *first, const void *second)
{
    const nanobits *a = first, *b = second;
    return (*a < *b) - (*a > *b);
}

/* If k amounts get a circuit, it is best to choose the largest. Then k nights pass, the packet
 * switch must carry all other amounts, and the two switches together must carry the sum. */
static int64_t hybrid_bound(const struct problem *problem, struct amounts *amounts)
{
    qsort(amounts->each, amounts->count, sizeof *amounts->each, largest_first);
    int64_t least = nanobits_time(amounts->sum, problem->packet_rate), nights = 0;
    nanobits others = amounts->sum;
    for (uint32_t k = 0; k < amounts->count && nights < least; k++) {
        nights += problem->optics.night;
        others -= amounts->each[k];
        int64_t apart = nanobits_time(others, problem->packet_rate);
        int64_t together = nanobits_time(amounts->sum + (nanobits)nights * problem->rate,
                                         problem->rate + problem->packet_rate);
        least = MIN(least, MAX(nights, MAX(apart, together)));
    }
    return least;
}

static int64_t one_switch_bound(const struct problem *problem, struct amounts *amounts)
{
    return problem->packet_rate ? hybrid_bound(problem, amounts)
                                : nanobits_time(amounts->sum, problem->rate) +
                                      amounts->count * problem->optics.night;
}

/* Returns false if several switches cannot serve the port by `end`. A circuit is lit for at most
 * `end` less a night, so this cuts the amounts into pieces of that size. The largest pieces get
 * circuits until the packet switch can carry the others. Their nights must fit beside what the
 * packet switch leaves of `load`, which is at least the port's own sum. */
static bool may_end_by(const struct problem *problem, const struct amounts *amounts, nanobits load,
                       int64_t end)
{
    nanobits by_packet = (nanobits)end * problem->packet_rate;
    if (amounts->sum <= by_packet || end <= problem->optics.night)
        return amounts->sum <= by_packet;
    nanobits night = (nanobits)problem->optics.night * problem->rate;
    nanobits whole = (nanobits)end * problem->rate - night;
    /* More whole pieces than switches cannot all get a circuit. */
    AUTO_FREE nanobits *pieces = mem_array(nanobits, amounts->count + problem->switches);
    uint32_t count = 0, wholes = 0, nights = 0;
    for (uint32_t i = 0; i < amounts->count; i++) {
        nanobits rest = amounts->each[i];
        for (; rest > whole && wholes < problem->switches; rest -= whole, wholes++)
            pieces[count++] = whole;
        pieces[count++] = MIN(rest, whole);
    }
    if (by_packet)
        qsort(pieces, count, sizeof *pieces, largest_first);
    for (nanobits served = by_packet; served < amounts->sum && nights < count; nights++)
        served += pieces[nights];
    return load + MAX(nights, problem->switches) * night <=
           by_packet + problem->switches * (whole + night);
}

/* Raises `bound` to the first time by which the port may end. */
static int64_t raise_bound(const struct problem *problem, const struct amounts *amounts,
                           nanobits load, int64_t bound)
{
    if (may_end_by(problem, amounts, load, bound))
        return bound;
    int64_t enough = MIN(OPTICS_TIME_MAX, MIN(OPTICS_TIME_MAX, nanobits_time(load, problem->rate)) +
                                              amounts->count * problem->optics.night);
    while (bound < enough) {
        int64_t middle = bound + (enough - bound) / 2;
        if (may_end_by(problem, amounts, load, middle))
            enough = middle;
        else
            bound = middle + 1;
    }
    return bound;
}

int64_t port_bound_find(const struct problem *problem, bool multicast)
{
    AUTO_FREE nanobits *each = mem_array(nanobits, problem->size);
    struct amounts amounts = {.each = each};
    bool shares_nights = problem->switches > 1 && !optics_keeps_lit(&problem->optics);
    nanobits heaviest = 0;
    for (uint32_t port = 0; shares_nights && port < problem_ports(problem); port++) {
        list_amounts(problem, port, multicast, &amounts);
        heaviest = MAX(heaviest, amounts.sum);
    }
    int64_t bound = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++) {
        list_amounts(problem, port, multicast, &amounts);
        int64_t own = problem->switches == 1
                          ? one_switch_bound(problem, &amounts)
                          : raise_bound(problem, &amounts, MAX(heaviest, amounts.sum), bound);
        bound = MAX(bound, own);
    }
    return bound;
}
