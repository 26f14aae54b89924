/* The code that the `centralized` and `delegated` schedulers share, after the ExDe framework. A
 * placer owns some nodes, and sends each task to the queue of one. It chooses the node to which it
 * last sent the data object that the task reads, even if that node's cache has since evicted it,
 * or else the least loaded node. If there are several placers, nodes are periodically moved to the
 * one with the most work for each node. */
#pragma once

#include "sim/lru.h"
#include "sim/placement/queues.h"

struct placer {
    struct tournament lightest; /* its nodes by load; other placers' nodes come last */
    struct tournament busiest;  /* by the length of their queues, only with --steal */
    uint32_t node_count;
    double demand; /* the run time of the tasks that it has placed in this period */
};

struct placers {
    struct queues queues;
    struct migration_options options;
    struct placer *each;
    uint32_t count;
    uint32_t *owners;      /* by node */
    struct lru *directory; /* for each node, the objects that were last sent there */
    uint32_t *gang_slots;  /* by node: how many the gang that is being placed has there */
    uint32_t *turns; /* by node: when it last got a new object; equally loaded nodes take turns */
    uint32_t turn;
    uint32_t nodes_assigned;
    int64_t period_end;
    uint64_t *migrations;
    uint64_t *handovers;
};

/* The scheduler's options must include steal_options and migration_options. */
void *placers_create(struct sim *sim, uint32_t count);
void placers_destroy(struct sim *sim);
void placers_offer(struct sim *sim, struct task *task);
void placers_grow(struct sim *sim);
