#include "ocs/read/tunnels.h"

#include <netpacket/packet.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/random.h"

/* An outer packet comes so many whole seconds before its inner one, or after it. */
enum { SECONDS_BEFORE = 1, SECONDS_AFTER = 4 };

enum { TABLE_SIZE_MAX = 1 << 20 };

/* What stands for the flow where that cannot be read. The inner size is added to the last. */
enum { FLOW_ENCRYPTED = 1, FLOW_ENCRYPTED_UNUSED, FLOW_CUT };

/* Which way an outer packet goes. */
enum way { WAY_IN, WAY_OUT, WAY_THROUGH };

void tunnels_free(struct tunnels *tunnels)
{
    idmap_free(&tunnels->bytes[0]);
    idmap_free(&tunnels->bytes[1]);
}

/* The interface 0 is any. The second is added to the result. */
static uint64_t key_of(uint64_t flow, enum way way, uint32_t interface)
{
    return random_mix(random_mix(flow) + ((uint64_t)way << 32 | interface));
}

static int64_t bytes_at(const struct tunnels *tunnels, uint64_t key)
{
    return (intptr_t)(idmap_get(&tunnels->bytes[0], key) ?: idmap_get(&tunnels->bytes[1], key));
}

static void add_bytes(struct tunnels *tunnels, uint64_t key, int64_t change)
{
    struct idmap *tables = tunnels->bytes;
    if (tables[0].count >= TABLE_SIZE_MAX) {
        idmap_free(&tables[1]);
        tables[1] = tables[0];
        tables[0] = (struct idmap){0};
    }
    intptr_t bytes = (intptr_t)(idmap_remove(tables, key) ?: idmap_remove(tables + 1, key));
    if (bytes + change)
        idmap_put(tables, key, (void *)(bytes + change)); // NOLINT(performance-no-int-to-ptr)
}

static int64_t bytes_near(const struct tunnels *tunnels, uint64_t key, int64_t second)
{
    int64_t sum = 0;
    for (int64_t at = second - SECONDS_BEFORE; at <= second + SECONDS_AFTER; at++)
        sum += bytes_at(tunnels, key + (uint64_t)at);
    return sum;
}

/* Uses up the oldest bytes, if there are enough. */
static bool take_bytes(struct tunnels *tunnels, uint64_t key, int64_t second, int64_t size)
{
    if (bytes_near(tunnels, key, second) < size)
        return false;
    for (int64_t at = second - SECONDS_BEFORE; size && at <= second + SECONDS_AFTER; at++) {
        int64_t part = MIN(size, bytes_at(tunnels, key + (uint64_t)at));
        add_bytes(tunnels, key + (uint64_t)at, -part);
        size -= part;
    }
    return true;
}

static enum way way_of(const struct tunnels_path *path)
{
    if (!path->starts_outside)
        return WAY_OUT;
    return path->reaches_host && !path->out.is_seen ? WAY_IN : WAY_THROUGH;
}

static const struct tunnels_step *step_of(const struct tunnels_path *path, enum way way)
{
    return way == WAY_OUT ? &path->out : &path->in;
}

/* Enters what an outer packet holds in the table, or with a sign of -1 takes it out again. */
static void enter(struct tunnels *tunnels, const struct tunnels_path *path, int sign)
{
    if (!path->inner_flow || path->is_looped)
        return;
    enum way way = way_of(path);
    uint32_t interface = step_of(path, way)->interface;
    uint64_t second = (uint64_t)path->second;
    add_bytes(tunnels, key_of(path->inner_flow, way, 0) + second, sign * path->bytes);
    if (interface)
        add_bytes(tunnels, key_of(path->inner_flow, way, interface) + second, sign * path->bytes);
}

static void add_step(struct tunnels_path *path, const struct capture_cooked *cooked, uint64_t flow)
{
    struct tunnels_step *step = cooked->is_outgoing ? &path->out : &path->in;
    if (!path->in.is_seen && !path->out.is_seen)
        path->starts_outside = !cooked->is_outgoing;
    if (cooked->is_outgoing || !step->flow) {
        step->flow = flow ?: step->flow;
        /* Version 1 names no interface, but its type tells a tunnel's from others. */
        step->interface = cooked->interface ?: cooked->tunnel_type;
    }
    step->is_seen = true;
    step->crosses_tunnel |= cooked->tunnel_type != 0;
    path->reaches_host |= cooked->addressee == PACKET_HOST;
    path->is_looped |= cooked->is_loopback;
}

static uint64_t inner_flow_of(const struct fingerprint *print, bool is_used)
{
    if (print->tunnel == TUNNEL_ENCRYPTED)
        return is_used ? FLOW_ENCRYPTED : FLOW_ENCRYPTED_UNUSED;
    if (!is_used)
        return 0;
    return print->tunnel == TUNNEL_CUT ? FLOW_CUT + (uint64_t)print->inner_size : print->inner_flow;
}

/* Only a later sighting shows that an outer packet is forwarded, so each one enters it anew. */
void tunnels_add(struct tunnels *tunnels, struct tunnels_path *path,
                 const struct capture_packet *packet, const struct fingerprint *print,
                 bool is_original, bool is_used)
{
    if (is_original && print->tunnel) {
        uint64_t flow = inner_flow_of(print, is_used);
        if (flow != path->inner_flow || packet->date / SECOND != path->second)
            path->bytes = 0;
        path->kind = print->tunnel;
        path->inner_flow = flow;
        path->second = packet->date / SECOND;
    }
    enter(tunnels, path, -1);
    add_step(path, &packet->cooked, print->flow);
    if (is_original && path->kind) /* a later fragment has no tunnel's header */
        path->bytes += print->content ? print->inner_size : print->size;
    enter(tunnels, path, 1);
}

/* A packet that enters or leaves the host by the same interface as the outer ones, as on a gateway
 * with one link, is on that link both ways. */
static bool shares_link(const struct tunnels *tunnels, uint64_t flow, enum way way,
                        const struct tunnels_path *path, int64_t second)
{
    uint32_t entry = path->in.interface, exit = path->out.interface;
    return (entry && bytes_near(tunnels, key_of(flow, way, entry), second) > 0) ||
           (exit && bytes_near(tunnels, key_of(flow, way, exit), second) > 0);
}

/* An outer packet that the host drops looks received, so any that passes through outweighs it. */
static bool ends_here(const struct tunnels *tunnels, uint64_t flow, enum way way,
                      const struct tunnels_path *path, int64_t second)
{
    return bytes_near(tunnels, key_of(flow, way, 0), second) > 0 &&
           !(way == WAY_IN && bytes_near(tunnels, key_of(flow, WAY_THROUGH, 0), second) > 0) &&
           !shares_link(tunnels, flow, way, path, second);
}

/* If some encrypted packets do not count, nothing tells which inner packets are in those. */
static bool carries(struct tunnels *tunnels, enum way way, const struct tunnels_path *path,
                    int64_t second, int64_t size)
{
    const struct tunnels_step *step = step_of(path, way);
    if (step->flow && ends_here(tunnels, step->flow, way, path, second))
        return true;
    return step->crosses_tunnel &&
           bytes_near(tunnels, key_of(FLOW_ENCRYPTED_UNUSED, way, 0), second) <= 0 &&
           !shares_link(tunnels, FLOW_ENCRYPTED, way, path, second) &&
           take_bytes(tunnels, key_of(FLOW_ENCRYPTED, way, 0), second, size);
}

static bool may_carry(struct tunnels *tunnels, enum way way, const struct tunnels_path *path,
                      int64_t second, int64_t size)
{
    uint64_t flow = FLOW_CUT + (uint64_t)size;
    return step_of(path, way)->is_seen && path->kind != TUNNEL_CUT &&
           ends_here(tunnels, flow, way, path, second) &&
           take_bytes(tunnels, key_of(flow, way, 0), second, size);
}

bool tunnels_carry(struct tunnels *tunnels, const struct tunnels_path *path, int64_t date,
                   uint64_t size, bool is_used)
{
    bool is_doubtful = false;
    if (tunnels->bytes[0].count || tunnels->bytes[1].count) {
        int64_t second = date / SECOND, bytes = (int64_t)size;
        bool comes_in = carries(tunnels, WAY_IN, path, second, bytes);
        if (carries(tunnels, WAY_OUT, path, second, bytes) || comes_in)
            return true;
        is_doubtful = may_carry(tunnels, WAY_IN, path, second, bytes) ||
                      may_carry(tunnels, WAY_OUT, path, second, bytes);
    }
    if (!is_used)
        return false;
    bool may_be_inner = !path->kind && (path->in.crosses_tunnel || path->out.crosses_tunnel);
    tunnels->used_bytes += size;
    tunnels->doubtful_bytes += is_doubtful ? size : 0;
    tunnels->unexplained += may_be_inner;
    tunnels->has_own |= !may_be_inner && !path->is_looped && way_of(path) != WAY_THROUGH;
    return false;
}
