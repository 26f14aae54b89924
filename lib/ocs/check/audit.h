/* Whether a schedule serves a demand, judged by the rules in ocs-formats(5) and by no code of the
 * planners. */
#pragma once

#include "base/error.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

enum audit_kind {
    AUDIT_PORTS,
    AUDIT_RANGE, /* of a number; a file with such a one is refused when it is read */
    AUDIT_SELF,
    AUDIT_SHARED,
    AUDIT_UNSERVED,
    AUDIT_TOTAL,
    AUDIT_BOUND,
    AUDIT_KINDS,
};

extern const char *const audit_kind_names[AUDIT_KINDS];

struct audit_fault {
    uint64_t count;
    char first[512];
};

struct audit {
    struct audit_fault faults[AUDIT_KINDS];

    /* These mean something only if there is no fault. */
    uint64_t bytes;
    uint64_t packet_bytes; /* that the circuits leave, rounded */
    double duty_cycle;     /* the share of the total time that is day */
    double utilization;    /* of all ports' circuits, over the total time */
    int64_t bound;         /* that no schedule beats, as found here */
};

/* Fills `audit`. Fails with STATUS_NO and the first fault, if there is any.
 * `labels` are those of the schedule's ports, or NULL. */
bool audit_schedule(const struct schedule *schedule, char *const *labels,
                    const struct demand *demand, struct audit *audit, struct error *error);
