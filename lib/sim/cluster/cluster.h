/* The simulator's cluster (racks, nodes, their power and their heat), and the reader of its
 * description in JSON. See trace-formats(5). */
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "sim/cluster/resources.h"

#define CLUSTER_FORMAT "trace-cluster/1"
#define CLUSTER_RACK_BANDWIDTH 1e9
#define CLUSTER_REMOTE_BANDWIDTH 250e6

/* A node's sizes are multiplied by this, so that rounded shares that add up to 1 still fit. */
#define CLUSTER_SLACK (1 + 1e-9)

/* The keys of a description that are about power and heat. */
enum cluster_key {
    CLUSTER_IDLE_W = 1,
    CLUSTER_BUSY_W = 2,
    CLUSTER_SLEEP_W = 4,
    CLUSTER_OUTLET = 8,
    CLUSTER_SUPPLY = 16,
    CLUSTER_REDLINE = 32,
    CLUSTER_RECIRCULATION = 64,
};

struct cluster_node {
    uint32_t slots;
    uint32_t gpus;
    struct resources size; /* its memory is 0 for no limit */
    double idle_w;
    double busy_w;
    double sleep_w;
    int64_t wake;
    double outlet;  /* the degrees by which a watt warms the air that passes through */
    double slot_w;  /* the watts that a busy slot adds, from cluster_complete() */
    unsigned given; /* the cluster_keys that the description has for this node */
};

struct cluster {
    uint32_t count;
    uint32_t rack_count;
    struct cluster_node usual;
    struct cluster_node *nodes; /* or NULL, if all are the usual one */
    char **names;               /* or NULL, for n0, n1 and so on */
    uint32_t *rack_of;

    double rack_bandwidth;
    double remote_bandwidth;

    double supply;         /* degrees Celsius of the cold air */
    double redline;        /* the temperature that no inlet may exceed */
    double *recirculation; /* degrees at each inlet for a watt of each node, by rows; or NULL */
    unsigned given;        /* the cluster_keys that the description has for the whole room */

    /* cluster_complete() derives these from the above. */
    uint64_t slots;
    struct cluster_node most; /* the largest slots, GPUs, cpus and memory of any node */

    /* cluster_install() derives these from the nodes that are present so far. */
    uint32_t installed;
    uint32_t *rack_sizes;
    float *heights; /* of each node in its rack, from 0 to 1 */
};

/* Returns the rack of a node in a cluster that has no description. The `first` nodes fill the racks
 * in order, the last racks taking any extra ones. Later nodes are dealt round robin. */
uint32_t cluster_usual_rack(uint32_t node, uint32_t first, uint32_t racks);

/* Creates a cluster of `count` equal nodes, in racks as above. */
struct cluster *cluster_create(uint32_t count, uint32_t first, uint32_t slots, uint32_t racks);
void cluster_destroy(struct cluster *cluster);

/* Gives each node of such a cluster its memory, which is 0 for no limit, and its GPUs. */
void cluster_equip(struct cluster *cluster, double memory, uint32_t gpus);

/* For a reader: the first gives the defaults and no nodes. Call the second after adding them. */
struct cluster *cluster_create_empty(uint32_t slots);
void cluster_complete(struct cluster *cluster);

/* Puts the first `count` nodes in their racks. The heat model ignores any others. */
void cluster_install(struct cluster *cluster, uint32_t count);

static inline const struct cluster_node *cluster_node(const struct cluster *cluster, uint32_t node)
{
    return cluster->nodes ? &cluster->nodes[node] : &cluster->usual;
}

/* Returns what an empty node has room for: in slots, or with `packs` in cpus. */
static inline struct resources cluster_room(const struct cluster_node *node, bool packs)
{
    return (struct resources){.cpus = packs ? node->size.cpus * CLUSTER_SLACK : node->slots,
                              .memory = node->size.memory * CLUSTER_SLACK};
}

/* Returns the power of a node that is awake. */
static inline double cluster_watts(const struct cluster_node *node, uint32_t busy_slots)
{
    return node->idle_w + node->slot_w * busy_slots;
}

enum { CLUSTER_NAME_MAX = 127 };

struct cluster_name {
    char text[CLUSTER_NAME_MAX + 1];
};

struct cluster_name cluster_name(const struct cluster *cluster, uint32_t node);

/* Returns a task's `memory` in bytes. A value of at most 1 is a share of the largest node's. */
static inline double cluster_memory(const struct cluster *cluster, double memory)
{
    return memory > 1 ? memory : memory * cluster->most.size.memory;
}

/* These read the description of a cluster, and return NULL on failure. */
struct cluster *cluster_from_json(json_t *description, struct error *error);
struct cluster *cluster_read(const char *path, struct error *error);
