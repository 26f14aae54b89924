/* Turns the packets of a capture, or the records of a flow export, into flows between ports. It
 * leaves out what is not unicast or not in the map, and accounts for all of it in a warning. Start
 * from {.builder = ..., .noun = ...}. */
#pragma once

#include "ocs/read/builder.h"

/* The date of a transfer that has none. It starts with the first one that has. */
#define IP_TRAFFIC_UNDATED INT64_C(-1)

/* A packet, or one direction of a flow record. */
struct ip_transfer {
    int64_t date; /* nanoseconds since 1970 */
    uint64_t bytes;
    struct subnet src, dst;
    bool is_to_group; /* the link says so, whatever the address */
};

enum ip_class {
    IP_CLASS_USED,
    IP_CLASS_COPY,
    IP_CLASS_TUNNELLED,
    IP_CLASS_MULTICAST,
    IP_CLASS_NOT_IP,
    IP_CLASS_TRUNCATED,
    IP_CLASS_UNADDRESSED,
    IP_CLASS_UNMAPPED,
    IP_CLASS_COUNT,
};

struct ip_traffic {
    struct builder *builder;
    const char *noun; /* what messages call a transfer */
    bool merges;      /* the transfers of a pair that start together make one flow */
    int64_t interval; /* starts are rounded down to it, unless it is 0 */

    struct ip_amount {
        uint64_t count;
        uint64_t bytes;
    } all, by_class[IP_CLASS_COUNT];
    bool has_origin;
    int64_t origin;                     /* the first date that is used */
    uint32_t *latest[OPTICS_PORTS_MAX]; /* by sender and receiver: the last flow's index + 1 */
};

void ip_traffic_free(struct ip_traffic *traffic);

/* Whether the transfer is used, multicast or unmapped. */
enum ip_class ip_traffic_classify(const struct address_map *map,
                                  const struct ip_transfer *transfer);

bool ip_traffic_add(struct ip_traffic *traffic, const struct ip_transfer *transfer);

/* Accounts for a transfer that the reader itself leaves out. */
void ip_traffic_count(struct ip_traffic *traffic, enum ip_class class, uint64_t bytes);

/* Makes time start at the earliest flow, numbers the ports, and reports what was left out. */
void ip_traffic_finish(struct ip_traffic *traffic);
