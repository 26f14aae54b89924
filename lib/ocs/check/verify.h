/* Whether a schedule serves a demand, judged by the rules in ocs-formats(5) and by no code of the
 * planners. */
#pragma once

#include "base/error.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

enum verify_kind {
    VERIFY_PORTS,
    VERIFY_RANGE, /* of a number; a file with such a one is refused when it is read */
    VERIFY_SELF,
    VERIFY_SHARED,
    VERIFY_UNSERVED,
    VERIFY_TOTAL,
    VERIFY_BOUND,
    VERIFY_KINDS,
};

extern const char *const verify_kind_names[VERIFY_KINDS];

struct verify_fault {
    uint64_t count;
    char first[512];
};

struct verify_result {
    struct verify_fault faults[VERIFY_KINDS];

    /* These mean something only if there is no fault. */
    uint64_t bytes;
    uint64_t packet_bytes; /* that the circuits leave, rounded */
    double duty_cycle;     /* the share of the total time that is day */
    double utilization;    /* of all ports' circuits, over the total time */
    int64_t bound;         /* that no schedule beats, as found here */
};

/* Fills `result`. If there is any fault, it fails with STATUS_NO and the first of them. */
bool verify_schedule(const struct schedule *schedule, const struct demand *demand,
                     struct verify_result *result, struct error *error);
