/* The interface to DPDK's Ethernet devices (ethdev). The implementation is in net/dpdk, in the
 * module that is loaded on demand. All of a process's devices must be used from one thread. */
#pragma once

#include "base/buf.h"
#include "net/address.h"

enum { ETHDEV_DEVICES_MAX = 16, ETHDEV_BURST = 64 };

struct ethdev;

struct ethdev_state {
    uint64_t mac;
    bool up;
    bool filters;              /* it drops frames that are for another MAC address */
    unsigned kernel_interface; /* the index of the interface that gets the other traffic, or 0 */
    uint64_t received;
    uint64_t sent;
    uint64_t missed; /* dropped for lack of room on the way in */
    uint64_t unsent; /* dropped on the way out */
};

/* What the module exports as `falcon_ethdev_driver`. */
struct ethdev_driver {
    /* Starts DPDK for these devices, unless it runs already. A forked child must not use it. */
    bool (*start)(const char *const *devices, size_t count, struct error *error);

    /* `device` has passed devargs_check(). A client gives the address that it receives UDP on. A
     * bridge gives NULL, and the device is asked for every frame. */
    struct ethdev *(*open)(const char *device, const struct address *client, struct error *error);
    void (*close)(struct ethdev *ethdev);

    /* Tracks the state of links, and reconnects. Call it with each round of polls; most calls do
     * nothing. */
    void (*maintain)(int64_t now);

    /* The frames are valid until the device's next receive. Returns how many there are. */
    size_t (*receive)(struct ethdev *ethdev, struct span frames[ETHDEV_BURST]);

    /* Returns room for a frame of at most PACKET_SIZE_MAX, to be filled before the next call on the
     * device. Returns NULL if the link is down, or the backlog is full. */
    char *(*reserve)(struct ethdev *ethdev, size_t size);

    /* Sends the backlog. What the device cannot take yet stays for the next flush. Returns whether
     * any frame was sent. */
    bool (*flush)(struct ethdev *ethdev);

    struct ethdev_state (*state)(const struct ethdev *ethdev);
};

/* Checks the devices' names, loads the module, and starts it. */
const struct ethdev_driver *ethdev_load(const char *const *devices, size_t count,
                                        struct error *error);
