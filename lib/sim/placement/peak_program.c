/* A variable counts the pieces of a class on a node. One more, the excess, is how far the hottest
 * spot's own rise gets above what the hottest has now. The cost is that plus the room's rise. */
#include "sim/placement/peak_program.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

/* Limits on work, and not on time, so that results repeat. A branch costs about as much as the
 * program has coefficients, so a search is limited by the product. */
enum { INTEGERS_MAX = 128, COEFFICIENTS_MAX = 100000, SEARCH_MAX = 500000, BRANCHES_MAX = 2000 };

/* What counts as cooler, in units of the program. GLPK cannot tell much less from 0. */
#define GAIN 1e-6

struct candidate {
    uint32_t node;
    uint32_t most; /* pieces */
};

struct program {
    const struct trial_placement *trial;
    const struct peak_class *classes;
    size_t class_count;
    uint32_t pieces;
    double hottest;  /* the most that a spot has of its own */
    double headroom; /* from the peak to the ceiling; the unit of heat, to keep numbers near 1 */

    struct candidate *candidates;
    size_t candidate_count;
    bool *can_peak;      /* by spot; the rows of the others stay empty */
    size_t coefficients; /* of heat, for all classes */
    struct lp *lp;       /* whose first rows are the spots', and then the classes' */
    uint32_t cost_row;
};

/* The pieces that `node` can take before they alone reach the ceiling. This bound is much tighter
 * than the relaxation, which would spread a piece thinly over nodes that cannot take a whole one.
 */
static uint32_t most_below_ceiling(const struct program *self, uint32_t node)
{
    const struct trial_placement *trial = self->trial;
    const struct inlet_model *inlets = &trial->inlets;
    double most =
        MIN(trial_placement_room(trial, node, self->classes[self->class_count - 1].memory),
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

/* Without a matrix, a node is no use while higher ones of its rack and power have room for all. */
static void find_candidates(struct program *self)
{
    const struct trial_placement *trial = self->trial;
    const struct cluster *cluster = trial->sim->cluster;
    struct above {
        double slot_w;
        uint64_t room;
    } *racks = mem_array(struct above, cluster->rack_count);
    for (uint32_t node = trial->sim->nodes; node--;) {
        if (!trial_placement_fits(trial, node, 0))
            continue;
        struct above *above = &racks[cluster->rack_of[node]];
        if (cluster->recirculation || above->slot_w != trial->nodes[node].slot_w)
            *above = (struct above){trial->nodes[node].slot_w, 0};
        uint32_t most = above->room < self->pieces ? most_below_ceiling(self, node) : 0;
        above->room += trial_placement_room(trial, node, self->classes[0].memory);
        if (most)
            *mem_append(self->candidates, self->candidate_count) = (struct candidate){node, most};
    }
    free(racks);
}

/* Most spots would stay below the hottest even if every piece went where it warms them most. */
static void find_spots(struct program *self)
{
    const struct inlet_model *inlets = &self->trial->inlets;
    double *worst = mem_array(double, inlets->spot_count);
    uint32_t *sources = mem_array(uint32_t, inlets->spot_count);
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
    free(worst);
    free(sources);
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
        double memory = self->classes[i].memory;
        uint32_t most =
            MIN(candidate.most, trial_placement_room(self->trial, candidate.node, memory));
        for (uint32_t spot = inlet_model_first_spot(inlets, candidate.node);
             spot < inlet_model_end_spot(inlets, candidate.node); spot++)
            if (self->can_peak[spot])
                lp_put(self->lp, spot, inlet_model_per_watt(inlets, spot, candidate.node) * watts);
        lp_put(self->lp, inlets->spot_count + i, 1);
        lp_put(self->lp, self->cost_row, inlets->room_per_watt * watts);
        if (is_shared)
            lp_put(self->lp, slots_row, 1);
        if (is_shared && most && memory > 0)
            lp_put(self->lp, memory_row, memory / state->spare);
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

struct peak_answer peak_solve(const struct trial_placement *trial, const struct peak_class *classes,
                              size_t class_count, double ceiling, enum lp_kind kind)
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
