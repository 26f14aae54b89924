#include "a2a/planners/packer.h"

#include <sys/param.h>

#include "base/mem.h"

enum {
    PROBES_PER_STEP = 2048, /* a probe tests one route in 64 phases */
    TRIES_PER_STEP = 12,    /* of each kind of blocked place */
    STEPS_PER_TURN = 32,    /* before the next waiting flow has its turn */
    SEED_STEPS = 200,
};

struct packer packer_create(struct routes *routes, enum packer_mode mode, struct random *random)
{
    return (struct packer){occupancy_create(routes, mode == PACKER_ENDS_ONLY), random,
                           .candidates = {mem_array(struct packer_candidate, PROBES_PER_STEP),
                                          mem_array(struct packer_candidate, PROBES_PER_STEP)}};
}

void packer_free(struct packer *packer)
{
    occupancy_free(&packer->occupancy);
    free(packer->waiting);
    free(packer->candidates[0]);
    free(packer->candidates[1]);
}

void packer_reset(struct packer *packer, uint32_t phases)
{
    packer->waiting_count = 0;
    packer->occupancy.phases = 0;
    occupancy_add_phases(&packer->occupancy, phases);
}

void packer_add(struct packer *packer, uint32_t route)
{
    *mem_append(packer->waiting, packer->waiting_count) = route;
}

static void replace(struct packer *packer, struct packer_place place, uint32_t conflict)
{
    if (conflict != OCCUPANCY_NONE)
        occupancy_change(&packer->occupancy, place.phase, conflict, -1);
    occupancy_change(&packer->occupancy, place.phase, place.route, 1);
    packer->newest = place;
}

/* Puts a variant of `route` in the phase. Returns the flow that it ejects, or OCCUPANCY_NONE.
 * Returns `route` if no variant can be placed. */
static uint32_t seed_step(struct packer *packer, uint32_t phase, uint32_t route)
{
    struct routes_range range = routes_variants(packer->occupancy.routes, route);
    struct packer_place best = {phase, route};
    uint32_t ejected = route;
    uint32_t start = random_below(packer->random, range.count);
    for (uint32_t i = 0; i < range.count && ejected != OCCUPANCY_NONE; i++) {
        uint32_t variant =
            range.first + (start + i < range.count ? start + i : start + i - range.count);
        uint32_t other = occupancy_crossing(&packer->occupancy, phase, variant);
        if (other == OCCUPANCY_NONE ||
            (ejected == route && other != OCCUPANCY_SEVERAL && other != packer->newest.route)) {
            best.route = variant;
            ejected = other;
        }
    }
    if (ejected != route)
        replace(packer, best, ejected);
    return ejected;
}

/* Returns the variant that the same flow had in the previous phase, or else `route`. */
static uint32_t previous_variant(const struct occupancy *occupancy, uint32_t phase, uint32_t route)
{
    const struct route *items = occupancy->routes->items;
    if (!phase || !items[route].variants.count)
        return route;
    uint32_t earlier =
        occupancy_holder(occupancy, phase - 1, routes_arcs(occupancy->routes, route)[0]);
    return earlier - items[route].variants.first < items[route].variants.count ? earlier : route;
}

void packer_seed(struct packer *packer, uint32_t phase, uint32_t *routes, uint32_t count)
{
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t route = previous_variant(&packer->occupancy, phase, routes[i]);
        if (occupancy_crossing(&packer->occupancy, phase, route) == OCCUPANCY_NONE)
            occupancy_change(&packer->occupancy, phase, route, 1);
        else
            routes[blocked++] = route;
    }
    for (uint32_t i = 0; i < blocked; i++) {
        uint32_t route = routes[i];
        packer->newest.route = OCCUPANCY_NONE;
        for (uint32_t step = 0, last = OCCUPANCY_NONE;
             route != OCCUPANCY_NONE && route != last && step < SEED_STEPS; step++) {
            last = route;
            route = seed_step(packer, phase, route);
        }
        if (route != OCCUPANCY_NONE)
            packer_add(packer, route);
    }
}

static uint32_t random_bit(struct random *random, uint64_t bits)
{
    uint32_t turn = random_below(random, 64);
    return (turn + (uint32_t)__builtin_ctzll(bits >> turn | bits << (63 - turn) << 1)) % 64;
}

/* Places the route if one of the 64 phases has room, and returns true. Otherwise it notes the
 * candidates for an ejection. */
static bool probe(struct packer *packer, uint32_t word, uint32_t route)
{
    struct occupancy_phases phases = occupancy_probe(&packer->occupancy, word, route);
    packer->probes++;
    if (phases.free) {
        replace(packer,
                (struct packer_place){64 * word + (uint32_t)__builtin_ctzll(phases.free), route},
                OCCUPANCY_NONE);
        return true;
    }
    for (unsigned kind = 0; kind < 2; kind++) {
        packer->candidates[kind][packer->candidate_counts[kind]] =
            (struct packer_candidate){phases.blocked[kind], word, route};
        packer->candidate_counts[kind] += phases.blocked[kind] != 0;
    }
    return false;
}

static bool find_free_place(struct packer *packer, uint32_t route)
{
    struct routes *routes = packer->occupancy.routes;
    struct routes_range range =
        routes_between(routes, routes->items[route].from, routes->items[route].to);
    uint32_t words = howmany(packer->occupancy.phases, 64);
    uint32_t first_word = random_below(packer->random, words);
    uint32_t start = random_below(packer->random, range.count);
    packer->candidate_counts[0] = packer->candidate_counts[1] = 0;
    for (uint32_t n = 0; n < MIN(words, PROBES_PER_STEP / (range.count + 1)); n++) {
        uint32_t word = (first_word + n) % words;
        if (probe(packer, word, route))
            return true;
        for (uint32_t i = start; i < start + range.count; i++)
            if (probe(packer, word, range.first + (i < range.count ? i : i - range.count)))
                return true;
    }
    return false;
}

struct ejection {
    struct packer_place place;
    uint32_t conflicts[OCCUPANCY_CONFLICTS_MAX + 1];
    uint32_t count;
};

/* Picks a random candidate. Returns false if it would undo the last step, swap two flows of the
 * same pair, or eject too many. */
static bool try_candidate(struct packer *packer, unsigned kind, struct ejection *move)
{
    const struct routes *routes = packer->occupancy.routes;
    const struct packer_candidate *candidate =
        &packer->candidates[kind][random_below(packer->random, packer->candidate_counts[kind])];
    move->place = (struct packer_place){
        64 * candidate->word + random_bit(packer->random, candidate->phases), candidate->route};
    move->count = occupancy_conflicts(&packer->occupancy, move->place.phase, candidate->route,
                                      move->conflicts, packer->random);
    packer->probes++;
    for (uint32_t i = 0; i < move->count; i++)
        if ((move->conflicts[i] == packer->newest.route &&
             move->place.phase == packer->newest.phase) ||
            routes_pair(routes, move->conflicts[i]) == routes_pair(routes, candidate->route))
            return false;
    return move->count <= OCCUPANCY_CONFLICTS_MAX;
}

/* Puts a flow in the place of another. Returns the ejected flow, or `route` if there is none. Where
 * everything is full, single swaps go round in circles, so it may eject a second flow, which
 * waits. */
static uint32_t eject(struct packer *packer, uint32_t route, bool may_eject_two)
{
    unsigned first_kind = may_eject_two || random_below(packer->random, 8) == 0;
    for (uint32_t n = 0; n < 2 * TRIES_PER_STEP; n++) {
        unsigned kind = first_kind ^ (n >= TRIES_PER_STEP);
        struct ejection move;
        if (!packer->candidate_counts[kind] || !try_candidate(packer, kind, &move) ||
            (move.count > 1 && !may_eject_two))
            continue;
        if (move.count > 1) {
            occupancy_change(&packer->occupancy, move.place.phase, move.conflicts[1], -1);
            packer_add(packer, move.conflicts[1]);
        }
        replace(packer, move.place, move.conflicts[0]);
        return move.conflicts[0];
    }
    packer->newest.route = OCCUPANCY_NONE; /* a dead end, so allow the last step to be undone */
    return route;
}

static void take_turn(struct packer *packer, uint32_t index, uint32_t steps, bool may_eject_two)
{
    uint32_t route = packer->waiting[index];
    packer->waiting[index] = packer->waiting[--packer->waiting_count];
    for (; !find_free_place(packer, route); steps--, may_eject_two = false) {
        if (!steps) {
            packer_add(packer, route);
            return;
        }
        route = eject(packer, route, may_eject_two);
    }
}

bool packer_place(struct packer *packer, struct packer_limits limits)
{
    for (uint32_t i = packer->waiting_count; i-- > 0;)
        take_turn(packer, i, 0, false);
    uint32_t fewest = packer->waiting_count;
    for (uint64_t last_gain = packer->probes;
         packer->waiting_count && packer->probes - last_gain < limits.stop;) {
        /* Ejecting two flows adds to the waiting ones, so it is allowed only within a margin. */
        bool may_eject_two = packer->probes - last_gain > limits.eject_two &&
                             packer->waiting_count < fewest + fewest / 8 + 4;
        take_turn(packer, random_below(packer->random, packer->waiting_count), STEPS_PER_TURN,
                  may_eject_two);
        if (packer->waiting_count < fewest) {
            fewest = packer->waiting_count;
            last_gain = packer->probes;
        }
    }
    return !packer->waiting_count;
}
