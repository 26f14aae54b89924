/* A demand in the sparse form that the planners use. An entry is a pair with traffic. In the
 * planners, a port is an input port (a row of the matrix) or an output port (a column). Only those
 * with traffic are kept, and they are numbered anew. Times are nanoseconds. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "ocs/demand.h"
#include "ocs/optics.h"

/* What one bit a second carries in a nanosecond. In this unit no amount has a fraction. */
typedef unsigned __int128 nanobits;

#define NO_ENTRY UINT32_MAX

enum { ROW, COLUMN, SIDES };

struct problem_entry {
    uint64_t bytes;
    int64_t time; /* that it needs on a circuit, rounded up */
    uint16_t port[SIDES];
};

struct problem {
    uint32_t switch_ports;
    uint32_t size; /* the number of rows, and of the columns after them; some may be empty */
    uint16_t *switch_port; /* by port: its number on the switch */
    uint32_t count;
    struct problem_entry *entries; /* row by row */
    uint32_t *first;               /* by port, and one more: where its entries start in `by_port` */
    uint32_t *by_port;

    struct optics optics;
    uint64_t rate, packet_rate;
    uint32_t switches;
    int64_t longest_day; /* no limit if circuits stay lit, as the end of a day then cuts none */
    progress_reporter *progress; /* or NULL */
};

/* Fills a problem that starts from {.progress = ...}, and rounds the rates to whole numbers. Fails
 * if a port needs more than OPTICS_TIME_MAX. The problem must be freed in either case. */
bool problem_init(struct problem *problem, const struct demand *demand, const struct optics *optics,
                  struct error *error);
void problem_free(struct problem *problem);

/* Returns the problem for one switch that runs the days of all switches one after another. That
 * takes K times as long, so the packet switch gets a Kth of its rate. The result shares the arrays
 * of `problem`, and is not freed. */
struct problem problem_in_series(const struct problem *problem);

static inline uint32_t problem_ports(const struct problem *problem)
{
    return SIDES * problem->size;
}

/* Returns the packet switch's rate as a share of a circuit's. */
static inline double problem_packet_share(const struct problem *problem)
{
    return (double)problem->packet_rate / (double)problem->rate;
}

static inline nanobits nanobits_of(uint64_t bytes)
{
    return (nanobits)bytes * 8 * SECOND;
}

/* Returns the time that `amount` takes, rounded up, or NEVER if that is beyond OPTICS_TIME_MAX. */
static inline int64_t nanobits_time(nanobits amount, uint64_t rate)
{
    nanobits time = (amount + rate - 1) / rate;
    return time > OPTICS_TIME_MAX ? NEVER : (int64_t)time;
}
