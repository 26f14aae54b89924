#include "net/dpdk/device.h"

/* A frame in several buffers is longer than any that is served, and so is its first part. */
size_t burst_receive(struct ethdev *ethdev, struct span frames[ETHDEV_BURST])
{
    if (ethdev->arrived_count)
        rte_pktmbuf_free_bulk(ethdev->arrived, ethdev->arrived_count);
    bool stopped = ethdev->is_client && !ethdev->connected;
    uint16_t count = stopped ? 0 : rte_eth_rx_burst(ethdev->id, 0, ethdev->arrived, ETHDEV_BURST);
    for (uint16_t i = 0; i < count; i++) {
        const struct rte_mbuf *buffer = ethdev->arrived[i];
        frames[i] = (struct span){rte_pktmbuf_mtod(buffer, const char *), buffer->data_len};
        rte_prefetch0(frames[i].data);
    }
    ethdev->arrived_count = count;
    ethdev->state.received += count;
    return count;
}

bool burst_flush(struct ethdev *ethdev)
{
    uint32_t before = ethdev->taken;
    while (ethdev->taken != ethdev->added) {
        uint32_t at = ethdev->taken % DEVICE_BACKLOG;
        uint32_t run = RTE_MIN(ethdev->added - ethdev->taken, DEVICE_BACKLOG - at);
        uint16_t offered = run < ETHDEV_BURST ? (uint16_t)run : ETHDEV_BURST;
        uint16_t sent = rte_eth_tx_burst(ethdev->id, 0, ethdev->backlog + at, offered);
        ethdev->taken += sent;
        ethdev->state.sent += sent;
        if (sent < offered)
            break;
    }
    return ethdev->taken != before;
}

/* Each burst leaves as it fills, while its buffers are still in the cache. */
static bool refill_spares(struct ethdev *ethdev)
{
    burst_flush(ethdev);
    if (ethdev->added - ethdev->taken > DEVICE_BACKLOG - ETHDEV_BURST ||
        rte_pktmbuf_alloc_bulk(ethdev->pool, ethdev->spare, ETHDEV_BURST) < 0)
        return false;
    ethdev->spare_count = ETHDEV_BURST;
    return true;
}

char *burst_reserve(struct ethdev *ethdev, size_t size)
{
    if (!ethdev->state.up)
        return NULL;
    if (!ethdev->spare_count && !refill_spares(ethdev)) {
        ethdev->state.unsent++;
        return NULL;
    }
    struct rte_mbuf *buffer = ethdev->spare[--ethdev->spare_count];
    buffer->data_len = (uint16_t)size;
    buffer->pkt_len = (uint32_t)size;
    ethdev->backlog[ethdev->added++ % DEVICE_BACKLOG] = buffer;
    return rte_pktmbuf_mtod(buffer, char *);
}

void burst_discard(struct ethdev *ethdev)
{
    ethdev->state.unsent += ethdev->added - ethdev->taken;
    while (ethdev->taken != ethdev->added)
        rte_pktmbuf_free(ethdev->backlog[ethdev->taken++ % DEVICE_BACKLOG]);
}
