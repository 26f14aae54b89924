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

/* The best trial so far. */
struct best {
    struct trial_placement_piece *pieces;
    size_t count;
    double peak;
};

static void keep(struct best *best, const struct trial_placement *trial)
{
    best->pieces = mem_resize(best->pieces, trial->count, sizeof *best->pieces);
    memcpy(best->pieces, trial->pieces, trial->count * sizeof *best->pieces);
    best->count = trial->count;
    best->peak = inlet_model_peak(&trial->inlets);
}

static bool is_cooler(const struct trial_placement *trial, const struct best *best)
{
    return inlet_model_peak(&trial->inlets) < best->peak - INLET_MODEL_TIE;
}

static void restore(struct trial_placement *trial, const struct best *best)
{
    trial_placement_lift(trial);
    trial->count = best->count;
    for (size_t i = 0; i < best->count; i++) {
        trial->pieces[i] = best->pieces[i];
        trial->pieces[i].node = TRIAL_PLACEMENT_NOWHERE;
        trial_placement_move(trial, &trial->pieces[i], best->pieces[i].node);
    }
}

/* Where memory is short, rules differ in the tasks that they fit. To start those counts for more.
 */
static bool is_better(const struct trial_placement *trial, const struct best *best)
{
    for (size_t i = 0; i < MIN(trial->count, best->count); i++)
        if (trial->pieces[i].task != best->pieces[i].task)
            return trial->pieces[i].task->number < best->pieces[i].task->number;
    return trial->count != best->count ? trial->count > best->count : is_cooler(trial, best);
}

static void try_heuristics(struct thermal *thermal, struct best *best)
{
    static trial_placement_rule *const rules[] = {thermal_level_outlets, thermal_level_tasks,
                                                  thermal_pack};
    keep(best, &thermal->trial);
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        thermal_try(thermal, rules[i]);
        if (is_better(&thermal->trial, best))
            keep(best, &thermal->trial);
    }
    restore(&thermal->trial, best);
}

/* Returns whether the piece has found a better node. */
static bool move_if_cooler(struct trial_placement *trial, struct trial_placement_piece *piece)
{
    const struct inlet_model *inlets = &trial->inlets;
    uint32_t from = piece->node;
    trial_placement_move(trial, piece, TRIAL_PLACEMENT_NOWHERE);
    uint32_t to = thermal_spare_peak(trial, piece->memory);
    uint32_t hottest = inlet_model_hottest(inlets);
    struct inlet_model_effect here =
        inlet_model_try(inlets, hottest, from, trial->nodes[from].slot_w, INFINITY);
    bool moves = to != TRIAL_PLACEMENT_NOWHERE &&
                 inlet_model_is_cooler(
                     inlet_model_try(inlets, hottest, to, trial->nodes[to].slot_w, INFINITY), here);
    trial_placement_move(trial, piece, moves ? to : from);
    return moves;
}

/* This also levels the spots below the peak, about which a program does not care. */
static void improve(struct trial_placement *trial)
{
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS_MAX; round++) {
        moved = false;
        for (size_t i = 0; i < trial->count; i++)
            moved |= move_if_cooler(trial, &trial->pieces[i]);
    }
}

/* Whether it makes any difference, on any node, which of the trial's pieces it gets. */
static bool sizes_matter(const struct trial_placement *trial)
{
    const struct sim *sim = trial->sim;
    double smallest = INFINITY;
    double largest = 0;
    for (size_t i = 0; i < trial->count; i++) {
        smallest = MIN(smallest, trial->pieces[i].memory);
        largest = MAX(largest, trial->pieces[i].memory);
    }
    for (uint32_t node = 0; smallest < largest && node < sim->nodes; node++) {
        const struct sim_node *state = &sim->node_states[node];
        if (largest * (double)MIN(state->free, trial->count) >
                cluster_node(sim->cluster, node)->size.memory - state->used.memory &&
            state->free)
            return true;
    }
    return false;
}

static int largest_first(const void *a, const void *b)
{
    const struct trial_placement_piece *one = a;
    const struct trial_placement_piece *other = b;
    if (one->memory != other->memory)
        return one->memory > other->memory ? -1 : 1;
    if (one->task != other->task)
        return one->task->number < other->task->number ? -1 : 1;
    return (one->node > other->node) - (one->node < other->node);
}

/* Gives pieces to nodes with a quota left, or else by their heat. Returns whether all fit. */
static bool deal(struct trial_placement *trial, struct trial_placement_piece *pieces,
                 uint32_t count, uint32_t *quotas)
{
    uint32_t nodes = trial->sim->nodes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = 0;
        while (node < nodes &&
               !(quotas[node] && trial_placement_fits(trial, node, pieces[i].memory)))
            node++;
        if (node < nodes)
            quotas[node]--;
        else if ((node = thermal_spare_peak(trial, pieces[i].memory)) == TRIAL_PLACEMENT_NOWHERE)
            return false;
        trial_placement_move(trial, &pieces[i], node);
    }
    return true;
}

/* Returns whether `best` is then known to be the coolest. */
static bool try_program(struct trial_placement *trial, struct best *best,
                        const struct peak_class *classes, size_t class_count, enum lp_kind kind)
{
    trial_placement_lift(trial);
    struct peak_answer answer = peak_solve(trial, classes, class_count, best->peak, kind);
    if (!answer.quotas)
        return answer.is_final;
    bool is_dealt = true;
    for (size_t i = 0, first = 0; is_dealt && i < class_count; first += classes[i++].count)
        is_dealt = deal(trial, &trial->pieces[first], classes[i].count,
                        &answer.quotas[i * trial->sim->nodes]);
    free(answer.quotas);
    if (!is_dealt)
        return false;
    improve(trial);
    if (is_cooler(trial, best))
        keep(best, trial);
    return answer.is_final;
}

static struct peak_class *classify(const struct trial_placement *trial, size_t *count)
{
    struct peak_class *classes = NULL;
    for (size_t i = 0; i < trial->count; i++) {
        if (!i || trial->pieces[i].memory != trial->pieces[i - 1].memory)
            *mem_append(classes, *count) = (struct peak_class){trial->pieces[i].memory, 0};
        classes[*count - 1].count++;
    }
    return classes;
}

/* The linear program takes all pieces to be the smallest, which keeps it small and a lower bound.
 */
static bool try_programs(struct trial_placement *trial, struct best *best)
{
    qsort(trial->pieces, trial->count, sizeof *trial->pieces, largest_first);
    const struct peak_class all = {trial->pieces[trial->count - 1].memory, (uint32_t)trial->count};
    size_t count = 0;
    struct peak_class *classes = sizes_matter(trial) ? classify(trial, &count) : NULL;
    bool is_proven = try_program(trial, best, classes ?: &all, count ?: 1, LP_INTEGER) ||
                     try_program(trial, best, &all, 1, LP_REAL);
    free(classes);
    return is_proven;
}

/* With no matrix, and slots of equal power, the room warms by as much wherever a piece goes, and
 * racks do not affect each other. Piece by piece is then the best way, as it is for a single one.
 */
static bool is_best_already(const struct thermal_lp *self)
{
    const struct trial_placement *trial = &self->thermal.trial;
    const struct sim *sim = trial->sim;
    bool is_whole =
        !trial->wanted || trial->count == sim->free_slots || !sim->cluster->most.size.memory;
    return is_whole && (trial->count == 1 || (self->is_separable && !sizes_matter(trial)));
}

static void refine(struct thermal *thermal)
{
    struct thermal_lp *self = (struct thermal_lp *)thermal;
    struct trial_placement *trial = &thermal->trial;
    ++*self->batches;
    if (is_best_already(self))
        return;
    struct best best = {0};
    try_heuristics(thermal, &best);
    improve(trial);
    keep(&best, trial);
    *self->unproven += !try_programs(trial, &best);
    restore(trial, &best);
    free(best.pieces);
}

static void decide(struct sim *sim)
{
    thermal_decide(sim->state, thermal_spare_peak, refine);
}

static void *create(struct sim *sim)
{
    struct thermal_lp *self = thermal_create_sized(sim, sizeof *self);
    const struct trial_placement_node *nodes = self->thermal.trial.nodes;
    self->is_separable = !sim->cluster->recirculation;
    for (uint32_t node = 1; node < sim->nodes_max; node++)
        self->is_separable &= nodes[node].slot_w == nodes[0].slot_w;
    self->batches = sim_counter(sim, "batches");
    self->unproven = sim_counter(sim, "unproven_batches");
    return self;
}

SCHEDULER(.name = "thermal-lp", .abilities = CAN_GANG, .create = create, .destroy = thermal_destroy,
          .offer = thermal_offer, .decide = decide)
