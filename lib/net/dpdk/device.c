/* Implements net/ethdev.h: opens DPDK devices with one queue each way, moves their frames, and
 * follows their links. */

#include <poll.h>
#include <rte_dev.h>
#include <rte_ethdev.h>
#include <rte_flow.h>
#include <rte_pci.h>
#include <sys/queue.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/mem.h"
#include "net/devargs.h"
#include "net/dpdk/cloexec.h"
#include "net/dpdk/dpdk_log.h"
#include "net/dpdk/eal.h"
#include "net/dpdk/interrupt_lock.h"
#include "net/dpdk/preflight.h"
#include "net/dpdk_module.h"
#include "net/ethdev.h"
#include "net/interface.h"

/* The pool covers the backlog, or the larger rings that AF_XDP makes for itself. */
enum { RING_SIZE = 1024, POOL_SIZE = 8191, POOL_CACHE = 256 };

/* A memif handshake takes six runs of the interrupt thread at each end. */
#define YIELD_PERIOD (20 * MILLISECOND)
#define HANDSHAKE_YIELD_PERIOD (2 * MILLISECOND)
#define CONNECT_PERIOD (100 * MILLISECOND)
#define LINK_CHECK_PERIOD (250 * MILLISECOND) /* asking a card about its link is slow */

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

static LIST_HEAD(ethdev_list, ethdev) devices;
static int64_t maintain_at;
static bool serves_memif;

/* A frame that fills several buffers is too long to be served, and its first buffer shows that. */
static size_t burst_receive(struct ethdev *ethdev, struct span frames[ETHDEV_BURST])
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

static bool burst_flush(struct ethdev *ethdev)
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

static char *burst_reserve(struct ethdev *ethdev, size_t size)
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

static void burst_discard(struct ethdev *ethdev)
{
    ethdev->state.unsent += ethdev->added - ethdev->taken;
    while (ethdev->taken != ethdev->added)
        rte_pktmbuf_free(ethdev->backlog[ethdev->taken++ % DEVICE_BACKLOG]);
}

static bool driver_has(const struct ethdev *ethdev, const char *text)
{
    struct rte_eth_dev_info info;
    return rte_eth_dev_info_get(ethdev->id, &info) == 0 && strstr(info.driver_name, text);
}

/* Asks for every frame, and records a refusal in the state. A virtual device that has no
 * promiscuous mode has no filter either. */
static void filter_pass_all(struct ethdev *ethdev, const char *device)
{
    int result = rte_eth_promiscuous_enable(ethdev->id);
    bool is_virtual = !devargs_is_pci(device) || driver_has(ethdev, "virtio");
    ethdev->state.filters = result < 0 && !(result == -ENOTSUP && is_virtual);
}

static bool refuse_flow(const struct rte_flow_error *cause, struct error *error)
{
    return error_system(
        error,
        "its driver cannot leave the kernel its traffic, which includes the streams "
        "between executors and submitters (%s); use net_af_packet",
        cause->message ? cause->message : "no reason given");
}

/* The kernel shares an mlx4 or mlx5 card, but by default DPDK takes all unicast from it. A client
 * needs the kernel's TCP, so it isolates the port before configuring it, and steers only its own
 * datagrams there once it has started. For other devices these two do nothing. */
static bool filter_isolate(struct ethdev *ethdev, struct error *error)
{
    struct rte_eth_dev_info info;
    struct rte_flow_error cause = {0};
    if (!driver_has(ethdev, "mlx") || rte_eth_dev_info_get(ethdev->id, &info) < 0 || !info.if_index)
        return true;
    ethdev->state.kernel_interface = info.if_index;
    return rte_flow_isolate(ethdev->id, 1, &cause) == 0 || refuse_flow(&cause, error);
}

/* mlx4 matches on IP only after a MAC address. Stopping the port removes the rule. */
static bool filter_steer(struct ethdev *ethdev, struct address client, struct error *error)
{
    if (!ethdev->state.kernel_interface)
        return true;
    struct rte_flow_item_eth ethernet = {0};
    struct rte_flow_item_eth ethernet_mask = {0};
    bytes_put(ethernet.hdr.dst_addr.addr_bytes, RTE_ETHER_ADDR_LEN, ethdev->state.mac);
    memset(ethernet_mask.hdr.dst_addr.addr_bytes, 0xff, RTE_ETHER_ADDR_LEN);
    const struct rte_flow_item_ipv4 ip = {.hdr.dst_addr = rte_cpu_to_be_32(client.ip)};
    const struct rte_flow_item_ipv4 ip_mask = {.hdr.dst_addr = UINT32_MAX};
    const struct rte_flow_item_udp udp = {.hdr.dst_port = rte_cpu_to_be_16(client.port)};
    const struct rte_flow_item_udp udp_mask = {.hdr.dst_port = UINT16_MAX};
    const struct rte_flow_item pattern[] = {
        {.type = RTE_FLOW_ITEM_TYPE_ETH, .spec = &ethernet, .mask = &ethernet_mask},
        {.type = RTE_FLOW_ITEM_TYPE_IPV4, .spec = &ip, .mask = &ip_mask},
        {.type = RTE_FLOW_ITEM_TYPE_UDP, .spec = &udp, .mask = &udp_mask},
        {.type = RTE_FLOW_ITEM_TYPE_END},
    };
    const struct rte_flow_action_queue queue = {.index = 0};
    const struct rte_flow_action actions[] = {
        {.type = RTE_FLOW_ACTION_TYPE_QUEUE, .conf = &queue},
        {.type = RTE_FLOW_ACTION_TYPE_END},
    };
    const struct rte_flow_attr attributes = {.ingress = 1};
    struct rte_flow_error cause = {0};
    return rte_flow_create(ethdev->id, &attributes, pattern, actions, &cause) ||
           refuse_flow(&cause, error);
}

/* A memif client lays out the rings. DPDK's own layout, 1,024 buffers of 2 KiB, falls on few cache
 * sets and is much slower. */
static char *with_defaults(const struct ethdev *ethdev, const char *device)
{
    return mem_printf("%s%s%s", device,
                      ethdev->is_client && !strstr(device, ",bsize=") ? ",bsize=1600" : "",
                      ethdev->is_client && !strstr(device, ",rsize=") ? ",rsize=8" : "");
}

static bool is_open(const struct rte_device *hardware)
{
    const struct ethdev *ethdev = NULL;
    LIST_FOREACH (ethdev, &devices, link)
        if (ethdev->hardware == hardware)
            return true;
    return false;
}

static bool is_named(const struct rte_device *hardware, const char *device)
{
    struct span span = devargs_name(device);
    AUTO_FREE char *name = mem_strndup(span.data, span.size);
    struct rte_pci_addr addresses[2];
    return strcmp(name, rte_dev_name(hardware)) == 0 ||
           (rte_pci_addr_parse(name, &addresses[0]) == 0 &&
            rte_pci_addr_parse(rte_dev_name(hardware), &addresses[1]) == 0 &&
            rte_pci_addr_cmp(&addresses[0], &addresses[1]) == 0);
}

/* Takes a port that is new, or has the device's name. A card with several gives its first. */
static bool find_port(struct ethdev *ethdev, const char *device, const bool *known)
{
    for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++) {
        struct rte_eth_dev_info info;
        if (rte_eth_dev_is_valid_port(id) && rte_eth_dev_info_get(id, &info) == 0 &&
            (!known[id] || is_named(info.device, device)) && !is_open(info.device)) {
            ethdev->id = id;
            ethdev->hardware = info.device;
            return true;
        }
    }
    return false;
}

/* DPDK has probed the cards that it was started with. */
static bool probe(struct ethdev *ethdev, const char *device, struct error *error)
{
    bool known[RTE_MAX_ETHPORTS];
    for (uint16_t id = 0; id < RTE_MAX_ETHPORTS; id++)
        known[id] = rte_eth_dev_is_valid_port(id);
    AUTO_FREE char *arguments = with_defaults(ethdev, device);
    if (find_port(ethdev, device, known) ||
        (rte_dev_probe(arguments) == 0 && find_port(ethdev, device, known)))
        return true;
    const char *reason = "DPDK has no such driver, or it refuses the arguments";
    if (devargs_is_pci(device) && !rte_eal_using_phys_addrs())
        reason =
            "no network driver of DPDK takes it; on uio, or on vfio-pci without an IOMMU, it needs "
            "physical addresses, which take root and huge pages; see 'dpdk-devbind.py --status'";
    else if (devargs_is_pci(device))
        reason = "no network driver of DPDK takes it; see 'dpdk-devbind.py --status'";
    else if (ethdev->is_memif)
        reason = "its socket is in use or cannot be made, or an argument is wrong";
    return error_system(error, "%s; " DPDK_LOG_ADVICE, reason);
}

static bool make_pool(struct ethdev *ethdev, int node)
{
    static unsigned pools;
    char name[RTE_MEMPOOL_NAMESIZE];
    snprintf(name, sizeof name, "falcon%u", pools++);
    ethdev->pool =
        rte_pktmbuf_pool_create(name, POOL_SIZE, POOL_CACHE, 0, RTE_MBUF_DEFAULT_BUF_SIZE, node);
    return ethdev->pool != NULL;
}

/* Buffers and rings go on the card's NUMA node, unless that has no memory for them. */
static bool configure(struct ethdev *ethdev, struct error *error)
{
    int node = rte_eth_dev_socket_id(ethdev->id);
    if (!make_pool(ethdev, node)) {
        node = SOCKET_ID_ANY;
        if (!make_pool(ethdev, node))
            return error_system(error, "DPDK has no memory for its buffers");
    }
    uint16_t id = ethdev->id;
    uint16_t in = RING_SIZE;
    uint16_t out = RING_SIZE;
    struct rte_ether_addr mac;
    if (rte_eth_dev_configure(id, 1, 1, &(struct rte_eth_conf){0}) < 0 ||
        rte_eth_dev_adjust_nb_rx_tx_desc(id, &in, &out) < 0 ||
        rte_eth_rx_queue_setup(id, 0, in, (unsigned)node, NULL, ethdev->pool) < 0 ||
        rte_eth_tx_queue_setup(id, 0, out, (unsigned)node, NULL) < 0 ||
        rte_eth_macaddr_get(id, &mac) < 0)
        return error_system(error, "its driver cannot set up its queues; " DPDK_LOG_ADVICE);
    ethdev->state.mac = bytes_get(mac.addr_bytes, sizeof mac.addr_bytes);
    return true;
}

static bool start(struct ethdev *ethdev)
{
    ethdev->disconnects = dpdk_log_disconnects();
    ethdev->connect_at = clock_now() + CONNECT_PERIOD;
    ethdev->connected = rte_eth_dev_start(ethdev->id) == 0;
    return ethdev->connected;
}

static bool set_up(struct ethdev *ethdev, const char *device, const struct address *client,
                   struct error *error)
{
    if (!probe(ethdev, device, error) || (client && !filter_isolate(ethdev, error)) ||
        !configure(ethdev, error) || (ethdev->is_memif && !interrupt_lock_init(error)))
        return false;
    if (ethdev->is_client)
        rte_log_set_level_pattern("pmd.net.memif", RTE_LOG_DEBUG); /* for dpdk_log_disconnects() */
    if (start(ethdev))
        return !client || filter_steer(ethdev, *client, error);
    if (ethdev->is_client)
        return error_system(error, "nothing listens on its socket; one end needs role=server, and "
                                   "must start first");
    return error_system(error, "its driver cannot start it; " DPDK_LOG_ADVICE);
}

static void destroy(struct ethdev *ethdev)
{
    dpdk_log_begin();
    if (ethdev->hardware) {
        rte_eth_dev_stop(ethdev->id);
        rte_eth_dev_close(ethdev->id);
        rte_dev_remove(ethdev->hardware);
    }
    rte_mempool_free(ethdev->pool);
    dpdk_log_end();
    if (ethdev->interface)
        interface_set_flag(ethdev->interface, IFF_PROMISC, ethdev->was_promiscuous);
    free(ethdev->interface);
    free(ethdev);
}

static struct ethdev *device_open(const char *device, const struct address *client,
                                  struct error *error)
{
    struct ethdev *ethdev = mem_new(struct ethdev);
    ethdev->is_memif = devargs_has_driver(device, "net_memif");
    ethdev->is_client = preflight_is_memif_client(device);
    if (devargs_has_driver(device, "net_af_")) {
        ethdev->interface = devargs_value(device, "iface", "");
        ethdev->was_promiscuous = interface_has_flag(ethdev->interface, IFF_PROMISC);
    }
    dpdk_log_begin();
    bool ready = set_up(ethdev, device, client, error);
    if (ready && (!client || ethdev->was_promiscuous))
        filter_pass_all(ethdev, device);
    dpdk_log_end();
    if (!ready) {
        preflight_error_at(device, error);
        destroy(ethdev);
        return NULL;
    }
    LIST_INSERT_HEAD(&devices, ethdev, link);
    serves_memif |= ethdev->is_memif && !ethdev->is_client;
    maintain_at = 0;
    return ethdev;
}

/* A client must not give up a connection before it is answered: a server of DPDK 22.11 aborts if it
 * accepts one whose client has gone. */
static bool awaits_answer(const struct ethdev *ethdev)
{
    return ethdev->is_client && ethdev->connected && !ethdev->state.up &&
           ethdev->disconnects == dpdk_log_disconnects();
}

static void device_close(struct ethdev *ethdev)
{
    for (int64_t deadline = clock_now() + CONNECT_PERIOD;
         awaits_answer(ethdev) && clock_now() < deadline; poll(NULL, 0, 1))
        interrupt_lock_yield();
    LIST_REMOVE(ethdev, link);
    destroy(ethdev);
}

static void reconnect(struct ethdev *ethdev, int64_t now)
{
    if (now < ethdev->connect_at || awaits_answer(ethdev))
        return;
    cloexec_snapshot();
    rte_eth_dev_stop(ethdev->id);
    start(ethdev);
    cloexec_mark_new();
}

static void check_link(struct ethdev *ethdev, int64_t now)
{
    struct rte_eth_link link;
    bool up =
        ethdev->interface ? interface_has_flag(ethdev->interface, IFF_RUNNING)
                          : rte_eth_link_get_nowait(ethdev->id, &link) < 0 || link.link_status;
    if (up && !ethdev->state.up && ethdev->is_client)
        cloexec_mark_new(); /* those of the handshake */
    ethdev->state.up = up;
    ethdev->link_check_at = ethdev->is_memif ? 0 : now + LINK_CHECK_PERIOD;
    if (!up)
        burst_discard(ethdev);
    if (!up && ethdev->is_client)
        reconnect(ethdev, now);
}

static void maintain(int64_t now)
{
    if (now < maintain_at)
        return;
    if (serves_memif && maintain_at && now > maintain_at + CONNECT_PERIOD)
        interrupt_lock_reject_callers();
    maintain_at = now + YIELD_PERIOD;
    interrupt_lock_yield();
    struct ethdev *ethdev = NULL;
    LIST_FOREACH (ethdev, &devices, link) {
        if (now >= ethdev->link_check_at)
            check_link(ethdev, now);
        if (ethdev->is_memif && !ethdev->state.up)
            maintain_at = now + HANDSHAKE_YIELD_PERIOD;
    }
}

static struct ethdev_state device_state(const struct ethdev *ethdev)
{
    struct ethdev_state state = ethdev->state;
    struct rte_eth_stats stats;
    if (!ethdev->is_memif && rte_eth_stats_get(ethdev->id, &stats) == 0) /* its sender waits */
        state.missed = stats.imissed + stats.rx_nombuf;
    return state;
}

DPDK_MODULE_EXPORT const struct ethdev_driver falcon_ethdev_driver = {
    .start = eal_start,
    .open = device_open,
    .close = device_close,
    .maintain = maintain,
    .receive = burst_receive,
    .reserve = burst_reserve,
    .flush = burst_flush,
    .state = device_state,
};
