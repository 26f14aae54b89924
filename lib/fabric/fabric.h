/* The topology of a cluster network: its switches, the cables between them, and the hosts on them.
 * The hosts that take part in an all-to-all exchange each have a rank, counted from 0. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum {
    FABRIC_HOSTS_MAX = 8192,     /* taking part: 67 million flows, a plan of some 700 MB */
    FABRIC_LID_MAX = 49151,      /* InfiniBand's unicast addresses, which also limit adapters */
    FABRIC_SWITCHES_MAX = 32767, /* their levels fit an int16_t */
    FABRIC_LINKS_MAX = 1 << 20,
    FABRIC_NAME_MAX = 512, /* bytes; an InfiniBand description has 64 */
    FABRIC_LANES_MAX = 16,
    FABRIC_LMC_MAX = 7,
    FABRIC_NO_LMC = 255,
};

#define FABRIC_NONE UINT32_MAX

/* In all of these structs, 0 stands for a GUID, LID, port or rate that is unknown. */

struct fabric_switch {
    char *name;
    uint64_t guid;
    uint16_t lid;
    uint16_t level; /* 1 for a leaf; a cable goes up to a higher one */
    bool up;
};

/* One port of an adapter, with its cable. */
struct fabric_host {
    char *name;
    uint32_t switch_index;
    uint16_t port; /* on the switch */
    uint16_t adapter_port;
    uint16_t lid;
    uint8_t lmc; /* it has 2^lmc LIDs */
    uint64_t guid;
    uint64_t node_guid; /* shared by the ports of one adapter */
    uint64_t rate_bps;
    bool service; /* an aggregation node or a router, which never takes part */
    bool up;
};

/* A cable between switches. */
struct fabric_link {
    uint32_t ends[2];
    uint16_t ports[2];
    uint64_t rate_bps;
    uint8_t lanes; /* see fabric_lanes() */
    bool up;
};

struct fabric {
    struct fabric_switch *switches;
    struct fabric_link *links;
    struct fabric_host *hosts; /* those that take part, in rank order, and then the others */
    uint32_t switch_count;
    uint32_t link_count;
    uint32_t host_count;
    uint32_t rank_count; /* how many take part */
    bool cables_assumed; /* the input said which switches are joined, but not by how many cables */
};

/* Returns how many flows a cable carries at once in each direction. */
static inline uint32_t fabric_lanes(const struct fabric_link *link)
{
    return link->lanes ?: 1;
}

/* Whether a host is up and no service, so that it could take part in an exchange. */
static inline bool fabric_can_take_part(const struct fabric_host *host)
{
    return host->up && !host->service;
}

/* Returns the least LMC that the hosts which take part state, or FABRIC_NO_LMC. */
uint32_t fabric_stated_lmc(const struct fabric *fabric);

struct fabric *fabric_copy(const struct fabric *fabric);
void fabric_destroy(struct fabric *fabric);

/* These add an item that is up, and take over `name`. The returned pointer is valid until the next
 * item of that kind is added. */
struct fabric_switch *fabric_add_switch(struct fabric *fabric, char *name);
struct fabric_host *fabric_add_host(struct fabric *fabric, char *name, uint32_t switch_index);
struct fabric_link *fabric_add_link(struct fabric *fabric, uint32_t a, uint32_t b);

/* These refuse a fabric with too many hosts, switches or cables, and a name that is too long. */
bool fabric_check_counts(const struct fabric *fabric, struct error *error);
bool fabric_check_name(struct span name, struct error *error);

/* Lets only these hosts take part, in this order. The index of any host may change. */
void fabric_set_ranks(struct fabric *fabric, const uint32_t *hosts, uint32_t count);

/* Removes from the ranks the services, the hosts that are down, and those marked in `dropped`,
 * which may be NULL. Later ranks move up. */
void fabric_drop_ranks(struct fabric *fabric, const bool *dropped);

/* Takes a switch down, with its cables. Its hosts stay up, and are cut off. */
void fabric_fail_switch(struct fabric *fabric, uint32_t index);

/* Whether a cable is up and joins two different switches. */
bool fabric_link_is_usable(const struct fabric_link *link);

/* Returns the end of the cable that is on the lower level, or 0 if the levels are equal. */
unsigned fabric_lower_end(const struct fabric *fabric, const struct fabric_link *link);

/* Appends a cable's ends for a message, as in: leaf0[17] - spine0[1]. It starts at end `first`. */
void fabric_describe_link(struct buf *out, const struct fabric *fabric,
                          const struct fabric_link *link, unsigned first, const char *between);
