/* Preloaded, this gives a virtual device the habits of a card, as the MOCK_ variables say. What is
 * asked of the card is appended to the file $MOCK_LOG. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <rte_ethdev.h>
#include <rte_flow.h>
#include <stdio.h>
#include <stdlib.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    FILE *log = fopen(getenv("MOCK_LOG"), "ae");
    if (!log)
        abort();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fclose(log);
}

static int setting(const char *name, int fallback)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : fallback;
}

int rte_eth_dev_info_get(uint16_t port_id, struct rte_eth_dev_info *dev_info)
{
    int result = REAL(rte_eth_dev_info_get)(port_id, dev_info);
    if (getenv("MOCK_DRIVER"))
        dev_info->driver_name = getenv("MOCK_DRIVER");
    return result;
}

int rte_eth_promiscuous_enable(uint16_t port_id)
{
    int failure = setting("MOCK_PROMISCUOUS_ERRNO", 0);
    return failure ? -failure : REAL(rte_eth_promiscuous_enable)(port_id);
}

int rte_eth_dev_socket_id(uint16_t port_id)
{
    return setting("MOCK_NODE", SOCKET_ID_ANY);
}

/* The node is noted and then dropped, as this host may have only one. */
struct rte_mempool *rte_pktmbuf_pool_create(const char *name, unsigned n, unsigned cache_size,
                                            uint16_t priv_size, uint16_t data_room_size,
                                            int socket_id)
{
    if (socket_id != SOCKET_ID_ANY && setting("MOCK_NODE_IS_FULL", 0))
        return NULL;
    note("pool %d\n", socket_id);
    return REAL(rte_pktmbuf_pool_create)(name, n, cache_size, priv_size, data_room_size,
                                         SOCKET_ID_ANY);
}

int rte_eth_rx_queue_setup(uint16_t port_id, uint16_t rx_queue_id, uint16_t nb_rx_desc,
                           unsigned socket_id, const struct rte_eth_rxconf *rx_conf,
                           struct rte_mempool *mb_pool)
{
    note("queue %d\n", (int)socket_id);
    return REAL(rte_eth_rx_queue_setup)(port_id, rx_queue_id, nb_rx_desc, (unsigned)SOCKET_ID_ANY,
                                        rx_conf, mb_pool);
}

int rte_flow_isolate(uint16_t port_id, int set, struct rte_flow_error *error)
{
    note("isolate %d\n", set);
    return 0;
}

struct rte_flow *rte_flow_create(uint16_t port_id, const struct rte_flow_attr *attr,
                                 const struct rte_flow_item pattern[],
                                 const struct rte_flow_action actions[],
                                 struct rte_flow_error *error)
{
    static char flow;
    error->message = getenv("MOCK_FLOW_ERROR");
    const struct rte_flow_item_ipv4 *ip = pattern[1].spec;
    const struct rte_flow_item_udp *udp = pattern[2].spec;
    note("steer %s:%u\n", inet_ntoa((struct in_addr){ip->hdr.dst_addr}), ntohs(udp->hdr.dst_port));
    return error->message ? NULL : (struct rte_flow *)&flow;
}
