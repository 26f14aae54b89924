/* The state of an open DPDK device, which has one queue each way. device.c opens devices, moves
 * their frames and follows their links, as net/ethdev.h describes. */
#pragma once

#include <rte_ethdev.h>
#include <sys/queue.h>

#include "net/ethdev.h"

/* The frames that can wait to be sent, as to a peer that shares this core and is not running. */
enum { DEVICE_BACKLOG = 4096 };

struct ethdev {
    uint16_t id;
    struct rte_device *hardware;
    struct rte_mempool *pool;
    struct ethdev_state state;
    LIST_ENTRY(ethdev) link;

    char *interface; /* the kernel's name for it, where the driver gives no link state; or NULL */
    bool was_promiscuous;

    bool is_memif;
    bool is_client;       /* of memif */
    bool connected;       /* its last attempt to connect got through */
    uint64_t disconnects; /* the count of all disconnects at that attempt */
    int64_t connect_at;
    int64_t link_check_at;

    struct rte_mbuf *arrived[ETHDEV_BURST];
    uint16_t arrived_count;
    struct rte_mbuf *spare[ETHDEV_BURST];
    uint16_t spare_count;
    struct rte_mbuf *backlog[DEVICE_BACKLOG]; /* a ring */
    uint32_t added;
    uint32_t taken;
};
