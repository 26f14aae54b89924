/* Places each batch of tasks for the lowest peak inlet, given those that run. The best of the
 * heuristics sets a ceiling, which an integer program, or else a rounded linear one, may lower. */

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "sim/placement/peak_program.h"
#include "sim/placement/thermal.h"

/* Of local moves. Later rounds gain next to nothing. */
enum { ROUNDS_MAX = 4 };

struct thermal_lp {
    struct thermal thermal; /* first */
    bool is_separable;
    uint64_t *batches;
    uint64_t *unproven;
};

/* The best sketch so far. */
struct best {
    struct sketch_piece *pieces;
    size_t count;
    double peak;
};

static void keep(struct best *best, const struct sketch *sketch)
{
    best->pieces = mem_resize(best->pieces, sketch->count, sizeof *best->pieces);
    memcpy(best->pieces, sketch->pieces, sketch->count * sizeof *best->pieces);
    best->count = sketch->count;
    best->peak = air_peak(&sketch->air);
}

static bool is_cooler(const struct sketch *sketch, const struct best *best)
{
    return air_peak(&sketch->air) < best->peak - AIR_TIE;
}

static void restore(struct sketch *sketch, const struct best *best)
{
    sketch_lift(sketch);
    sketch->count = best->count;
    for (size_t i = 0; i < best->count; i++) {
        sketch->pieces[i] = best->pieces[i];
        sketch->pieces[i].node = SKETCH_NOWHERE;
        sketch_move(sketch, &sketch->pieces[i], best->pieces[i].node);
    }
}

/* Where memory is short, rules differ in the tasks that they fit. To start those counts for more.
 */
static bool is_better(const struct sketch *sketch, const struct best *best)
{
    for (size_t i = 0; i < MIN(sketch->count, best->count); i++)
        if (sketch->pieces[i].task != best->pieces[i].task)
            return sketch->pieces[i].task->number < best->pieces[i].task->number;
    return sketch->count != best->count ? sketch->count > best->count : is_cooler(sketch, best);
}

static void try_heuristics(struct thermal *thermal, struct best *best)
{
    static sketch_rule *const rules[] = {thermal_level_outlets, thermal_level_tasks, thermal_pack};
    keep(best, &thermal->sketch);
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        thermal_try(thermal, rules[i]);
        if (is_better(&thermal->sketch, best))
            keep(best, &thermal->sketch);
    }
    restore(&thermal->sketch, best);
}

/* Returns whether the piece has found a better node. */
static bool move_if_cooler(struct sketch *sketch, struct sketch_piece *piece)
{
    const struct air *air = &sketch->air;
    uint32_t from = piece->node;
    sketch_move(sketch, piece, SKETCH_NOWHERE);
    uint32_t to = thermal_spare_peak(sketch, piece->memory);
    uint32_t hottest = air_hottest(air);
    struct air_effect here = air_try(air, hottest, from, sketch->nodes[from].slot_w, INFINITY);
    bool moves = to != SKETCH_NOWHERE &&
                 air_is_cooler(air_try(air, hottest, to, sketch->nodes[to].slot_w, INFINITY), here);
    sketch_move(sketch, piece, moves ? to : from);
    return moves;
}

/* This also levels the spots below the peak, about which a program does not care. */
static void improve(struct sketch *sketch)
{
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS_MAX; round++) {
        moved = false;
        for (size_t i = 0; i < sketch->count; i++)
            moved |= move_if_cooler(sketch, &sketch->pieces[i]);
    }
}

/* Whether it makes any difference, on any node, which of the sketch's pieces it gets. */
static bool sizes_matter(const struct sketch *sketch)
{
    const struct sim *sim = sketch->sim;
    double smallest = INFINITY;
    double largest = 0;
    for (size_t i = 0; i < sketch->count; i++) {
        smallest = MIN(smallest, sketch->pieces[i].memory);
        largest = MAX(largest, sketch->pieces[i].memory);
    }
    for (uint32_t node = 0; smallest < largest && node < sim->nodes; node++) {
        const struct sim_node *state = &sim->node_states[node];
        if (largest * (double)MIN(state->free, sketch->count) >
                site_node(sim->site, node)->memory - state->memory &&
            state->free)
            return true;
    }
    return false;
}

static int largest_first(const void *a, const void *b)
{
    const struct sketch_piece *one = a;
    const struct sketch_piece *other = b;
    if (one->memory != other->memory)
        return one->memory > other->memory ? -1 : 1;
    if (one->task != other->task)
        return one->task->number < other->task->number ? -1 : 1;
    return (one->node > other->node) - (one->node < other->node);
}

/* Gives pieces to nodes with a quota left, or else by their heat. Returns whether all fit. */
static bool deal(struct sketch *sketch, struct sketch_piece *pieces, uint32_t count,
                 uint32_t *quotas)
{
    uint32_t nodes = sketch->sim->nodes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = 0;
        while (node < nodes && !(quotas[node] && sketch_fits(sketch, node, pieces[i].memory)))
            node++;
        if (node < nodes)
            quotas[node]--;
        else if ((node = thermal_spare_peak(sketch, pieces[i].memory)) == SKETCH_NOWHERE)
            return false;
        sketch_move(sketch, &pieces[i], node);
    }
    return true;
}

/* Returns whether `best` is then known to be the coolest. */
static bool try_program(struct sketch *sketch, struct best *best, const struct peak_class *classes,
                        size_t class_count, enum lp_kind kind)
{
    sketch_lift(sketch);
    struct peak_answer answer = peak_solve(sketch, classes, class_count, best->peak, kind);
    if (!answer.quotas)
        return answer.is_final;
    bool is_dealt = true;
    for (size_t i = 0, first = 0; is_dealt && i < class_count; first += classes[i++].count)
        is_dealt = deal(sketch, &sketch->pieces[first], classes[i].count,
                        &answer.quotas[i * sketch->sim->nodes]);
    free(answer.quotas);
    if (!is_dealt)
        return false;
    improve(sketch);
    if (is_cooler(sketch, best))
        keep(best, sketch);
    return answer.is_final;
}

static struct peak_class *classify(const struct sketch *sketch, size_t *count)
{
    struct peak_class *classes = NULL;
    for (size_t i = 0; i < sketch->count; i++) {
        if (!i || sketch->pieces[i].memory != sketch->pieces[i - 1].memory)
            *mem_append(classes, *count) = (struct peak_class){sketch->pieces[i].memory, 0};
        classes[*count - 1].count++;
    }
    return classes;
}

/* The linear program takes all pieces to be the smallest, which keeps it small and a lower bound.
 */
static bool try_programs(struct sketch *sketch, struct best *best)
{
    qsort(sketch->pieces, sketch->count, sizeof *sketch->pieces, largest_first);
    const struct peak_class all = {sketch->pieces[sketch->count - 1].memory,
                                   (uint32_t)sketch->count};
    size_t count = 0;
    struct peak_class *classes = sizes_matter(sketch) ? classify(sketch, &count) : NULL;
    bool is_proven = try_program(sketch, best, classes ?: &all, count ?: 1, LP_INTEGER) ||
                     try_program(sketch, best, &all, 1, LP_REAL);
    free(classes);
    return is_proven;
}

/* With no matrix, and slots of equal power, the room warms by as much wherever a piece goes, and
 * racks do not affect each other. Piece by piece is then the best way, as it is for a single one.
 */
static bool is_best_already(const struct thermal_lp *self)
{
    const struct sketch *sketch = &self->thermal.sketch;
    const struct sim *sim = sketch->sim;
    bool is_whole = !sketch->wanted || sketch->count == sim->free_slots || !sim->site->most.memory;
    return is_whole && (sketch->count == 1 || (self->is_separable && !sizes_matter(sketch)));
}

static void refine(struct thermal *thermal)
{
    struct thermal_lp *self = (struct thermal_lp *)thermal;
    struct sketch *sketch = &thermal->sketch;
    ++*self->batches;
    if (is_best_already(self))
        return;
    struct best best = {0};
    try_heuristics(thermal, &best);
    improve(sketch);
    keep(&best, sketch);
    *self->unproven += !try_programs(sketch, &best);
    restore(sketch, &best);
    free(best.pieces);
}

static void decide(struct sim *sim)
{
    thermal_decide(sim->state, thermal_spare_peak, refine);
}

static void *create(struct sim *sim)
{
    struct thermal_lp *self = thermal_create_sized(sim, sizeof *self);
    const struct sketch_node *nodes = self->thermal.sketch.nodes;
    self->is_separable = !sim->site->recirculation;
    for (uint32_t node = 1; node < sim->nodes_max; node++)
        self->is_separable &= nodes[node].slot_w == nodes[0].slot_w;
    self->batches = sim_counter(sim, "batches");
    self->unproven = sim_counter(sim, "unproven_batches");
    return self;
}

SCHEDULER(.name = "thermal-lp", .abilities = CAN_GANG, .create = create, .destroy = thermal_destroy,
          .offer = thermal_offer, .decide = decide)
