/* Makes emulated hosts: named network namespaces, as ip-netns(8) keeps them, each with one TAP
 * device. This needs root. */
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

/* Makes the namespace, with its loopback and its device up, and no IPv6 on the device. Returns the
 * TAP device's non-blocking descriptor, or -1. Refuses a name that is in use. */
int netns_create(const struct netns_wiring *wiring, struct error *error);

/* Removes the name; the namespace ends with its last process. Safe in a signal handler. */
void netns_remove(const char *name);
