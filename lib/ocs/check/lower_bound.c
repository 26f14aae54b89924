#include "ocs/check/lower_bound.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/served_bytes.h"

/* The traffic of one port, as a sender or as a receiver. */
struct port_traffic {
    nanobits *amounts; /* for each partner */
    uint32_t count;
    nanobits all;
};

/* A sender that multicasts reaches all its partners after one night, so they count as one. */
static void list_traffic(struct port_traffic *traffic, const struct demand *demand, uint32_t port,
                         bool sends, bool multicast)
{
    *traffic = (struct port_traffic){.amounts = traffic->amounts};
    for (uint32_t other = 0; other < demand->ports; other++) {
        uint64_t bytes = sends ? *demand_at(demand, port, other) : *demand_at(demand, other, port);
        traffic->all += bytes * NANOBITS_PER_BYTE;
        if (bytes && traffic->count && sends && multicast)
            traffic->amounts[0] = traffic->all;
        else if (bytes)
            traffic->amounts[traffic->count++] = bytes * NANOBITS_PER_BYTE;
    }
}

static int by_size_downward(const void *left, const void *right)
{
    const nanobits *a = left, *b = right;
    return (*a < *b) - (*a > *b);
}

/* Returns how few circuits can carry `wanted` of the traffic, if none carries more than `most`.
 * Full circuits come first, and then the largest of what they leave of each partner. */
static nanobits count_circuits(const struct port_traffic *traffic, nanobits wanted, nanobits most)
{
    AUTO_FREE nanobits *rests = mem_array(nanobits, traffic->count);
    nanobits circuits = 0;
    for (uint32_t i = 0; i < traffic->count; i++) {
        circuits += traffic->amounts[i] / most;
        rests[i] = traffic->amounts[i] % most;
    }
    if (circuits * most >= wanted)
        return (wanted + most - 1) / most;
    if (wanted < traffic->all)
        qsort(rests, traffic->count, sizeof *rests, by_size_downward);
    nanobits carried = circuits * most;
    for (uint32_t i = 0; carried < wanted; i++) {
        carried += rests[i];
        circuits += rests[i] > 0;
    }
    return circuits;
}

/* Returns false if no schedule can serve the port in `time`. The switches must have room for the
 * port's nights, and for what the packet switch leaves of `load`. */
static bool may_fit(const struct port_traffic *traffic, nanobits load, const struct optics *optics,
                    int64_t time)
{
    nanobits by_packet = nanobits_in(time, optics->packet_rate);
    if (traffic->all <= by_packet)
        return true;
    if (time <= optics->night)
        return false;
    uint32_t switches = optics_switches(optics);
    nanobits most = nanobits_in(time - optics->night, optics->rate);
    if (load - by_packet > most * switches)
        return false;
    nanobits nights = count_circuits(traffic, traffic->all - by_packet, most);
    return load - by_packet + nights * nanobits_in(optics->night, optics->rate) <=
           nanobits_in(time, optics->rate) * switches;
}

/* Returns the first time from `low` on in which the port may fit, up to OPTICS_TIME_MAX. */
static int64_t least_time(const struct port_traffic *traffic, nanobits load,
                          const struct optics *optics, int64_t low)
{
    if (may_fit(traffic, load, optics, low))
        return low;
    int64_t high = OPTICS_TIME_MAX;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        *(may_fit(traffic, load, optics, middle) ? &high : &low) = middle;
    }
    return high;
}

int64_t lower_bound_find(const struct demand *demand, const struct optics *optics)
{
    AUTO_FREE nanobits *amounts = mem_array(nanobits, demand->ports);
    struct port_traffic traffic = {.amounts = amounts};
    /* A night that darkens all circuits also holds up the port with the most bytes. */
    bool shares_nights = optics_switches(optics) > 1 && !optics_keeps_lit(optics);
    nanobits heaviest = 0;
    for (uint32_t i = 0; shares_nights && i < 2 * demand->ports; i++) {
        list_traffic(&traffic, demand, i / 2, i % 2, optics->multicast);
        heaviest = MAX(heaviest, traffic.all);
    }
    int64_t bound = 0;
    for (uint32_t i = 0; i < 2 * demand->ports; i++) {
        list_traffic(&traffic, demand, i / 2, i % 2, optics->multicast);
        bound = least_time(&traffic, MAX(heaviest, traffic.all), optics, bound);
    }
    return bound;
}
