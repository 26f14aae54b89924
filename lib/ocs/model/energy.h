/* A closed-form model of a job's energy in a data centre with a packet-switched or a hybrid core
 * (section 2.3 of Rodrigues et al.). Powers are watts, rates bits a second. */
#pragma once

#include <stdint.h>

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
