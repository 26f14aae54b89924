#include "ocs/online/max_min.h"

#include <string.h>

#include "base/heap.h"
#include "base/mem.h"

/* A packet switch recomputes its rates only when departed pairs have left this share of a port's
 * rate unused. That delays it only on a port with over 50 pairs, where it saves visiting thousands
 * of pairs at the end of each flow. */
#define UNUSED_MAX 0.02

struct max_min max_min_create(uint32_t ports, double rate, bool senders_only)
{
    return (struct max_min){.ends = mem_array(struct max_min_port, 2 * (size_t)ports),
                            .ports = ports,
                            .rate = rate,
                            .senders_only = senders_only,
                            .stale = mem_array(uint32_t, 2 * (size_t)ports)};
}

void max_min_free(struct max_min *rates)
{
    for (uint32_t i = 0; i < 2 * rates->ports; i++)
        free(rates->ends[i].pairs);
    free(rates->ends);
    free(rates->stale);
}

static void make_stale(struct max_min *rates, uint32_t end)
{
    if (!rates->ends[end].is_stale)
        rates->stale[rates->stale_count++] = end;
    rates->ends[end].is_stale = true;
}

static int last_side(const struct max_min *rates)
{
    return rates->senders_only ? MAX_MIN_SENDER : MAX_MIN_RECEIVER;
}

void max_min_add(struct max_min *rates, struct max_min_pair *pair)
{
    pair->rate = 0;
    for (int side = MAX_MIN_SENDER; side <= last_side(rates); side++) {
        struct max_min_port *end = &rates->ends[pair->ends[side]];
        if (end->count == end->capacity) {
            end->capacity = 2 * end->capacity + 2;
            end->pairs = mem_resize(end->pairs, end->capacity, sizeof(struct max_min_pair *));
        }
        pair->places[side] = end->count;
        end->pairs[end->count++] = pair;
    }
    make_stale(rates, pair->ends[MAX_MIN_SENDER]);
}

void max_min_remove(struct max_min *rates, struct max_min_pair *pair)
{
    for (int side = MAX_MIN_SENDER; side <= last_side(rates); side++) {
        struct max_min_port *end = &rates->ends[pair->ends[side]];
        struct max_min_pair *last = end->pairs[--end->count];
        last->places[side] = pair->places[side];
        end->pairs[pair->places[side]] = last;
        end->unused += pair->rate;
        if (rates->senders_only || end->unused > UNUSED_MAX * rates->rate)
            make_stale(rates, pair->ends[side]);
    }
}

void max_min_spread_stale(struct max_min *rates)
{
    for (uint32_t i = 0; !rates->senders_only && i < rates->stale_count; i++) {
        const struct max_min_port *end = &rates->ends[rates->stale[i]];
        int far = rates->stale[i] < rates->ports ? MAX_MIN_RECEIVER : MAX_MIN_SENDER;
        for (uint32_t k = 0; k < end->count; k++)
            make_stale(rates, end->pairs[k]->ends[far]);
    }
}

/* Returns a port's fair share as a heap key. The bits of positive doubles sort as integers do. */
static int64_t level_of(const struct max_min_port *end)
{
    double level = end->room / end->unrated;
    int64_t bits = 0;
    memcpy(&bits, &level, sizeof bits);
    return bits;
}

/* Progressive filling: the port with the smallest fair share gives it to its unrated pairs. That
 * can only raise the shares of other ports, so a port's key is updated when it reaches the top. */
static void fill(struct max_min *rates, struct heap *levels)
{
    while (levels->count) {
        int64_t old_level = levels->entries[0].key;
        struct max_min_port *end = heap_pop(levels);
        if (end->unrated && level_of(end) > old_level) {
            heap_push(levels, level_of(end), end);
            continue;
        }
        int far = end < rates->ends + rates->ports ? MAX_MIN_RECEIVER : MAX_MIN_SENDER;
        double level = end->unrated ? end->room / end->unrated : 0;
        for (uint32_t k = 0; end->unrated; k++) {
            struct max_min_port *other = &rates->ends[end->pairs[k]->ends[far]];
            if (!other->unrated)
                continue;
            end->pairs[k]->rate = level;
            other->room -= level;
            other->unrated--;
            end->unrated--;
        }
    }
}

void max_min_allocate(struct max_min *rates)
{
    struct heap levels = {0};
    for (uint32_t i = 0; i < rates->stale_count; i++) {
        struct max_min_port *end = &rates->ends[rates->stale[i]];
        end->room = rates->rate;
        end->unrated = end->count;
        end->unused = 0;
        for (uint32_t k = 0; rates->senders_only && k < end->count; k++)
            end->pairs[k]->rate = rates->rate / end->count;
        if (!rates->senders_only && end->count)
            heap_push(&levels, level_of(end), end);
    }
    if (levels.count) {
        fill(rates, &levels);
        heap_free(&levels);
    }
}

void max_min_clear_stale(struct max_min *rates)
{
    while (rates->stale_count)
        rates->ends[rates->stale[--rates->stale_count]].is_stale = false;
}
