#include "sim/placement/thermal_rules.h"

#include <math.h>
#include <sys/param.h>

typedef double measure(const struct trial_placement *trial, uint32_t node);

/* Inlined, since it is the inner loop of three schedulers. An infinite measure rules a node out. */
static inline __attribute__((always_inline)) uint32_t least(const struct trial_placement *trial,
                                                            double memory, measure *of)
{
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    double lowest = INFINITY;
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        double value = trial_placement_fits(trial, node, memory) ? of(trial, node) : INFINITY;
        if (value < lowest - INLET_MODEL_TIE) {
            best = node;
            lowest = value;
        }
    }
    return best;
}

static double next_outlet(const struct trial_placement *trial, uint32_t node)
{
    const struct inlet_model *inlets = &trial->inlets;
    double more = trial->nodes[node].slot_w;
    double own =
        inlets->cluster->recirculation
            ? inlet_model_per_watt(inlets, node, node)
            : inlets->room_per_watt + inlets->share_of_spot[node] * inlets->spot_per_watt[node];
    return inlet_model_inlet(inlets, node) + own * more +
           cluster_node(inlets->cluster, node)->outlet * (inlets->watts[node] + more);
}

uint32_t thermal_level_outlets(const struct trial_placement *trial, double memory)
{
    return least(trial, memory, next_outlet);
}

static double busy_slots(const struct trial_placement *trial, uint32_t node)
{
    return trial->nodes[node].busy;
}

uint32_t thermal_level_tasks(const struct trial_placement *trial, double memory)
{
    return least(trial, memory, busy_slots);
}

uint32_t thermal_best_empty(const struct trial_placement *trial, bool asleep, double memory,
                            uint64_t wanted)
{
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    uint64_t most = 1;
    double coolest = INFINITY;
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        if (trial->nodes[node].busy ||
            trial->sim->node_states[node].mode != (asleep ? NODE_ASLEEP : NODE_AWAKE))
            continue;
        uint64_t holds = MIN(trial_placement_room(trial, node, memory), wanted);
        double inlet = inlet_model_inlet(&trial->inlets, node);
        if (holds > most || (holds == most && inlet < coolest - INLET_MODEL_TIE)) {
            best = node;
            most = holds;
            coolest = inlet;
        }
    }
    return best;
}

static double inlet_if_busy(const struct trial_placement *trial, uint32_t node)
{
    return trial->nodes[node].busy ? inlet_model_inlet(&trial->inlets, node) : INFINITY;
}

uint32_t thermal_pack(const struct trial_placement *trial, double memory)
{
    uint32_t node = least(trial, memory, inlet_if_busy);
    return node != TRIAL_PLACEMENT_NOWHERE
               ? node
               : thermal_best_empty(trial, false, memory, trial->wanted);
}

uint32_t thermal_spare_peak(const struct trial_placement *trial, double memory)
{
    uint32_t hottest = inlet_model_hottest(&trial->inlets);
    uint32_t best = TRIAL_PLACEMENT_NOWHERE;
    struct inlet_model_effect lowest = {INFINITY, INFINITY};
    for (uint32_t node = 0; node < trial->sim->nodes; node++) {
        if (!trial_placement_fits(trial, node, memory))
            continue;
        struct inlet_model_effect effect =
            inlet_model_try(&trial->inlets, hottest, node, trial->nodes[node].slot_w, lowest.peak);
        if (inlet_model_is_cooler(effect, lowest)) {
            best = node;
            lowest = effect;
        }
    }
    return best;
}
