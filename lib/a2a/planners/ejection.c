#include "a2a/planners/ejection.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

enum {
    ROUTES_PER_PROBE = 32, /* of a flow's choices, when it looks for a free place */
    ROUTES_PER_STEP = 4,
    NEAR_MISSES_PER_STEP = 8,
    PHASES_PER_RESOURCE = 1,
    CHAIN_STEPS = 32,
    SHORT_CHAIN_STEPS = 6,
    BRANCHES_MAX = 4, /* how many more flows may wait than at the best moment so far */
    RANDOM_MOVE_ODDS = 8,
    WORK_BASE = 10000000,
    WORK_PER_FLOW = 5,
    PHASES_PER_WORK = 4096,
    WORK_MARGIN = 2, /* for the search getting slower towards its end */
};

void ejection_free(struct ejection *search)
{
    timetable_free(&search->table);
    free(search->waiting);
}

void ejection_defer(struct ejection *search, struct plan_flow flow)
{
    *mem_append(search->waiting, search->waiting_count) = flow;
}

static struct routes_range routes_of(const struct ejection *search, struct plan_flow flow)
{
    const uint16_t *site_of = search->table.routes->network->site_of;
    return choices_of(search->choices, search->table.by_site ? flow.from : site_of[flow.from],
                      flow.to);
}

uint32_t ejection_put_within(struct ejection *search, struct plan_flow flow, uint32_t first,
                             uint32_t end)
{
    struct routes_range range = routes_of(search, flow);
    for (uint32_t phase = first; phase < end; phase++) {
        /* Receivers start at different routes, as they do in d-mod-k. */
        for (uint32_t i = 0; i < range.count; i++) {
            flow.route =
                range.first + (search->choices->by_tables ? i : (flow.to + i) % range.count);
            if (timetable_fits(&search->table, phase, flow)) {
                timetable_put(&search->table, phase, flow);
                return phase;
            }
        }
    }
    return end;
}

struct place {
    struct plan_flow flow;
    uint32_t phase;
};

struct change {
    struct place place;
    bool was_put;
};

struct chain {
    struct ejection *search;
    struct random *random;
    uint64_t work;          /* in probes of one route, and looks at one phase */
    struct place newest;    /* the next step must not eject this flow again */
    struct change *changes; /* since the chain began */
    uint32_t change_count;
    uint64_t *phases; /* scratch, for two bits for each phase */
};

static void put(struct chain *chain, struct place place)
{
    timetable_put(&chain->search->table, place.phase, place.flow);
    *mem_append(chain->changes, chain->change_count) = (struct change){place, true};
}

static struct plan_flow take(struct chain *chain, uint32_t phase, uint32_t to)
{
    struct plan_flow flow = timetable_take(&chain->search->table, phase, to);
    *mem_append(chain->changes, chain->change_count) = (struct change){{flow, phase}, false};
    return flow;
}

static void undo(struct chain *chain)
{
    while (chain->change_count) {
        struct change change = chain->changes[--chain->change_count];
        if (change.was_put)
            timetable_take(&chain->search->table, change.place.phase, change.place.flow.to);
        else
            timetable_put(&chain->search->table, change.place.phase, change.place.flow);
    }
}

/* Returns a place where the flow fits, from phase `first` on, or one whose phase is FABRIC_NONE. */
static struct place find_free(struct chain *chain, struct plan_flow flow, uint32_t first)
{
    struct routes_range range = routes_of(chain->search, flow);
    uint32_t start = range.count > 1 ? random_below(chain->random, range.count) : 0;
    uint32_t phase = FABRIC_NONE;
    for (uint32_t i = 0; i < MIN(range.count, ROUTES_PER_PROBE) && phase == FABRIC_NONE; i++) {
        flow.route = range.first + start;
        start = start + 1 < range.count ? start + 1 : 0;
        phase = timetable_find(&chain->search->table, flow, first);
        chain->work += 1 + chain->search->table.phases / PHASES_PER_WORK;
    }
    return (struct place){flow, phase};
}

static bool put_if_free(struct chain *chain, struct plan_flow flow)
{
    struct place place = find_free(chain, flow, 0);
    if (place.phase != FABRIC_NONE)
        put(chain, place);
    return place.phase != FABRIC_NONE;
}

/* Sets a bit for each phase in which at most one of a flow's resources is full. */
static void mark_near_misses(const struct chain *chain, struct plan_flow flow)
{
    const struct timetable *table = &chain->search->table;
    uint32_t words = howmany(table->phases, 64);
    uint64_t *twice = chain->phases, *once = twice + words;
    memset(twice, 0, 2 * words * sizeof *twice);
    for (uint32_t i = timetable_resource_count(table, flow); i-- > 0;) {
        const uint64_t *full = timetable_full(table, timetable_resource(table, flow, i));
        for (uint32_t word = 0; word < words; word++) {
            twice[word] |= once[word] & full[word];
            once[word] |= full[word];
        }
    }
}

/* Returns a random phase whose bit is clear, or FABRIC_NONE. */
static uint32_t draw_phase(const struct chain *chain, const uint64_t *bits)
{
    uint32_t words = howmany(chain->search->table.phases, 64);
    uint32_t start = random_below(chain->random, 64 * words), turn = start % 64;
    for (uint32_t i = 0, word = start / 64; i < words;
         i++, word = word + 1 < words ? word + 1 : 0) {
        uint64_t clear = ~bits[word] >> turn | ~bits[word] << -turn % 64;
        if (clear)
            return 64 * word + (turn + (uint32_t)__builtin_ctzll(clear)) % 64;
    }
    return FABRIC_NONE;
}

struct move {
    struct place place;
    uint16_t conflicts[TIMETABLE_CONFLICTS_MAX];
    uint32_t count;
    uint32_t stuck; /* how many of them fit nowhere else */
};

/* Makes `best` the move into this place, if that leaves fewer flows stuck, or as many and ejects
 * fewer. */
static void try_place(struct chain *chain, struct place place, struct move *best)
{
    const struct timetable *table = &chain->search->table;
    struct move move = {.place = place};
    move.count = timetable_conflicts(table, place.phase, place.flow, move.conflicts, chain->random);
    chain->work++;
    if (move.count > TIMETABLE_CONFLICTS_MAX)
        return;
    for (uint32_t i = 0; i < move.count; i++) {
        struct plan_flow other = timetable_flow(table, place.phase, move.conflicts[i]);
        if ((other.to == chain->newest.flow.to && place.phase == chain->newest.phase) ||
            (other.to == place.flow.to && other.from == place.flow.from))
            return;
        move.stuck += find_free(chain, other, 0).phase == FABRIC_NONE;
        if (move.stuck > best->stuck || (move.stuck == best->stuck && move.count >= best->count))
            return;
    }
    *best = move;
}

static void try_phases(struct chain *chain, struct plan_flow flow, const uint64_t *excluded,
                       uint32_t count, struct move *best)
{
    for (uint32_t last = FABRIC_NONE; count && best->stuck; count--) {
        uint32_t phase = draw_phase(chain, excluded);
        if (phase == FABRIC_NONE || phase == last)
            return;
        try_place(chain, (struct place){flow, last = phase}, best);
    }
}

/* Tries phases in which only one resource is full, and for each resource some in which it is free.
 * A flow that waits for a scarce resource can gain only there, whatever else is in its way. */
static struct move find_move(struct chain *chain, struct plan_flow flow)
{
    const struct timetable *table = &chain->search->table;
    struct routes_range range = routes_of(chain->search, flow);
    struct move best = {.stuck = TIMETABLE_CONFLICTS_MAX};
    for (uint32_t i = 0; i < MIN(range.count, ROUTES_PER_STEP) && best.stuck; i++) {
        flow.route = range.first + random_below(chain->random, range.count);
        mark_near_misses(chain, flow);
        chain->work++;
        try_phases(chain, flow, chain->phases, NEAR_MISSES_PER_STEP, &best);
        for (uint32_t n = timetable_resource_count(table, flow); n-- > 0;)
            try_phases(chain, flow, timetable_full(table, timetable_resource(table, flow, n)),
                       PHASES_PER_RESOURCE, &best);
    }
    return best;
}

/* Returns a move into any phase. In a small and full timetable, the best moves may only take two
 * flows back and forth. */
static struct move random_move(struct chain *chain, struct plan_flow flow)
{
    struct move move = {.stuck = TIMETABLE_CONFLICTS_MAX};
    struct routes_range range = routes_of(chain->search, flow);
    flow.route = range.first + random_below(chain->random, range.count);
    try_place(chain, (struct place){flow, random_below(chain->random, chain->search->table.phases)},
              &move);
    return move;
}

/* Makes the move, and places the ejected flows that fit. Lists the others, and returns how many. */
static uint32_t make_move(struct chain *chain, struct move move, struct plan_flow *stuck)
{
    for (uint32_t i = 0; i < move.count; i++)
        stuck[i] = take(chain, move.place.phase, move.conflicts[i]);
    put(chain, chain->newest = move.place);
    uint32_t count = 0;
    for (uint32_t i = 0; i < move.count; i++)
        if (!put_if_free(chain, stuck[i]))
            stuck[count++] = stuck[i];
    return count;
}

/* Tries to place a flow that waited. What is left over waits again. With `may_branch`, the first
 * step may leave two flows stuck, which gets the search out of a corner. */
static void run_chain(struct chain *chain, struct plan_flow first, bool may_branch)
{
    struct ejection *search = chain->search;
    struct plan_flow stuck[TIMETABLE_CONFLICTS_MAX] = {first};
    chain->change_count = 0;
    chain->newest.phase = FABRIC_NONE;
    uint32_t count = !put_if_free(chain, first);
    for (uint32_t steps = search->disturbs_little ? SHORT_CHAIN_STEPS : CHAIN_STEPS;
         steps && count == 1; steps--) {
        struct move move = may_branch && random_below(chain->random, RANDOM_MOVE_ODDS) == 0
                               ? random_move(chain, stuck[0])
                               : find_move(chain, stuck[0]);
        if (move.stuck > 1U + may_branch)
            break;
        count = make_move(chain, move, stuck);
        may_branch = false;
    }
    if (count && search->disturbs_little) {
        undo(chain);
        stuck[0] = first;
        count = 1;
    }
    while (count)
        ejection_defer(search, stuck[--count]);
}

/* The flows of one pair often wait in a row, and each then goes on where the last one stopped. */
static void place_those_that_fit(struct chain *chain)
{
    struct ejection *search = chain->search;
    struct place last = {.phase = 0};
    uint32_t left = 0;
    for (uint32_t i = 0; i < search->waiting_count; i++) {
        struct plan_flow flow = search->waiting[i];
        bool goes_on = flow.from == last.flow.from && flow.to == last.flow.to &&
                       routes_of(search, flow).count == 1;
        last = find_free(chain, flow, goes_on ? last.phase : 0);
        if (last.phase == FABRIC_NONE)
            search->waiting[left++] = flow;
        else
            timetable_put(&search->table, last.phase, last.flow);
    }
    search->waiting_count = left;
}

/* Runs chains for some work, and returns by how many the waiting flows fell below `fewest`. */
static uint32_t run_chains(struct chain *chain, uint64_t work, uint32_t *fewest)
{
    struct ejection *search = chain->search;
    uint32_t before = *fewest;
    for (uint64_t end = chain->work + work; search->waiting_count && chain->work < end;) {
        struct plan_flow *pick =
            &search->waiting[random_below(chain->random, search->waiting_count)];
        struct plan_flow flow = *pick;
        *pick = search->waiting[--search->waiting_count];
        run_chain(chain, flow,
                  !search->disturbs_little && search->waiting_count < *fewest + BRANCHES_MAX);
        *fewest = MIN(*fewest, search->waiting_count);
    }
    return before - *fewest;
}

/* Returns a small part of the phases that the waiting flows would need alone, since a new phase
 * also makes room in all the others. */
static uint32_t phases_to_add(const struct ejection *search)
{
    const struct timetable *table = &search->table;
    AUTO_FREE uint32_t *loads =
        mem_array(uint32_t, table->first_arc + table->routes->network->arc_count);
    uint32_t highest = 0;
    for (uint32_t i = 0; i < search->waiting_count; i++) {
        struct plan_flow flow = search->waiting[i];
        struct routes_range range = routes_of(search, flow);
        flow.route = range.first + i % range.count;
        for (uint32_t n = timetable_resource_count(table, flow); n-- > 0;) {
            uint32_t resource = timetable_resource(table, flow, n);
            highest += ++loads[resource] >
                       highest * (table->starts[resource + 1] - table->starts[resource]);
        }
    }
    return MAX(highest / 32, 1);
}

/* The work is limited, in proportion to the flows. Whenever the rest of it would not do at the
 * present rate, phases are added; while much is left, only few at a time. */
bool ejection_place(struct ejection *search, uint32_t phases_max, struct planner_context *context)
{
    uint64_t budget =
        WORK_BASE + (uint64_t)WORK_PER_FLOW * network_flow_count(search->table.routes->network);
    struct chain chain = {search, .random = &context->random};
    uint32_t total = search->waiting_count;
    place_those_that_fit(&chain);
    for (uint32_t fewest = search->waiting_count; search->waiting_count;) {
        context->progress("placing flows", total - MIN(total, search->waiting_count), total);
        chain.phases =
            mem_resize(chain.phases, 2 * howmany(search->table.phases, 64), sizeof *chain.phases);
        uint64_t left = budget - MIN(budget, chain.work);
        uint64_t window = MIN(left / 256, 2000 * (uint64_t)fewest + 100000) + 1000;
        uint64_t gain = run_chains(&chain, window, &fewest);
        if (gain * left >= WORK_MARGIN * window * fewest)
            continue;
        uint32_t count = phases_to_add(search);
        if (left > budget / 2)
            count = MIN(count, search->table.phases / 256 + 1);
        if (search->table.phases + count > phases_max)
            break;
        timetable_add_phases(&search->table, count);
    }
    free(chain.changes);
    free(chain.phases);
    return !search->waiting_count;
}
