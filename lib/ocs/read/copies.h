/* Finds the copies in a capture of all of a host's interfaces, which has a packet once for each
 * interface that it crosses. Content is counted where it was first seen. If it comes there again,
 * it was sent again, and anywhere else it is a copy.
 *
 * An original is held until its copies have passed, since only they show where NAT sends it, and
 * whether it gets a VLAN tag or enters a tunnel. Start from {.map = ...}. */
#pragma once

#include "base/clock.h"
#include "base/fifo.h"
#include "base/idmap.h"
#include "net/capture.h"
#include "ocs/read/ip_traffic.h"
#include "ocs/read/tunnels.h"

struct copies {
    const struct address_map *map; /* a tunnel whose ends are not in it does not count */
    struct tunnels tunnels;
    struct fifo held;
    struct idmap trails;  /* what is known of the held packets' content, under several keys */
    struct stack *stacks; /* for cooked headers of version 1 */
    uint64_t guesses;     /* copies that version 1 could not tell from packets sent twice */
};

void copies_free(struct copies *copies);

/* Returns false if the packet is a copy. Otherwise it holds `transfer`, which describes it. */
bool copies_add(struct copies *copies, const struct capture_packet *packet,
                const struct ip_transfer *transfer);

/* Takes the oldest original, if no more copies of it are expected at `date`. Call it before each
 * packet is added, and with NEVER at the end. `is_tunnelled` tells that outer packets count in its
 * place. */
bool copies_take(struct copies *copies, int64_t date, struct ip_transfer *transfer,
                 bool *is_tunnelled);
