#include "a2a/packer.h"

#include <sys/param.h>

#include "a2a/board.h"
#include "base/mem.h"

enum {
    LOOKS_PER_STEP = 2048, /* a look is at one route in 64 phases */
    TRIES_PER_STEP = 12,   /* of each kind of blocked place */
    STEPS_PER_TURN = 32,   /* before the next waiting flow has its turn */
    SEED_STEPS = 200,
};

struct place {
    uint32_t phase;
    uint32_t route;
};

/* Blocked places for one route. */
struct lead {
    uint64_t phases;
    uint32_t word;
    uint32_t route;
};

struct packer {
    struct board board;
    struct random *random;
    uint32_t *waiting;
    uint32_t waiting_count;
    struct lead *leads[2];
    uint32_t lead_counts[2];
    struct place newest; /* which the next step must not undo */
    uint64_t looks;
};

struct packer *packer_create(struct routes *routes, enum packer_care care, struct random *random)
{
    struct packer *packer = mem_new(struct packer);
    packer->board = board_create(routes, care == PACKER_ROUGH);
    packer->random = random;
    packer->leads[0] = mem_array(struct lead, LOOKS_PER_STEP);
    packer->leads[1] = mem_array(struct lead, LOOKS_PER_STEP);
    return packer;
}

void packer_destroy(struct packer *packer)
{
    if (!packer)
        return;
    board_free(&packer->board);
    free(packer->waiting);
    free(packer->leads[0]);
    free(packer->leads[1]);
    free(packer);
}

void packer_clear(struct packer *packer)
{
    board_clear(&packer->board);
    packer->waiting_count = 0;
}

void packer_add_phases(struct packer *packer, uint32_t count)
{
    board_add_phases(&packer->board, count);
}

uint32_t packer_phases(const struct packer *packer)
{
    return packer->board.phases;
}

void packer_add(struct packer *packer, uint32_t route)
{
    *mem_append(packer->waiting, packer->waiting_count) = route;
}

uint32_t packer_waiting(const struct packer *packer, const uint32_t **routes)
{
    *routes = packer->waiting;
    return packer->waiting_count;
}

uint32_t packer_list(const struct packer *packer, uint32_t phase, uint32_t *routes)
{
    return board_list(&packer->board, phase, routes);
}

static void replace(struct packer *packer, struct place place, uint32_t obstacle)
{
    if (obstacle != BOARD_NOBODY)
        board_take(&packer->board, place.phase, obstacle);
    board_put(&packer->board, place.phase, place.route);
    packer->newest = place;
}

/* Puts a variant of `route` in the phase. Returns the flow that it displaces, BOARD_NOBODY, or
 * `route` if it cannot. */
static uint32_t seed_step(struct packer *packer, uint32_t phase, uint32_t route)
{
    struct routes_range range = routes_variants(packer->board.routes, route);
    struct place best = {phase, route};
    uint32_t displaced = route;
    uint32_t start = random_below(packer->random, range.count);
    for (uint32_t i = 0; i < range.count && displaced != BOARD_NOBODY; i++) {
        uint32_t variant =
            range.first + (start + i < range.count ? start + i : start + i - range.count);
        uint32_t other = board_crossing(&packer->board, phase, variant);
        if (other == BOARD_NOBODY ||
            (displaced == route && other != BOARD_SEVERAL && other != packer->newest.route)) {
            best.route = variant;
            displaced = other;
        }
    }
    if (displaced != route)
        replace(packer, best, displaced);
    return displaced;
}

/* The variant that the same flow had in the phase before, if it was there. */
static uint32_t as_before(const struct board *board, uint32_t phase, uint32_t route)
{
    const struct route *items = board->routes->items;
    if (!phase || !items[route].variants.count)
        return route;
    uint32_t earlier = board_holder(board, phase - 1, routes_arcs(board->routes, route)[0]);
    return earlier - items[route].variants.first < items[route].variants.count ? earlier : route;
}

void packer_seed(struct packer *packer, uint32_t phase, uint32_t *routes, uint32_t count)
{
    uint32_t hindered = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t route = as_before(&packer->board, phase, routes[i]);
        if (board_crossing(&packer->board, phase, route) == BOARD_NOBODY)
            board_put(&packer->board, phase, route);
        else
            routes[hindered++] = route;
    }
    for (uint32_t i = 0; i < hindered; i++) {
        uint32_t route = routes[i];
        packer->newest.route = BOARD_NOBODY;
        for (uint32_t step = 0, last = BOARD_NOBODY;
             route != BOARD_NOBODY && route != last && step < SEED_STEPS; step++) {
            last = route;
            route = seed_step(packer, phase, route);
        }
        if (route != BOARD_NOBODY)
            packer_add(packer, route);
    }
}

static uint32_t random_bit(struct random *random, uint64_t bits)
{
    uint32_t turn = random_below(random, 64);
    return (turn + (uint32_t)__builtin_ctzll(bits >> turn | bits << (63 - turn) << 1)) % 64;
}

/* Notes the leads, until it finds a place that is free. */
static bool look_at(struct packer *packer, uint32_t word, uint32_t route)
{
    struct board_chances chances = board_look(&packer->board, word, route);
    packer->looks++;
    if (chances.free) {
        replace(packer, (struct place){64 * word + (uint32_t)__builtin_ctzll(chances.free), route},
                BOARD_NOBODY);
        return true;
    }
    for (unsigned kind = 0; kind < 2; kind++) {
        packer->leads[kind][packer->lead_counts[kind]] =
            (struct lead){chances.blocked[kind], word, route};
        packer->lead_counts[kind] += chances.blocked[kind] != 0;
    }
    return false;
}

static bool find_free_place(struct packer *packer, uint32_t route)
{
    struct routes *routes = packer->board.routes;
    struct routes_range range =
        routes_between(routes, routes->items[route].from, routes->items[route].to);
    uint32_t words = howmany(packer->board.phases, 64);
    uint32_t first_word = random_below(packer->random, words);
    uint32_t start = random_below(packer->random, range.count);
    packer->lead_counts[0] = packer->lead_counts[1] = 0;
    for (uint32_t n = 0; n < MIN(words, LOOKS_PER_STEP / (range.count + 1)); n++) {
        uint32_t word = (first_word + n) % words;
        if (look_at(packer, word, route))
            return true;
        for (uint32_t i = start; i < start + range.count; i++)
            if (look_at(packer, word, range.first + (i < range.count ? i : i - range.count)))
                return true;
    }
    return false;
}

struct displacement {
    struct place place;
    uint32_t obstacles[BOARD_OBSTACLES_MAX + 1];
    uint32_t count;
};

/* False if it would undo the last step, or swap a flow for its like. */
static bool follow_lead(struct packer *packer, unsigned kind, struct displacement *move)
{
    const struct routes *routes = packer->board.routes;
    const struct lead *lead =
        &packer->leads[kind][random_below(packer->random, packer->lead_counts[kind])];
    move->place =
        (struct place){64 * lead->word + random_bit(packer->random, lead->phases), lead->route};
    move->count = board_obstacles(&packer->board, move->place.phase, lead->route, move->obstacles,
                                  packer->random);
    packer->looks++;
    for (uint32_t i = 0; i < move->count; i++)
        if ((move->obstacles[i] == packer->newest.route &&
             move->place.phase == packer->newest.phase) ||
            routes_pair(routes, move->obstacles[i]) == routes_pair(routes, lead->route))
            return false;
    return move->count <= BOARD_OBSTACLES_MAX;
}

/* Puts a flow in the place of another, and returns that, or `route` if it cannot. Where all is
 * full, single swaps go round in circles, so with `boldly` it may displace a second, which waits.
 */
static uint32_t displace(struct packer *packer, uint32_t route, bool boldly)
{
    unsigned first_kind = boldly || random_below(packer->random, 8) == 0;
    for (uint32_t n = 0; n < 2 * TRIES_PER_STEP; n++) {
        unsigned kind = first_kind ^ (n >= TRIES_PER_STEP);
        struct displacement move;
        if (!packer->lead_counts[kind] || !follow_lead(packer, kind, &move) ||
            (move.count > 1 && !boldly))
            continue;
        if (move.count > 1) {
            board_take(&packer->board, move.place.phase, move.obstacles[1]);
            packer_add(packer, move.obstacles[1]);
        }
        replace(packer, move.place, move.obstacles[0]);
        return move.obstacles[0];
    }
    packer->newest.route = BOARD_NOBODY; /* a dead end, which only going back gets out of */
    return route;
}

static void take_turn(struct packer *packer, uint32_t index, uint32_t steps, bool boldly)
{
    uint32_t route = packer->waiting[index];
    packer->waiting[index] = packer->waiting[--packer->waiting_count];
    for (; !find_free_place(packer, route); steps--, boldly = false) {
        if (!steps) {
            packer_add(packer, route);
            return;
        }
        route = displace(packer, route, boldly);
    }
}

bool packer_settle(struct packer *packer, struct packer_patience patience)
{
    for (uint32_t i = packer->waiting_count; i-- > 0;)
        take_turn(packer, i, 0, false);
    uint32_t fewest = packer->waiting_count;
    for (uint64_t gained = packer->looks;
         packer->waiting_count && packer->looks - gained < patience.give_up;) {
        /* Boldness may set it back, but only so far. */
        bool boldly = packer->looks - gained > patience.get_bold &&
                      packer->waiting_count < fewest + fewest / 8 + 4;
        take_turn(packer, random_below(packer->random, packer->waiting_count), STEPS_PER_TURN,
                  boldly);
        if (packer->waiting_count < fewest) {
            fewest = packer->waiting_count;
            gained = packer->looks;
        }
    }
    return !packer->waiting_count;
}
