/* DPDK's Ethernet devices. DPDK and its drivers are in a module, which is loaded only when a device
 * is asked for. All of a process's devices must be used from one thread. */
#pragma once

#include "base/buf.h"
#include "net/address.h"

enum { ETHDEV_DEVICES_MAX = 16, ETHDEV_BURST = 64 };

struct ethdev;

struct ethdev_state {
    uint64_t mac;
    bool up;
    bool filters;              /* it would not pass on frames that are for another MAC address */
    unsigned kernel_interface; /* the index of one that gets all but the client's datagrams; or 0 */
    uint64_t received;
    uint64_t sent;
    uint64_t missed; /* for want of room on the way in */
    uint64_t unsent; /* and on the way out */
};

/* What the module exports as `falcon_ethdev_driver`. */
struct ethdev_driver {
    /* Starts DPDK with what these devices need, unless it runs. Do not fork and use it. */
    bool (*start)(const char *const *devices, size_t count, struct error *error);

    /* `device` has passed devargs_check(). A client gives the address that it receives UDP on. A
     * bridge gives NULL, and the device is asked for every frame. */
    struct ethdev *(*open)(const char *device, const struct address *client, struct error *error);
    void (*close)(struct ethdev *ethdev);

    /* Follows links as they go and come. Call it with each round of polls; it is mostly free. */
    void (*maintain)(int64_t now);

    /* The frames are valid until the device's next receive. Returns how many there are. */
    size_t (*receive)(struct ethdev *ethdev, struct span frames[ETHDEV_BURST]);

    /* Room to write a frame of at most PACKET_SIZE_MAX, before the next call on the device. NULL if
     * the link is down, or too much waits already. */
    char *(*reserve)(struct ethdev *ethdev, size_t size);

    /* Sends what waits. What the device cannot take yet stays for the next flush. Returns whether
     * anything left. */
    bool (*flush)(struct ethdev *ethdev);

    struct ethdev_state (*state)(const struct ethdev *ethdev);
};

/* Checks the devices' names, loads the module, and starts it. */
const struct ethdev_driver *ethdev_load(const char *const *devices, size_t count,
                                        struct error *error);
