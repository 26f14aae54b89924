/* Predicts how long an exchange takes, by a plan and by pairwise exchange. Both go in steps. A step
 * lasts as long as its busiest cable needs for its bytes, plus the latency of its longest path. A
 * plan's step pays that latency twice, since a flow first waits for word that its cables are free.
 * See a2a-mpi(7). */
#pragma once

#include "a2a/paths.h"

/* The latency of a cable and its switch, or of a host's cable and adapter. */
enum { TIMING_CABLE_LATENCY_NS = 300 };

/* The time of an exchange is a linear function of the size of a block. */
struct timing {
    double fixed_s;
    double per_byte_s;
};

/* The processes that take part: the host of each, as a rank of the fabric, in MPI's order. */
struct timing_job {
    const uint32_t *hosts;
    uint32_t process_count;
};

/* These return a cable's data rate. An unknown one is that of the first rank that has a rate, or
 * else 100 Gbit/s, for each lane. `usual` is from timing_usual_rate(). */
uint64_t timing_usual_rate(const struct fabric *fabric);
uint64_t timing_host_rate(const struct fabric_host *host, uint64_t usual);
uint64_t timing_link_rate(const struct fabric_link *link, uint64_t usual);

/* Times a valid plan, without the flows of hosts that have no process. */
struct timing timing_of_plan(const struct plan *plan, const struct fabric *fabric,
                             struct timing_job job);

/* Times the exchange in which process i sends to i + k in step k. Every pair for which `traffic`
 * has a flow must have a path. */
struct timing timing_of_pairwise(const struct paths *paths, const struct traffic *traffic,
                                 struct timing_job job);

static inline double timing_seconds(struct timing timing, uint64_t block)
{
    return timing.fixed_s + timing.per_byte_s * (double)block;
}
