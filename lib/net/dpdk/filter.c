#include "net/dpdk/filter.h"

#include <rte_flow.h>

#include "base/bytes.h"
#include "net/devargs.h"

static bool driver_has(const struct ethdev *ethdev, const char *text)
{
    struct rte_eth_dev_info info;
    return rte_eth_dev_info_get(ethdev->id, &info) == 0 && strstr(info.driver_name, text);
}

/* A virtual device that has no promiscuous mode has no filter either. */
void filter_pass_all(struct ethdev *ethdev, const char *device)
{
    int result = rte_eth_promiscuous_enable(ethdev->id);
    bool is_virtual = !devargs_is_pci(device) || driver_has(ethdev, "virtio");
    ethdev->state.filters = result < 0 && !(result == -ENOTSUP && is_virtual);
}

static bool refuse(const struct rte_flow_error *cause, struct error *error)
{
    return error_system(
        error,
        "its driver cannot leave the kernel its traffic, which includes the streams "
        "between executors and submitters (%s); use net_af_packet",
        cause->message ? cause->message : "no reason given");
}

bool filter_isolate(struct ethdev *ethdev, struct error *error)
{
    struct rte_eth_dev_info info;
    struct rte_flow_error cause = {0};
    if (!driver_has(ethdev, "mlx") || rte_eth_dev_info_get(ethdev->id, &info) < 0 || !info.if_index)
        return true;
    ethdev->state.kernel_interface = info.if_index;
    return rte_flow_isolate(ethdev->id, 1, &cause) == 0 || refuse(&cause, error);
}

/* mlx4 matches on IP only after a MAC address. Stopping the port removes the rule. */
bool filter_steer(struct ethdev *ethdev, struct address client, struct error *error)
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
           refuse(&cause, error);
}
