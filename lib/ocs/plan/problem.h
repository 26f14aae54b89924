/* A demand as the planners see it: only the entries that are not 0, and only the rows and columns
 * that have one. Rows and columns are both ports. Times are nanoseconds. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "ocs/demand.h"
#include "ocs/optics.h"

/* What a bit a second carries in a nanosecond. In these, every amount is whole. */
typedef unsigned __int128 nanobits;

#define NO_ENTRY UINT32_MAX

enum { ROW, COLUMN, SIDES };

struct problem_entry {
    uint64_t bytes;
    int64_t time; /* on a circuit, rounded up */
    uint16_t port[SIDES];
};

struct problem {
    uint32_t switch_ports;
    uint32_t size; /* ports below it are rows, and as many again are columns; some are empty */
    uint16_t *switch_port; /* by port */
    uint32_t count;
    struct problem_entry *entries; /* row by row */
    uint32_t *first;               /* by port, and one more: where its entries start in the next */
    uint32_t *by_port;

    struct optics optics;
    uint64_t rate, packet_rate;
    int64_t longest_day;
    progress_reporter *progress; /* or NULL */
};

/* Rounds the rates to whole numbers. Fails if a port takes more than OPTICS_TIME_MAX. */
struct problem *problem_create(const struct demand *demand, const struct optics *optics,
                               struct error *error);
void problem_destroy(struct problem *problem);

static inline uint32_t problem_ports(const struct problem *problem)
{
    return SIDES * problem->size;
}

static inline uint32_t problem_degree(const struct problem *problem, uint32_t port)
{
    return problem->first[port + 1] - problem->first[port];
}

/* The packet switch's rate, over a circuit's. */
static inline double problem_packet_share(const struct problem *problem)
{
    return (double)problem->packet_rate / (double)problem->rate;
}

static inline nanobits nanobits_of(uint64_t bytes)
{
    return (nanobits)bytes * 8 * SECOND;
}

/* Rounded up; or NEVER, if that is beyond OPTICS_TIME_MAX. */
static inline int64_t nanobits_time(nanobits amount, uint64_t rate)
{
    nanobits time = (amount + rate - 1) / rate;
    return time > OPTICS_TIME_MAX ? NEVER : (int64_t)time;
}
