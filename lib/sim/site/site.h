/* A cluster as it is built: racks, nodes, their power and their heat. See trace-cluster(5). */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

#define SITE_FORMAT "trace-cluster/1"
#define SITE_RACK_BANDWIDTH 1e9
#define SITE_REMOTE_BANDWIDTH 250e6

/* Shares of a node must add up to it, though they were rounded. Its sizes count times this. */
#define SITE_SLACK (1 + 1e-9)

struct site_node {
    uint32_t slots;
    double cpus;
    double memory; /* bytes, or 0 for no limit */
    double idle_w;
    double busy_w;
    double sleep_w;
    int64_t wake;
    double outlet; /* degrees by which a watt warms the air that passes */
    double slot_w; /* what a busy slot adds; site_complete() finds it */
};

struct site {
    uint32_t count;
    uint32_t rack_count;
    struct site_node usual;
    struct site_node *nodes; /* or NULL, if all are the usual one */
    char **names;            /* or NULL, for n0, n1 and so on */
    uint32_t *rack_of;

    double rack_bandwidth;
    double remote_bandwidth;

    double supply;         /* degrees Celsius of the cold air */
    double redline;        /* that no inlet may pass */
    double *recirculation; /* degrees at each inlet for a watt of each node, by rows; or NULL */

    /* These follow from the above, by site_complete(). */
    uint64_t slots;
    struct site_node most; /* the largest slots, cpus and memory of any node */

    /* And these from the nodes that stand there so far, by site_install(). */
    uint32_t installed;
    uint32_t *rack_sizes;
    float *heights; /* of each node in its rack, from 0 to 1 */
};

/* Racks hold runs of the `first` nodes, the last racks the longer ones. Later nodes are dealt out.
 */
uint32_t site_usual_rack(uint32_t node, uint32_t first, uint32_t racks);

/* Of `count` equal nodes, in racks as above. */
struct site *site_create(uint32_t count, uint32_t first, uint32_t slots, uint32_t racks);
void site_destroy(struct site *site);

/* For a reader: a site with the usual values and no nodes, and what to call once it has them. */
struct site *site_create_empty(uint32_t slots);
void site_complete(struct site *site);

/* The first `count` nodes stand in their racks. Any others have no part in the heat. */
void site_install(struct site *site, uint32_t count);

struct site *site_from_json(json_t *description, struct error *error);

/* Reads each path once. The site lasts as long as the program. */
const struct site *site_load(const char *path, struct error *error);

static inline const struct site_node *site_node(const struct site *site, uint32_t node)
{
    return site->nodes ? &site->nodes[node] : &site->usual;
}

/* Of a node that is awake. */
static inline double site_watts(const struct site_node *node, uint32_t busy_slots)
{
    return node->idle_w + node->slot_w * busy_slots;
}

enum { SITE_NAME_MAX = 127 };

struct site_name {
    char text[SITE_NAME_MAX + 1];
};

struct site_name site_name(const struct site *site, uint32_t node);

/* A task's `memory` in bytes. One of at most 1 is a share of the largest node's. */
static inline double site_memory(const struct site *site, double memory)
{
    return memory > 1 ? memory : memory * site->most.memory;
}
