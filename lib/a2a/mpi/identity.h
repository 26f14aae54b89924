/* Finds the host of the plan that a process runs on. Each process describes itself, and the one
 * that has read the plan matches the descriptions. */
#pragma once

#include "fabric/fabric.h"

enum { IDENTITY_NAME_SIZE = 256, IDENTITY_DEVICE_SIZE = 64, IDENTITY_PORTS_MAX = 32 };

struct identity_port {
    uint64_t guid;
    uint32_t lid;
};

/* It is sent as bytes. */
struct identity {
    char name[IDENTITY_NAME_SIZE];     /* the computer's, or an adapter's whole name */
    char device[IDENTITY_DEVICE_SIZE]; /* the one device that MPI may use, if that is known */
    uint32_t port_count;
    struct identity_port ports[IDENTITY_PORTS_MAX]; /* the active ones that MPI may use */
};

/* Where a process runs. Processes with the same `computer` need no fabric to reach each other. */
struct identity_place {
    uint32_t host; /* a rank of the fabric */
    uint32_t computer;
};

/* Describes this process, whose processor has that name. */
void identity_describe(struct identity *identity, const char *processor);

/* Fills a place for each identity. Fails if one has no host in the plan, could have several, or
 * shows that the plan is stale. */
bool identity_match(const struct identity *identities, uint32_t count, const struct fabric *fabric,
                    struct identity_place *places, struct error *error);
