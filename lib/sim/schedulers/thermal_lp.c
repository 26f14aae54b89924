/* Places each batch of tasks for the lowest peak inlet, given those that run. The best of the
 * heuristics sets a ceiling, which an integer program, or else a rounded linear one, may lower. */

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "graph/lp.h"
#include "sim/placement/thermal.h"

/* These limit work and not time, so that results repeat. The cost of a branch is proportional to
 * the number of coefficients, so SEARCH_MAX limits their product. */
enum { INTEGERS_MAX = 128, COEFFICIENTS_MAX = 100000, SEARCH_MAX = 500000, BRANCHES_MAX = 2000 };

/* The least improvement that counts, in the program's units. GLPK cannot tell much less from 0. */
#define GAIN 1e-6

/* Pieces that the program treats as interchangeable. */
struct peak_class {
    struct resources need;
    uint32_t count;
};

struct peak_answer {
    bool is_final;    /* no placement is cooler than the quotas, or without them than the ceiling */
    uint32_t *quotas; /* pieces, by class and then by node; or NULL. The caller frees it. */
};

struct candidate {
    uint32_t node;
    uint32_t most; /* pieces */
};

/* The linear or integer program that minimises the peak inlet. It has a variable for the pieces of
 * each class on each node. One more, the excess, is how far the highest local rise of a hot spot
 * gets above the present one. The cost is the excess plus the rise of the whole room. */
struct program {
    const struct trial_placement *trial;
    const struct peak_class *classes;
    size_t class_count;
    uint32_t pieces;
    double hottest;  /* the highest local rise of any spot */
    double headroom; /* from peak to ceiling; the unit of heat, to keep numbers near 1 */

    struct candidate *candidates;
    size_t candidate_count;
    bool *can_peak;      /* by spot; the rows of the others stay empty */
    size_t coefficients; /* in the spots' rows, for all classes */
    struct lp *lp;       /* its first rows are the spots', and then the classes' */
    uint32_t cost_row;
};

/* Returns how many pieces `node` can take before they alone reach the ceiling. This bound is much
 * tighter than the relaxation, which would spread a piece over nodes too hot for a whole one. */
static uint32_t most_below_ceiling(const struct program *self, uint32_t node)
{
    const struct trial_placement *trial = self->trial;
    const struct inlet_model *inlets = &trial->inlets;
    double most = MIN(trial_placement_room(trial, node, self->classes[self->class_count - 1].need),
                      self->pieces);
    for (uint32_t spot = inlet_model_first_spot(inlets, node);
         spot < inlet_model_end_spot(inlets, node) && most >= 1; spot++) {
        double each = (inlets->room_per_watt + inlet_model_per_watt(inlets, spot, node)) *
                      trial->nodes[node].slot_w;
        double left = self->hottest - inlets->spots[spot] + self->headroom * (1 - GAIN);
        if (each * most > left)
            most = left / each;
    }
    return (uint32_t)most;
}

/* Without a matrix, a node is left out if higher nodes of the same rack and power have room for all
 * the pieces. */
static void find_candidates(struct program *self)
{
    const struct trial_placement *trial = self->trial;
    const struct cluster *cluster = trial->sim->cluster;
    AUTO_FREE struct above {
        double slot_w;
        uint64_t room;
    } *racks = mem_array(struct above, cluster->rack_count);
    for (uint32_t node = trial->sim->nodes; node--;) {
        if (!trial_placement_fits(trial, node, (struct resources){.cpus = 1}))
            continue;
        struct above *above = &racks[cluster->rack_of[node]];
        if (cluster->recirculation || above->slot_w != trial->nodes[node].slot_w)
            *above = (struct above){trial->nodes[node].slot_w, 0};
        uint32_t most = above->room < self->pieces ? most_below_ceiling(self, node) : 0;
        above->room += trial_placement_room(trial, node, self->classes[0].need);
        if (most)
            *mem_append(self->candidates, self->candidate_count) = (struct candidate){node, most};
    }
}

/* Finds the spots that can become the hottest. Most cannot, even if every piece warms them. */
static void find_spots(struct program *self)
{
    const struct inlet_model *inlets = &self->trial->inlets;
    AUTO_FREE double *worst = mem_array(double, inlets->spot_count);
    AUTO_FREE uint32_t *sources = mem_array(uint32_t, inlets->spot_count);
    for (size_t i = 0; i < self->candidate_count; i++) {
        uint32_t node = self->candidates[i].node;
        for (uint32_t spot = inlet_model_first_spot(inlets, node);
             spot < inlet_model_end_spot(inlets, node); spot++) {
            double each =
                inlet_model_per_watt(inlets, spot, node) * self->trial->nodes[node].slot_w;
            worst[spot] = MAX(worst[spot], each);
            sources[spot] += each > 0;
        }
    }
    self->can_peak = mem_array(bool, inlets->spot_count);
    for (uint32_t spot = 0; spot < inlets->spot_count; spot++) {
        self->can_peak[spot] = inlets->spots[spot] + worst[spot] * self->pieces > self->hottest;
        self->coefficients += self->can_peak[spot] ? sources[spot] * self->class_count : 0;
    }
}

static bool has_room_for_all(const struct program *self)
{
    uint64_t room = 0;
    for (size_t i = 0; i < self->candidate_count; i++)
        room += self->candidates[i].most;
    return room >= self->pieces;
}

static void add_rows(struct program *self)
{
    const struct inlet_model *inlets = &self->trial->inlets;
    for (uint32_t spot = 0; spot < inlets->spot_count; spot++)
        lp_add_row(self->lp, -INFINITY, (self->hottest - inlets->spots[spot]) / self->headroom);
    for (size_t i = 0; i < self->class_count; i++)
        lp_add_row(self->lp, self->classes[i].count, self->classes[i].count);
    self->cost_row = lp_add_row(self->lp, -INFINITY, 1 - GAIN);
}

static void add_candidate(struct program *self, struct candidate candidate, enum lp_kind kind)
{
    const struct inlet_model *inlets = &self->trial->inlets;
    const struct trial_placement_node *state = &self->trial->nodes[candidate.node];
    bool is_shared = self->class_count > 1;
    uint32_t slots_row = is_shared ? lp_add_row(self->lp, -INFINITY, candidate.most) : 0;
    uint32_t memory_row = is_shared ? lp_add_row(self->lp, -INFINITY, 1) : 0;
    double watts = state->slot_w / self->headroom;
    for (uint32_t i = 0; i < self->class_count; i++) {
        struct resources need = self->classes[i].need;
        uint32_t most =
            MIN(candidate.most, trial_placement_room(self->trial, candidate.node, need));
        for (uint32_t spot = inlet_model_first_spot(inlets, candidate.node);
             spot < inlet_model_end_spot(inlets, candidate.node); spot++)
            if (self->can_peak[spot])
                lp_put(self->lp, spot, inlet_model_per_watt(inlets, spot, candidate.node) * watts);
        lp_put(self->lp, inlets->spot_count + i, 1);
        lp_put(self->lp, self->cost_row, inlets->room_per_watt * watts);
        if (is_shared)
            lp_put(self->lp, slots_row, 1);
        if (is_shared && most && need.memory > 0)
            lp_put(self->lp, memory_row, need.memory / state->room.memory);
        lp_add_column(self->lp, kind, inlets->room_per_watt * watts, most);
    }
}

static void add_excess(struct program *self)
{
    for (uint32_t spot = 0; spot < self->trial->inlets.spot_count; spot++)
        lp_put(self->lp, spot, -1);
    lp_put(self->lp, self->cost_row, 1);
    lp_add_column(self->lp, LP_REAL, 1, INFINITY);
}

static uint32_t *read_quotas(const struct program *self)
{
    size_t nodes = self->trial->sim->nodes;
    uint32_t *quotas = mem_array(uint32_t, self->class_count * nodes);
    uint32_t column = 0;
    for (size_t i = 0; i < self->candidate_count; i++)
        for (size_t k = 0; k < self->class_count; k++)
            quotas[k * nodes + self->candidates[i].node] =
                (uint32_t)(lp_value(self->lp, column++) + GAIN);
    return quotas;
}

static struct peak_answer solve(struct program *self, enum lp_kind kind)
{
    self->lp = lp_create();
    add_rows(self);
    for (size_t i = 0; i < self->candidate_count; i++)
        add_candidate(self, self->candidates[i], kind);
    add_excess(self);
    uint32_t branches = (uint32_t)MIN(SEARCH_MAX / (self->coefficients + 1), BRANCHES_MAX);
    enum lp_result result =
        kind == LP_INTEGER ? lp_search(self->lp, branches) : lp_solve(self->lp, NEVER);
    struct peak_answer answer = {result == LP_INFEASIBLE ||
                                     (result == LP_SOLVED && kind == LP_INTEGER),
                                 lp_has_point(self->lp) ? read_quotas(self) : NULL};
    lp_destroy(self->lp);
    return answer;
}

static bool is_small(const struct program *self, enum lp_kind kind)
{
    return self->coefficients <= COEFFICIENTS_MAX &&
           (kind == LP_REAL || self->candidate_count * self->class_count <= INTEGERS_MAX);
}

/* Looks for a placement whose peak is below `ceiling`. The trial's pieces must have no nodes, and
 * the largest class must be first. With LP_REAL, the quotas are rounded down. A program that is too
 * large is not solved, and its answer is empty. */
static struct peak_answer peak_solve(const struct trial_placement *trial,
                                     const struct peak_class *classes, size_t class_count,
                                     double ceiling, enum lp_kind kind)
{
    struct program self = {.trial = trial,
                           .classes = classes,
                           .class_count = class_count,
                           .pieces = (uint32_t)trial->count,
                           .hottest = trial->inlets.spots[inlet_model_hottest(&trial->inlets)],
                           .headroom = ceiling - inlet_model_peak(&trial->inlets)};
    if (self.headroom > INLET_MODEL_TIE)
        find_candidates(&self);
    find_spots(&self);
    struct peak_answer answer = {.is_final = !has_room_for_all(&self)};
    if (!answer.is_final && is_small(&self, kind))
        answer = solve(&self, kind);
    free(self.candidates);
    free(self.can_peak);
    return answer;
}

/* The most rounds of local search. Later rounds gain next to nothing. */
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
    trial_placement_unassign(trial);
    trial->count = best->count;
    for (size_t i = 0; i < best->count; i++) {
        trial->pieces[i] = best->pieces[i];
        trial->pieces[i].node = TRIAL_PLACEMENT_NOWHERE;
        trial_placement_move(trial, &trial->pieces[i], best->pieces[i].node);
    }
}

/* If memory is short, the rules fit different tasks. Starting older tasks, and then more tasks,
 * matters more than heat. */
static bool is_better(const struct trial_placement *trial, const struct best *best)
{
    for (size_t i = 0; i < MIN(trial->count, best->count); i++)
        if (trial->pieces[i].task != best->pieces[i].task)
            return trial->pieces[i].task->number < best->pieces[i].task->number;
    return trial->count != best->count ? trial->count > best->count : is_cooler(trial, best);
}

static void try_heuristics(struct thermal *thermal, struct best *best)
{
    static trial_placement_rule *const rules[] = {thermal_coolest_outlet, thermal_fewest_tasks,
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
    uint32_t to = thermal_lowest_peak(trial, piece->need);
    uint32_t hottest = inlet_model_hottest(inlets);
    struct inlet_model_effect here =
        inlet_model_try(inlets, hottest, from, trial->nodes[from].slot_w, INFINITY);
    bool moves = to != TRIAL_PLACEMENT_NOWHERE &&
                 inlet_model_is_cooler(
                     inlet_model_try(inlets, hottest, to, trial->nodes[to].slot_w, INFINITY), here);
    trial_placement_move(trial, piece, moves ? to : from);
    return moves;
}

/* Local search. It also evens out the spots below the peak, which the program ignores. */
static void improve(struct trial_placement *trial)
{
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS_MAX; round++) {
        moved = false;
        for (size_t i = 0; i < trial->count; i++)
            moved |= move_if_cooler(trial, &trial->pieces[i]);
    }
}

/* Returns whether some node's memory limits which of the trial's pieces it can take. */
static bool sizes_matter(const struct trial_placement *trial)
{
    const struct sim *sim = trial->sim;
    double smallest = INFINITY;
    double largest = 0;
    for (size_t i = 0; i < trial->count; i++) {
        smallest = MIN(smallest, trial->pieces[i].need.memory);
        largest = MAX(largest, trial->pieces[i].need.memory);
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
    return COMPARE(other->need.memory, one->need.memory) ?: COMPARE(one->task->number, other->task->number) ?: COMPARE(one->node, other->node);
}

/* Gives each piece a node with quota left, or else the coolest choice. Returns whether all fit. */
static bool assign_by_quota(struct trial_placement *trial, struct trial_placement_piece *pieces,
                            uint32_t count, uint32_t *quotas)
{
    uint32_t nodes = trial->sim->nodes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = 0;
        while (node < nodes && !(quotas[node] && trial_placement_fits(trial, node, pieces[i].need)))
            node++;
        if (node < nodes)
            quotas[node]--;
        else if ((node = thermal_lowest_peak(trial, pieces[i].need)) == TRIAL_PLACEMENT_NOWHERE)
            return false;
        trial_placement_move(trial, &pieces[i], node);
    }
    return true;
}

/* Returns whether `best` is then known to be the coolest. */
static bool try_program(struct trial_placement *trial, struct best *best,
                        const struct peak_class *classes, size_t class_count, enum lp_kind kind)
{
    trial_placement_unassign(trial);
    struct peak_answer answer = peak_solve(trial, classes, class_count, best->peak, kind);
    AUTO_FREE uint32_t *quotas = answer.quotas;
    if (!quotas)
        return answer.is_final;
    for (size_t i = 0, first = 0; i < class_count; first += classes[i++].count)
        if (!assign_by_quota(trial, &trial->pieces[first], classes[i].count,
                             &quotas[i * trial->sim->nodes]))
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
        if (!i || trial->pieces[i].need.memory != trial->pieces[i - 1].need.memory)
            *mem_append(classes, *count) = (struct peak_class){trial->pieces[i].need, 0};
        classes[*count - 1].count++;
    }
    return classes;
}

/* Returns whether `best` is proven optimal. The linear program treats all pieces as the smallest,
 * which keeps it small and makes it a lower bound. */
static bool try_programs(struct trial_placement *trial, struct best *best)
{
    qsort(trial->pieces, trial->count, sizeof *trial->pieces, largest_first);
    const struct peak_class all = {trial->pieces[trial->count - 1].need, (uint32_t)trial->count};
    size_t count = 0;
    AUTO_FREE struct peak_class *classes = sizes_matter(trial) ? classify(trial, &count) : NULL;
    return try_program(trial, best, classes ?: &all, count ?: 1, LP_INTEGER) ||
           try_program(trial, best, &all, 1, LP_REAL);
}

/* The greedy placement is optimal for a single piece. It also is without a matrix, if all slots
 * draw the same power: the room then warms equally wherever a piece goes, and racks are
 * independent. */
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
    thermal_decide(sim->state, thermal_lowest_peak, refine);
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

SCHEDULER(.name = "thermal-lp", .abilities = CAN_GANG, .topics = BASIS_ALL, .create = create,
          .destroy = thermal_destroy, .offer = thermal_offer, .decide = decide)
