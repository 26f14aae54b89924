/* Two closed-form models from Rodrigues et al., with their reports and plots. Each function that
 * has an `out` appends to it. */
#pragma once

#include "base/buf.h"

/* The latency of a request to many back ends, by packet and by circuit. These are equations 1 to 3,
 * and the comments give the paper's symbols. Input times are nanoseconds, and results are seconds.
 */
struct request_model {
    double packet_rate;     /* bits a second; P is a fragment's time at this rate */
    uint64_t fragment_size; /* above 0 */
    double speedup;         /* omega: a circuit's rate over the packet switch's */
    int64_t night;          /* R */
    int64_t switch_delay;   /* S */
    int64_t schedule_time;  /* theta */
    uint32_t backends;      /* N */
    uint64_t request_size;  /* F, once rounded up to whole fragments */
    uint64_t response_size; /* B, likewise */
};

/* A job's energy in a data centre with a packet-switched or a hybrid core (section 2.3). Powers are
 * watts, rates bits a second. */
struct energy_model {
    uint32_t servers;
    double server_power;
    double server_rate;
    double packet_rate;       /* of a port in the core */
    double packet_port_power; /* without its transceiver */
    double transceiver_power; /* a link has one at each end, except at a circuit switch */
    double circuit_share;     /* of the hybrid core's bandwidth */
    uint32_t wavelengths;     /* the links that one circuit port carries */
    double circuit_port_power;
    int64_t runtime;      /* with the packet core, in nanoseconds */
    double network_share; /* of that time */
    double efficiency;    /* on the hybrid, the network's time is divided by this */
};

/* The parts and power of a core of full bisection bandwidth, and the job's cost, unrounded. */
struct energy_usage {
    double packet_ports;
    double circuit_ports;
    double transceivers;
    double packet_power;
    double circuit_power;
    double transceiver_power;
    double core_power;  /* the sum of the three above */
    double total_power; /* with the servers */
    double seconds;
    double joules;
};

struct energy_result {
    struct energy_usage packet, hybrid;
    double saving;     /* the hybrid's, as a share of the energy; negative if it takes more */
    double break_even; /* the efficiency, up to 1, at which it saves nothing; or infinite */
};

struct energy_result energy_evaluate(const struct energy_model *model);

void model_write_table(struct buf *out, const struct request_model *request,
                       const struct energy_model *energy);

/* Writes a document of the format "ocs-model/1". */
void model_write_json(struct buf *out, const struct request_model *request,
                      const struct energy_model *energy);

/* Plots the break-even message (equation 3) against the speedup, for the model's night and some
 * others. One panel is for its packet rate, and one for ten times that. */
void model_draw_request(struct buf *out, const struct request_model *model);

/* Plots the saving against the network's share of the time, for several efficiencies. */
void model_draw_energy(struct buf *out, const struct energy_model *model);
