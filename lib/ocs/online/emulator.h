/* The switch in real time: hosts in network namespaces, whose frames wait for their circuits. */
#pragma once

#include "io/output.h"
#include "net/loop.h"
#include "ocs/online/result.h"
#include "ocs/online/settings.h"

/* Host i has the address 10.77.0.(i + 1). */
enum { EMULATOR_PORTS_MAX = 250 };

struct emulator_options {
    uint32_t ports;
    const char *prefix; /* of the namespaces' names, which end in their port's number */
    uint64_t buffer;    /* bytes of each queue */
    uint32_t mtu;
    struct output *capture; /* or NULL */
};

struct emulator;

/* Makes the hosts. It carries their frames while `loop` runs. The arguments are borrowed. */
struct emulator *emulator_create(struct loop *loop, const struct online_settings *settings,
                                 const struct emulator_options *options, struct error *error);

/* Takes the hosts' names away. Safe in a signal handler. */
void emulator_remove_names(const struct emulator *emulator);

/* And their devices too. */
void emulator_destroy(struct emulator *emulator);

struct emulator_result emulator_result(const struct emulator *emulator);
