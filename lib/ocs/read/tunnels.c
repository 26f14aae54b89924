#include "ocs/read/tunnels.h"

#include "base/clock.h"
#include "base/random.h"

/* An inner packet appears within this time after its outer one. */
#define RECEIVE_TIME SECOND

enum { TABLE_SIZE_MAX = 1 << 20 };

/* What stands for the flow where that cannot be read. The inner size is added to the second. */
enum { FLOW_ENCRYPTED = 1, FLOW_CUT };

void tunnels_free(struct tunnels *tunnels)
{
    idmap_free(&tunnels->dates[0]);
    idmap_free(&tunnels->dates[1]);
}

/* The interface 0 is any. */
static uint64_t key_of(uint64_t flow, uint32_t interface)
{
    return random_mix(flow) + interface;
}

static void remember(struct tunnels *tunnels, uint64_t key, int64_t date)
{
    struct idmap *dates = tunnels->dates;
    if (dates[0].count >= TABLE_SIZE_MAX) {
        idmap_free(&dates[1]);
        dates[1] = dates[0];
        dates[0] = (struct idmap){0};
    }
    idmap_remove(dates, key);
    idmap_put(dates, key, (void *)(uintptr_t)(date | 1)); // NOLINT(performance-no-int-to-ptr)
}

static bool was_seen(const struct tunnels *tunnels, uint64_t key, int64_t date)
{
    const void *last = idmap_get(&tunnels->dates[0], key) ?: idmap_get(&tunnels->dates[1], key);
    return last && (int64_t)(uintptr_t)last >= date - RECEIVE_TIME;
}

void tunnels_add(struct tunnels *tunnels, struct tunnels_path *path,
                 const struct capture_packet *packet, const struct fingerprint *print, bool counts)
{
    const struct capture_cooked *cooked = &packet->cooked;
    /* Version 1 names no interface, but its type tells a tunnel's from others. */
    path->last =
        (struct tunnels_step){print->flow ?: path->last.flow,
                              cooked->interface ?: cooked->tunnel_type, cooked->is_outgoing};
    if (!path->first.flow)
        path->first = path->last;
    path->crosses_tunnel |= cooked->tunnel_type != 0;
    if (print->tunnel == TUNNEL_NONE || !counts)
        return;
    path->is_cut = print->tunnel == TUNNEL_CUT;
    uint64_t flow = print->tunnel == TUNNEL_ENCRYPTED ? FLOW_ENCRYPTED
                    : path->is_cut                    ? FLOW_CUT + (uint64_t)print->inner_size
                                                      : print->inner_flow;
    remember(tunnels, key_of(flow, 0), packet->date);
    remember(tunnels, key_of(flow, path->last.interface), packet->date);
}

/* A packet that enters or leaves the host by the same interface as the outer ones, as on a gateway
 * with one link, is on that link both ways. */
static bool carries_as(const struct tunnels *tunnels, uint64_t flow,
                       const struct tunnels_path *path, int64_t date)
{
    uint32_t entry = path->first.interface, exit = path->last.interface;
    return was_seen(tunnels, key_of(flow, 0), date) &&
           !(entry && was_seen(tunnels, key_of(flow, entry), date)) &&
           !(exit && was_seen(tunnels, key_of(flow, exit), date));
}

bool tunnels_carry(struct tunnels *tunnels, const struct tunnels_path *path, int64_t date,
                   uint64_t size)
{
    if (carries_as(tunnels, path->first.flow, path, date) ||
        carries_as(tunnels, path->last.flow, path, date) ||
        (path->crosses_tunnel && carries_as(tunnels, FLOW_ENCRYPTED, path, date)))
        return true;
    bool is_forwarded = !path->first.is_outgoing && path->last.is_outgoing;
    tunnels->unexplained += path->crosses_tunnel;
    tunnels->has_cut_end |= path->is_cut && !is_forwarded;
    tunnels->has_cut_size |= !path->is_cut && carries_as(tunnels, FLOW_CUT + size, path, date);
    return false;
}

bool tunnels_are_ambiguous(const struct tunnels *tunnels)
{
    return tunnels->has_cut_end && tunnels->has_cut_size;
}
