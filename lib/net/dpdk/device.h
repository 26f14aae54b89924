/* A device with one queue each way: its life in device.c, and its frames in burst.c. */
#pragma once

#include <rte_ethdev.h>
#include <sys/queue.h>

#include "net/ethdev.h"

/* Frames wait for a peer that shares a core, and is not running just now. */
enum { DEVICE_BACKLOG = 4096 };

struct ethdev {
    uint16_t id;
    struct rte_device *hardware;
    struct rte_mempool *pool;
    struct ethdev_state state;
    LIST_ENTRY(ethdev) link;

    char *interface; /* the kernel's, whose state the driver does not follow; or NULL */
    bool was_promiscuous;

    bool is_memif;
    bool is_client;       /* it is a memif client */
    bool connected;       /* and its last call got through */
    uint64_t disconnects; /* as that call was made */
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
