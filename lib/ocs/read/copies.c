#include "ocs/read/copies.h"

#include <net/ethernet.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/random.h"
#include "ocs/read/coverage.h"
#include "ocs/read/fingerprint.h"

/* A packet may wait in an interface's queue, or for up to 3 s for a neighbour's address. */
#define HOLD_TIME (4 * SECOND)

/* A packet passes from one of two stacked interfaces to the other within this time. */
#define STACK_TIME (100 * MICROSECOND)

enum {
    HELD_MAX = 500000,
    KEYS_MAX = 6,
    KEYS_KEPT = 2, /* a trail's first keys, which later ones never replace */
    STACKS = 1 << 12,
    GUESSED_DEPTH_MAX = 3, /* as of a bridge on a bond on a card */
};

/* One appearance of a packet in the capture. */
struct sighting {
    const struct capture_cooked *cooked;
    const struct ip_transfer *transfer;
    struct fingerprint print;
    uint64_t place;        /* a hash of the interface and the direction */
    uint64_t key;          /* of the content, between these addresses and ports */
    uint64_t fragment_key; /* of the datagram, if this is a fragment */
    uint64_t batch_key; /* of this flow at this place, if its UDP is segmented on the way there */
};

/* What is known of some content: one datagram or batch of them, or TCP segments with the same
 * header fields. */
struct trail {
    uint64_t keys[KEYS_MAX];
    uint32_t key_count; /* may be more than fit */
    uint32_t holders;   /* the originals that are held */

    uint64_t origin;          /* the place at which it is counted */
    struct coverage coverage; /* what has been counted */
    uint32_t fragment_base;   /* where in that the offsets of fragments count from */
    uint32_t segment_size;    /* of the datagrams that a batch has been cut into */
    struct tunnels_path path;

    struct subnet src, dst; /* the first source and the latest destination */
    size_t tag_size;        /* the largest */
    uint64_t sender;        /* this and the next two are as last seen */
    uint8_t hop_limit;
    bool is_outgoing;

    /* For version 1: the bytes that were counted at the origin, and seen there again. */
    uint64_t counted, repeated;
    bool is_fragmented; /* as last counted, so a whole datagram is one that the host has joined */
    struct run {
        int64_t date;
        uint32_t start, size, id;
        uint32_t length; /* how often that packet has come to the origin in a row */
    } run;
};

struct original {
    struct ip_transfer transfer; /* its bytes are without VLAN tags */
    struct trail *trail;
};

/* Version 1 names no interface, so a bridge or a bond and the port below it are one place. Its
 * depth is how often each packet is seen there. */
struct stack {
    uint64_t place;
    uint32_t depth;
    uint64_t originals;
};

static void remove_key(struct copies *copies, const struct trail *trail, uint64_t key)
{
    if (idmap_get(&copies->trails, key) == trail)
        idmap_remove(&copies->trails, key);
}

static void add_key(struct copies *copies, struct trail *trail, uint64_t key)
{
    const struct trail *owner = idmap_get(&copies->trails, key);
    if (owner == trail)
        return;
    if (owner)
        idmap_remove(&copies->trails, key);
    uint32_t at = trail->key_count++;
    if (at >= KEYS_MAX) {
        at = KEYS_KEPT + (at - KEYS_MAX) % (KEYS_MAX - KEYS_KEPT);
        remove_key(copies, trail, trail->keys[at]);
    }
    trail->keys[at] = key;
    idmap_put(&copies->trails, key, trail);
}

static bool is_used(const struct copies *copies, const struct ip_transfer *transfer)
{
    return ip_traffic_classify(copies->map, transfer) == IP_CLASS_USED;
}

bool copies_take(struct copies *copies, int64_t date, struct ip_transfer *transfer,
                 bool *is_tunnelled)
{
    if (!copies->held.count)
        return false;
    int64_t age = date - fifo_at(&copies->held, struct original, 0).transfer.date;
    if (date != NEVER && copies->held.count <= HELD_MAX && llabs(age) <= HOLD_TIME)
        return false;
    struct original original = fifo_pop(&copies->held, struct original);
    struct trail *trail = original.trail;
    *transfer = original.transfer;
    transfer->dst = trail->dst;
    *is_tunnelled = tunnels_carry(&copies->tunnels, &trail->path, transfer->date,
                                  transfer->bytes - ETHER_HDR_LEN, is_used(copies, transfer));
    transfer->bytes += trail->tag_size;
    if (--trail->holders == 0) {
        for (uint32_t i = 0; i < MIN(trail->key_count, KEYS_MAX); i++)
            remove_key(copies, trail, trail->keys[i]);
        free(trail);
    }
    return true;
}

void copies_free(struct copies *copies)
{
    bool is_tunnelled = false;
    for (struct ip_transfer transfer; copies_take(copies, NEVER, &transfer, &is_tunnelled);) {
    }
    tunnels_free(&copies->tunnels);
    fifo_free(&copies->held);
    idmap_free(&copies->trails);
    free(copies->stacks);
}

static uint64_t mix_address(uint64_t hash, const struct subnet *address)
{
    return fingerprint_mix(hash, (struct span){(const char *)address->address, address->size});
}

static struct sighting sighting_of(const struct capture_packet *packet,
                                   const struct ip_transfer *transfer)
{
    const struct capture_cooked *cooked = &packet->cooked;
    struct sighting sighting = {cooked, transfer, .print = fingerprint_of(packet)};
    uint64_t pair = mix_address(mix_address(0, &transfer->src), &transfer->dst);
    sighting.key = random_mix(pair + sighting.print.ports) ^ sighting.print.content;
    sighting.fragment_key = random_mix(~pair + sighting.print.id);
    if (cooked->version == 1)
        sighting.place = random_mix(cooked->sender) ^ (uint64_t)cooked->addressee << 48 ^
                         (uint64_t)cooked->is_loopback << 32 ^ (uint32_t)packet->vlan;
    else
        sighting.place = (uint64_t)cooked->interface << 1 | cooked->is_outgoing;
    sighting.batch_key =
        random_mix(sighting.print.flow + sighting.print.inner_flow) + sighting.place;
    return sighting;
}

static struct stack *stack_at(struct copies *copies, uint64_t place)
{
    copies->stacks = copies->stacks ?: mem_array(struct stack, STACKS);
    struct stack *stack = &copies->stacks[random_mix(place) % STACKS];
    if (!stack->depth || stack->place != place)
        *stack = (struct stack){place, .depth = 1};
    return stack;
}

static struct coverage_range range_of(const struct fingerprint *print)
{
    return (struct coverage_range){print->start, print->size};
}

static bool is_whole_udp(const struct fingerprint *print)
{
    return print->is_udp && !print->is_fragment;
}

/* Whether the sighting is a batch of UDP that starts with what was counted elsewhere. */
static bool is_coalesced(const struct trail *trail, const struct sighting *sighting)
{
    return is_whole_udp(&sighting->print) && trail->holders && !trail->is_fragmented &&
           sighting->place != trail->origin && sighting->print.size > trail->run.size;
}

/* Whether it is a part of a batch that was counted, if it has the same content. */
static bool is_segment(const struct trail *trail, const struct fingerprint *print)
{
    return is_whole_udp(print) && !trail->is_fragmented && print->size < trail->run.size;
}

static bool is_covered(const struct trail *trail, const struct sighting *sighting)
{
    return coverage_has(&trail->coverage, range_of(&sighting->print)) ||
           is_coalesced(trail, sighting);
}

static bool is_same(const struct subnet *a, const struct subnet *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Whether a sighting of the trail's content between other addresses or ports is the work of NAT,
 * and not an echo, or the same message to or from another host. */
static bool is_translation(struct copies *copies, const struct trail *trail,
                           const struct sighting *sighting)
{
    const struct ip_transfer *transfer = sighting->transfer;
    bool keeps_src = is_same(&transfer->src, &trail->src);
    if (trail->is_outgoing || !is_covered(trail, sighting))
        return false;
    if (!sighting->cooked->is_outgoing) /* a bridge may change the destination on the way in */
        return keeps_src && sighting->cooked->sender == trail->sender &&
               (sighting->place != trail->origin ||
                (sighting->cooked->version == 1 && sighting->print.is_numbered &&
                 stack_at(copies, sighting->place)->depth > 1));
    if (keeps_src || is_same(&transfer->dst, &trail->dst))
        return true;
    return !is_same(&transfer->dst, &trail->src) &&
           (sighting->print.is_tcp || sighting->print.hop_limit + 1 == trail->hop_limit);
}

/* Only the first datagram of a batch has its content. The others are known by following it. */
static struct trail *find_batch(const struct copies *copies, const struct sighting *sighting)
{
    struct trail *trail =
        is_whole_udp(&sighting->print) ? idmap_get(&copies->trails, sighting->batch_key) : NULL;
    return trail &&
                   (sighting->place != trail->origin || sighting->print.size <= trail->segment_size)
               ? trail
               : NULL;
}

/* Returns the trail of the sighting's content, which may be new, and makes its keys lead there. */
static struct trail *find_trail(struct copies *copies, struct sighting *sighting)
{
    struct fingerprint *print = &sighting->print;
    struct trail *trail = print->content ? idmap_get(&copies->trails, sighting->key) : NULL;
    if (!trail && print->is_fragment)
        trail = idmap_get(&copies->trails, sighting->fragment_key);
    struct trail *alike =
        trail || !print->content ? NULL : idmap_get(&copies->trails, print->content);
    if (alike && is_translation(copies, alike, sighting)) {
        trail = alike;
        trail->dst = sighting->transfer->dst;
    } else if (!trail) {
        if ((trail = find_batch(copies, sighting)))
            return trail;
        trail = mem_new(struct trail);
        trail->src = sighting->transfer->src;
        trail->dst = sighting->transfer->dst;
    }
    if (print->content) {
        add_key(copies, trail, sighting->key);
        add_key(copies, trail, print->content);
        trail->fragment_base = print->start - print->header_size;
    } else {
        print->start += trail->fragment_base;
    }
    if (print->is_fragment)
        add_key(copies, trail, sighting->fragment_key);
    return trail;
}

/* Whether counted content at its origin has come from another interface of that place. A numbered
 * packet that repeats at once shows the place's depth. Until a second packet has come, any does. */
static bool is_stacked_copy(struct copies *copies, struct trail *trail,
                            const struct sighting *sighting)
{
    const struct fingerprint *print = &sighting->print;
    struct stack *stack = stack_at(copies, sighting->place);
    struct run *run = &trail->run;
    bool is_part = is_segment(trail, print) && sighting->cooked->is_outgoing;
    bool repeats = run->length && run->start == print->start &&
                   (run->size == print->size || is_part) && run->id == print->id &&
                   llabs(sighting->transfer->date - run->date) <= STACK_TIME;
    bool is_guess = !print->is_numbered && stack->originals == 1 && run->length < GUESSED_DEPTH_MAX;
    bool deepens = repeats && run->length >= stack->depth && (print->is_numbered || is_guess);
    bool is_joined = trail->is_fragmented && !print->is_fragment;
    if (deepens) {
        stack->depth = run->length + 1;
        copies->guesses += is_guess;
    } else if (!is_joined && trail->repeated + print->size > (stack->depth - 1) * trail->counted) {
        return false;
    }
    trail->repeated += print->size;
    run->length = repeats && !is_part ? run->length + 1 : 0;
    run->date = sighting->transfer->date;
    return true;
}

static bool is_copy(struct copies *copies, struct trail *trail, const struct sighting *sighting)
{
    if (!is_covered(trail, sighting))
        return false;
    if (sighting->place != trail->origin) {
        trail->run.length = 0;
        return true;
    }
    return sighting->cooked->version == 1 && !sighting->cooked->is_loopback &&
           is_stacked_copy(copies, trail, sighting);
}

static void hold(struct copies *copies, struct trail *trail, const struct sighting *sighting)
{
    const struct fingerprint *print = &sighting->print;
    struct original original = {*sighting->transfer, trail};
    original.transfer.bytes = sighting->cooked->ethernet_size;
    fifo_push(&copies->held, struct original, original);
    trail->holders++;
    /* A gap that is filled elsewhere leaves the origin alone, since copies may follow there. */
    if (!coverage_add(&trail->coverage, range_of(print)) && sighting->place != trail->origin)
        return;
    trail->origin = sighting->place;
    trail->counted += print->size;
    trail->is_fragmented = print->is_fragment;
    trail->run =
        (struct run){sighting->transfer->date, print->start, print->size, print->id, .length = 1};
    if (sighting->cooked->version == 1)
        stack_at(copies, sighting->place)->originals++;
}

bool copies_add(struct copies *copies, const struct capture_packet *packet,
                const struct ip_transfer *transfer)
{
    struct sighting sighting = sighting_of(packet, transfer);
    struct trail *trail = find_trail(copies, &sighting);
    bool is_original = !is_copy(copies, trail, &sighting);
    if (is_original) {
        hold(copies, trail, &sighting);
    } else if (is_segment(trail, &sighting.print) || is_coalesced(trail, &sighting)) {
        trail->segment_size = MAX(trail->segment_size, sighting.print.size);
        add_key(copies, trail, sighting.batch_key);
    }
    tunnels_add(&copies->tunnels, &trail->path, packet, &sighting.print, is_original,
                is_used(copies, transfer));
    trail->tag_size = MAX(trail->tag_size, packet->cooked.tag_size);
    trail->sender = packet->cooked.sender;
    trail->hop_limit = sighting.print.hop_limit;
    trail->is_outgoing = packet->cooked.is_outgoing;
    return is_original;
}
