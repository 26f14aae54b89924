/* Hosts in named network namespaces, as ip-netns(8) keeps them, each behind a TAP device. Making
 * one takes root. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct netns_wiring {
    const char *name; /* of the namespace */
    const char *device;
    uint8_t mac[6];
    uint32_t ip;
    uint32_t netmask;
    int mtu;
};

/* Makes the namespace, with its loopback and the device up, and without IPv6 on that. Returns the
 * device's other side, which does not block; or -1. A name that is taken is refused. */
int netns_create(const struct netns_wiring *wiring, struct error *error);

/* Takes the name away. The namespace goes with its last process. Safe in a signal handler. */
void netns_remove(const char *name);
