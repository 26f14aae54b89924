/* The bound is the longest time that any one port needs, as a sender or as a receiver. */
#include "ocs/check/lower_bound.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/served_bytes.h"

static int by_size_downward(const void *left, const void *right)
{
    const nanobits *a = left, *b = right;
    return (*a < *b) - (*a > *b);
}

/* Returns the least time in which one port can move `amounts`. With k nights it has circuits to k
 * partners, at best its largest. The packet switch must then carry the bytes of the other partners,
 * and the two switches together all the bytes. */
static nanobits least_time(nanobits *amounts, uint32_t count, const struct optics *optics)
{
    nanobits all = 0;
    for (uint32_t i = 0; i < count; i++)
        all += amounts[i];
    if (!optics->packet_rate)
        return nanobits_time_for(all, optics->rate) + (nanobits)optics->night * count;
    qsort(amounts, count, sizeof *amounts, by_size_downward);
    nanobits others = all;
    nanobits least = nanobits_time_for(all, optics->packet_rate);
    for (uint32_t k = 1; k <= count; k++) {
        others -= amounts[k - 1];
        nanobits together = nanobits_time_for(all + k * nanobits_in(optics->night, optics->rate),
                                              optics->rate + optics->packet_rate);
        nanobits by_packet = nanobits_time_for(others, optics->packet_rate);
        least = MIN(least, MAX(together, by_packet));
    }
    return least;
}

/* Fills `amounts` with a port's traffic for each partner, and returns their number. A sender that
 * multicasts reaches all its partners after one night, so they count as one. */
static uint32_t list_amounts(nanobits *amounts, const struct demand *demand, uint32_t port,
                             bool sends, bool multicast)
{
    uint32_t count = 0;
    for (uint32_t other = 0; other < demand->ports; other++) {
        uint64_t bytes = sends ? *demand_at(demand, port, other) : *demand_at(demand, other, port);
        if (bytes && count && sends && multicast)
            amounts[0] += bytes * NANOBITS_PER_BYTE;
        else if (bytes)
            amounts[count++] = bytes * NANOBITS_PER_BYTE;
    }
    return count;
}

int64_t lower_bound_find(const struct demand *demand, const struct optics *optics)
{
    nanobits *amounts = mem_array(nanobits, demand->ports);
    nanobits longest = 0;
    for (uint32_t port = 0; port < demand->ports; port++) {
        for (int sends = 0; sends < 2; sends++) {
            uint32_t count = list_amounts(amounts, demand, port, sends, optics->multicast);
            nanobits time = least_time(amounts, count, optics);
            longest = MAX(longest, time);
        }
    }
    free(amounts);
    return (int64_t)MIN(longest, OPTICS_TIME_MAX);
}
