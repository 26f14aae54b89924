/* How a switch is run while its traffic comes. */
#pragma once

#include "ocs/optics.h"
#include "ocs/plan/algo.h"

enum online_algo { ONLINE_PACKET, ONLINE_SCST, ONLINE_SCFT, ONLINE_FCFT, ONLINE_PLANNED };

struct online_settings {
    struct optics optics;
    enum online_algo algo;
    enum algo planner;       /* for ONLINE_PLANNED */
    int64_t control_delay;   /* of a message to or from a controller */
    double beta;             /* SCFT falls back to SCST above this share of all queues */
    double oversubscription; /* of the packet switch that is ONLINE_PACKET */
    uint64_t small;          /* the most bytes of a flow that takes the packet switch alongside */
    progress_reporter *progress; /* or NULL */
};

/* With the usual values for all else. */
struct online_settings online_settings_for(const struct optics *optics, enum online_algo algo);

const char *online_algo_name(const struct online_settings *settings);
