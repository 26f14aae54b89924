/* The energy that a job takes in a data centre whose core is packet switches, or a hybrid of those
 * and circuits: section 2.3 of Rodrigues et al. Powers are watts, and rates bits a second. */
#pragma once

#include <stdint.h>

struct energy_model {
    uint32_t servers;
    double server_power;
    double server_rate;
    double packet_rate;       /* of a port in the core */
    double packet_port_power; /* without its transceiver */
    double transceiver_power; /* at each end of a link, but for an end at a circuit switch */
    double circuit_share;     /* of the hybrid core's bandwidth */
    uint32_t wavelengths;     /* the links that one circuit port carries */
    double circuit_port_power;
    int64_t runtime;      /* with the packet core, in nanoseconds */
    double network_share; /* of that time */
    double efficiency;    /* of the hybrid: it takes the network's time over this */
};

/* A core of full bisection bandwidth, and the job on it. Counts are not rounded. */
struct energy_usage {
    double packet_ports;
    double circuit_ports;
    double transceivers;
    double packet_power;
    double circuit_power;
    double transceiver_power;
    double core_power;  /* those three */
    double total_power; /* with the servers */
    double seconds;
    double joules;
};

struct energy_usage energy_of_packet_core(const struct energy_model *model);
struct energy_usage energy_of_hybrid_core(const struct energy_model *model);

/* The share of the energy that the hybrid saves; below 0 if it takes more. */
double energy_saving(const struct energy_model *model);

/* The efficiency at which it saves nothing. Not finite if there is none up to 1. */
double energy_break_even(const struct energy_model *model);
