#include "ocs/online/share.h"

#include <string.h>

#include "base/heap.h"
#include "base/mem.h"

/* A packet switch shares out anew only once a port has lost this much of its rate to pairs that
 * left. That takes a port with over 50 pairs, and saves going through thousands at the end of each.
 */
#define UNUSED_MAX 0.02

struct share share_create(uint32_t ports, double rate, bool senders_only)
{
    return (struct share){.ends = mem_array(struct share_end, 2 * (size_t)ports),
                          .ports = ports,
                          .rate = rate,
                          .senders_only = senders_only,
                          .stale = mem_array(uint32_t, 2 * (size_t)ports)};
}

void share_free(struct share *share)
{
    for (uint32_t i = 0; i < 2 * share->ports; i++)
        free(share->ends[i].pairs);
    free(share->ends);
    free(share->stale);
}

static void make_stale(struct share *share, uint32_t end)
{
    if (!share->ends[end].is_stale)
        share->stale[share->stale_count++] = end;
    share->ends[end].is_stale = true;
}

static int last_side(const struct share *share)
{
    return share->senders_only ? SENDER : RECEIVER;
}

void share_join(struct share *share, struct share_pair *pair)
{
    pair->rate = 0;
    for (int side = SENDER; side <= last_side(share); side++) {
        struct share_end *end = &share->ends[pair->ends[side]];
        if (end->count == end->capacity) {
            end->capacity = 2 * end->capacity + 2;
            end->pairs = mem_resize(end->pairs, end->capacity, sizeof(struct share_pair *));
        }
        pair->places[side] = end->count;
        end->pairs[end->count++] = pair;
    }
    make_stale(share, pair->ends[SENDER]);
}

void share_leave(struct share *share, struct share_pair *pair)
{
    for (int side = SENDER; side <= last_side(share); side++) {
        struct share_end *end = &share->ends[pair->ends[side]];
        struct share_pair *last = end->pairs[--end->count];
        last->places[side] = pair->places[side];
        end->pairs[pair->places[side]] = last;
        end->unused += pair->rate;
        if (share->senders_only || end->unused > UNUSED_MAX * share->rate)
            make_stale(share, pair->ends[side]);
    }
}

void share_spread_stale(struct share *share)
{
    for (uint32_t i = 0; !share->senders_only && i < share->stale_count; i++) {
        const struct share_end *end = &share->ends[share->stale[i]];
        int far = share->stale[i] < share->ports ? RECEIVER : SENDER;
        for (uint32_t k = 0; k < end->count; k++)
            make_stale(share, end->pairs[k]->ends[far]);
    }
}

/* Numbers above 0 keep their order when their bits are taken for a whole number. */
static int64_t level_of(const struct share_end *end)
{
    double level = end->room / end->unrated;
    int64_t bits = 0;
    memcpy(&bits, &level, sizeof bits);
    return bits;
}

/* The end that has least for each of its unrated pairs gives them that. The others' levels can only
 * rise by it, so one is looked at again when its old level comes up. */
static void fill(struct share *share, struct heap *levels)
{
    while (levels->count) {
        int64_t old_level = levels->entries[0].key;
        struct share_end *end = heap_pop(levels);
        if (end->unrated && level_of(end) > old_level) {
            heap_push(levels, level_of(end), end);
            continue;
        }
        int far = end < share->ends + share->ports ? RECEIVER : SENDER;
        double level = end->unrated ? end->room / end->unrated : 0;
        for (uint32_t k = 0; end->unrated; k++) {
            struct share_end *other = &share->ends[end->pairs[k]->ends[far]];
            if (!other->unrated)
                continue;
            end->pairs[k]->rate = level;
            other->room -= level;
            other->unrated--;
            end->unrated--;
        }
    }
}

void share_out(struct share *share)
{
    struct heap levels = {0};
    for (uint32_t i = 0; i < share->stale_count; i++) {
        struct share_end *end = &share->ends[share->stale[i]];
        end->room = share->rate;
        end->unrated = end->count;
        end->unused = 0;
        for (uint32_t k = 0; share->senders_only && k < end->count; k++)
            end->pairs[k]->rate = share->rate / end->count;
        if (!share->senders_only && end->count)
            heap_push(&levels, level_of(end), end);
    }
    if (levels.count) {
        fill(share, &levels);
        heap_free(&levels);
    }
}

void share_end_stale(struct share *share)
{
    while (share->stale_count)
        share->ends[share->stale[--share->stale_count]].is_stale = false;
}
