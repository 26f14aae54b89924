#include "a2a/planners/timetable.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

static uint32_t resource_count(const struct timetable *table)
{
    return table->first_arc + 2 * table->routes->network->fabric->link_count;
}

static uint32_t capacity_of(const struct timetable *table, uint32_t resource)
{
    return table->starts[resource + 1] - table->starts[resource];
}

static uint16_t *holders_of(const struct timetable *table, uint32_t resource, uint32_t phase)
{
    return &table->holders[(size_t)table->starts[resource] * table->room +
                           (size_t)phase * capacity_of(table, resource)];
}

static uint64_t *full_word(const struct timetable *table, uint32_t resource, uint32_t phase)
{
    return &table->full[(size_t)resource * (table->room / 64) + phase / 64];
}

struct timetable timetable_create(const struct routes *routes, bool by_site, uint32_t phases)
{
    const struct network *network = routes->network;
    uint32_t ranks = network->fabric->rank_count;
    struct timetable table = {routes, by_site,
                              .first_arc = ranks + (by_site ? network->site_count : ranks)};
    table.starts = mem_array(uint32_t, resource_count(&table) + 1);
    for (uint32_t i = 0; i < resource_count(&table); i++) {
        uint32_t capacity = 1;
        if (i >= table.first_arc)
            capacity = fabric_lanes(&network->fabric->links[(i - table.first_arc) / 2]);
        else if (i >= ranks && by_site)
            capacity = network->sites[i - ranks].size;
        table.starts[i + 1] = table.starts[i] + capacity;
    }
    timetable_add_phases(&table, phases);
    return table;
}

static void free_rows(struct timetable *table)
{
    free(table->holders);
    free(table->full);
    free(table->flows);
}

void timetable_free(struct timetable *table)
{
    free_rows(table);
    free(table->starts);
}

static void make_room(struct timetable *table, uint32_t phases)
{
    struct timetable old = *table;
    size_t resources = resource_count(table), ranks = table->routes->network->fabric->rank_count;
    size_t room = table->room = 64 * howmany(phases + phases / 16, 64);
    table->holders = mem_array(uint16_t, room * table->starts[resources]);
    table->flows = mem_array(struct plan_flow, room * ranks);
    table->full = memset(mem_array(uint64_t, room / 64 * resources), 0xff, room / 8 * resources);
    for (uint32_t i = 0; old.room && i < resources; i++) {
        memcpy(holders_of(table, i, 0), holders_of(&old, i, 0),
               (size_t)old.room * capacity_of(table, i) * sizeof *table->holders);
        memcpy(full_word(table, i, 0), full_word(&old, i, 0), old.room / 8);
    }
    for (size_t to = 0; old.room && to < ranks; to++)
        memcpy(&table->flows[to * room], &old.flows[to * old.room],
               old.room * sizeof *table->flows);
    free_rows(&old);
}

void timetable_add_phases(struct timetable *table, uint32_t count)
{
    uint32_t end = table->phases + count;
    if (end > table->room)
        make_room(table, end);
    for (uint32_t i = 0; i < resource_count(table); i++)
        for (uint32_t phase = table->phases; phase < end; phase += 64 - phase % 64)
            *full_word(table, i, phase) &=
                ~(UINT64_MAX >> (64 - MIN(end - phase, 64)) << phase % 64);
    table->phases = end;
}

bool timetable_fits(const struct timetable *table, uint32_t phase, struct plan_flow flow)
{
    for (uint32_t i = timetable_resource_count(table, flow); i-- > 0;)
        if (timetable_is_full(table, timetable_resource(table, flow, i), phase))
            return false;
    return true;
}

uint32_t timetable_find(const struct timetable *table, struct plan_flow flow, uint32_t first)
{
    enum { WORDS = 64 };
    uint32_t words = howmany(table->phases, 64);
    for (uint32_t start = first / 64; start < words; start += WORDS) {
        uint32_t count = MIN(WORDS, words - start);
        uint64_t busy[WORDS];
        memcpy(busy, full_word(table, flow.to, 64 * start), count * sizeof *busy);
        for (uint32_t i = timetable_resource_count(table, flow) - 1; i-- > 0;) {
            const uint64_t *full = full_word(table, timetable_resource(table, flow, i), 64 * start);
            for (uint32_t word = 0; word < count; word++)
                busy[word] |= full[word];
        }
        if (start == first / 64)
            busy[0] |= (UINT64_C(1) << first % 64) - 1;
        for (uint32_t word = 0; word < count; word++)
            if (~busy[word])
                return 64 * (start + word) + (uint32_t)__builtin_ctzll(~busy[word]);
    }
    return FABRIC_NONE;
}

/* Returns how many lanes are in use, by binary search. */
static uint32_t count_holders(const uint16_t *holders, uint32_t capacity)
{
    uint32_t low = 0;
    while (capacity) {
        uint32_t half = capacity / 2;
        low += holders[low + half] ? capacity - half : 0;
        capacity = half;
    }
    return low;
}

void timetable_put(struct timetable *table, uint32_t phase, struct plan_flow flow)
{
    table->flows[(size_t)flow.to * table->room + phase] = flow;
    for (uint32_t i = timetable_resource_count(table, flow); i-- > 0;) {
        uint32_t resource = timetable_resource(table, flow, i);
        uint16_t *holders = holders_of(table, resource, phase);
        uint32_t last = capacity_of(table, resource) - 1;
        uint32_t lane = count_holders(holders, last);
        holders[lane] = flow.to + 1;
        *full_word(table, resource, phase) |= (uint64_t)(lane == last) << phase % 64;
    }
}

struct plan_flow timetable_take(struct timetable *table, uint32_t phase, uint32_t to)
{
    struct plan_flow flow = timetable_flow(table, phase, to);
    for (uint32_t i = timetable_resource_count(table, flow); i-- > 0;) {
        uint32_t resource = timetable_resource(table, flow, i);
        uint16_t *holders = holders_of(table, resource, phase);
        uint32_t last = count_holders(holders + 1, capacity_of(table, resource) - 1);
        uint32_t lane = 0;
        while (lane < last && holders[lane] != to + 1)
            lane++;
        holders[lane] = holders[last];
        holders[last] = 0;
        *full_word(table, resource, phase) &= ~(UINT64_C(1) << phase % 64);
    }
    return flow;
}

static bool holds_any(const uint16_t *holders, uint32_t capacity, const uint16_t *receivers,
                      uint32_t count)
{
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t lane = 0; lane < capacity; lane++)
            found |= holders[lane] == receivers[i] + 1;
    return found;
}

/* The sender comes last, since a flow that is in the way elsewhere often makes room there too. */
uint32_t timetable_conflicts(const struct timetable *table, uint32_t phase, struct plan_flow flow,
                             uint16_t conflicts[TIMETABLE_CONFLICTS_MAX], struct random *random)
{
    uint32_t count = 0;
    for (uint32_t i = timetable_resource_count(table, flow); i-- > 0;) {
        uint32_t resource = timetable_resource(table, flow, i);
        const uint16_t *holders = holders_of(table, resource, phase);
        uint32_t capacity = capacity_of(table, resource);
        if (!timetable_is_full(table, resource, phase) ||
            holds_any(holders, capacity, conflicts, count))
            continue;
        if (count == TIMETABLE_CONFLICTS_MAX)
            return count + 1;
        conflicts[count++] = holders[capacity > 1 ? random_below(random, capacity) : 0] - 1;
    }
    return count;
}

void timetable_fill(const struct timetable *table, struct plan *plan)
{
    uint32_t ranks = table->routes->network->fabric->rank_count;
    for (uint32_t phase = 0; phase < table->phases; phase++) {
        uint32_t before = plan->flow_count;
        for (uint32_t to = 0; to < ranks; to++)
            if (timetable_is_full(table, to, phase))
                plan->flows[plan->flow_count++] = timetable_flow(table, phase, to);
        if (plan->flow_count > before)
            plan_end_phase(plan);
    }
}
