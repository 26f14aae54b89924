/* The settings of a simulation or an emulation: the switch, and its online scheduler. */
#pragma once

#include "ocs/optics.h"
#include "ocs/plan/algo.h"

enum online_algo { ONLINE_PACKET, ONLINE_SCST, ONLINE_SCFT, ONLINE_FCFT, ONLINE_PLANNED };

struct online_settings {
    struct optics optics;
    enum online_algo algo;
    enum algo planner;           /* for ONLINE_PLANNED */
    int64_t control_delay;       /* of a message to or from a controller */
    double beta;                 /* SCFT falls back to SCST above this share of all queues */
    double oversubscription;     /* ONLINE_PACKET divides the rate by this */
    uint64_t small;              /* in a hybrid, a flow of up to this many bytes goes by packet */
    uint64_t window;             /* the most unacknowledged bytes of a pair of ports, or 0 */
    progress_reporter *progress; /* or NULL */
};

/* Returns settings with the defaults for all other members. */
struct online_settings online_settings_for(const struct optics *optics, enum online_algo algo);

/* Returns the rate of a port's links to all switches. ONLINE_PACKET has as many as circuits do. */
static inline double online_port_rate(const struct online_settings *settings)
{
    return settings->optics.rate * optics_switches(&settings->optics);
}

const char *online_algo_name(const struct online_settings *settings);
