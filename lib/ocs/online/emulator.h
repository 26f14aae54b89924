/* Emulates an optical circuit switch in real time, with real traffic. Each host is a network
 * namespace with a TAP device. Its Ethernet frames are queued until the model in switch_model.h
 * delivers them. */
#pragma once

#include "io/output.h"
#include "net/loop.h"
#include "ocs/online/switch_model.h"

/* Host i has the address 10.77.0.(i + 1). */
enum { EMULATOR_PORTS_MAX = 250 };

struct emulator_options {
    uint32_t ports;
    const char *prefix; /* a namespace is named by this and its port's number */
    uint64_t buffer;    /* the capacity of each queue, in bytes */
    uint32_t mtu;
    struct output *capture; /* or NULL */
};

/* Times are seconds. ocs-formats(5) defines each figure. */
struct emulator_result {
    uint32_t ports;
    double elapsed;
    uint64_t frames, bytes, packet_frames, broadcasts, dropped;
    struct online_times delay, lateness;
};

struct emulator;

/* Creates the hosts, and carries their frames while `loop` runs. Returns NULL on failure. The
 * arguments must outlive the emulator. */
struct emulator *emulator_create(struct loop *loop, const struct online_settings *settings,
                                 const struct emulator_options *options, struct error *error);

/* Removes the names of the hosts' namespaces. It is safe in a signal handler. */
void emulator_remove_names(const struct emulator *emulator);

/* Removes the hosts' names and devices, and frees the emulator. */
void emulator_destroy(struct emulator *emulator);

struct emulator_result emulator_result(const struct emulator *emulator);
