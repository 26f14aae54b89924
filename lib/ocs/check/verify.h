/* Verifies that a schedule serves a demand, by the rules in ocs-formats(5). It shares no code with
 * the planners, so that it can find their faults. */
#pragma once

#include "base/error.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

enum verify_kind {
    VERIFY_PORTS,
    VERIFY_RANGE, /* a number is out of range; the reader refuses such files */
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

    /* These are set only if there is no fault. */
    uint64_t bytes;
    uint64_t packet_bytes; /* the bytes that the circuits leave, rounded */
    double duty_cycle;     /* the share of the receivers' time that is day */
    double utilization;    /* the share of the circuits' capacity that carries traffic */
    int64_t bound;         /* the verifier's own lower bound */
    double ratio;          /* of the total time to that bound */
};

/* Fills `result`. If there is any fault, it fails with STATUS_NO and the first of them. */
bool verify_schedule(const struct schedule *schedule, const struct demand *demand,
                     struct verify_result *result, struct error *error);
