#include "sim/placement/thermal_rules.h"

#include <math.h>
#include <sys/param.h>

typedef double measure(const struct sketch *sketch, uint32_t node);

/* Inlined, since it is the inner loop of three schedulers. An infinite measure rules a node out. */
static inline __attribute__((always_inline)) uint32_t least(const struct sketch *sketch,
                                                            double memory, measure *of)
{
    uint32_t best = SKETCH_NOWHERE;
    double lowest = INFINITY;
    for (uint32_t node = 0; node < sketch->sim->nodes; node++) {
        double value = sketch_fits(sketch, node, memory) ? of(sketch, node) : INFINITY;
        if (value < lowest - AIR_TIE) {
            best = node;
            lowest = value;
        }
    }
    return best;
}

static double next_outlet(const struct sketch *sketch, uint32_t node)
{
    const struct air *air = &sketch->air;
    double more = sketch->nodes[node].slot_w;
    double own = air->site->recirculation
                     ? air_per_watt(air, node, node)
                     : air->room_per_watt + air->share_of_spot[node] * air->spot_per_watt[node];
    return air_inlet(air, node) + own * more +
           site_node(air->site, node)->outlet * (air->watts[node] + more);
}

uint32_t thermal_level_outlets(const struct sketch *sketch, double memory)
{
    return least(sketch, memory, next_outlet);
}

static double busy_slots(const struct sketch *sketch, uint32_t node)
{
    return sketch->nodes[node].busy;
}

uint32_t thermal_level_tasks(const struct sketch *sketch, double memory)
{
    return least(sketch, memory, busy_slots);
}

uint32_t thermal_best_empty(const struct sketch *sketch, bool asleep, double memory,
                            uint64_t wanted)
{
    uint32_t best = SKETCH_NOWHERE;
    uint64_t most = 1;
    double coolest = INFINITY;
    for (uint32_t node = 0; node < sketch->sim->nodes; node++) {
        if (sketch->nodes[node].busy ||
            sketch->sim->node_states[node].mode != (asleep ? NODE_ASLEEP : NODE_AWAKE))
            continue;
        uint64_t holds = MIN(sketch_room(sketch, node, memory), wanted);
        double inlet = air_inlet(&sketch->air, node);
        if (holds > most || (holds == most && inlet < coolest - AIR_TIE)) {
            best = node;
            most = holds;
            coolest = inlet;
        }
    }
    return best;
}

static double inlet_if_busy(const struct sketch *sketch, uint32_t node)
{
    return sketch->nodes[node].busy ? air_inlet(&sketch->air, node) : INFINITY;
}

uint32_t thermal_pack(const struct sketch *sketch, double memory)
{
    uint32_t node = least(sketch, memory, inlet_if_busy);
    return node != SKETCH_NOWHERE ? node
                                  : thermal_best_empty(sketch, false, memory, sketch->wanted);
}

uint32_t thermal_spare_peak(const struct sketch *sketch, double memory)
{
    uint32_t hottest = air_hottest(&sketch->air);
    uint32_t best = SKETCH_NOWHERE;
    struct air_effect lowest = {INFINITY, INFINITY};
    for (uint32_t node = 0; node < sketch->sim->nodes; node++) {
        if (!sketch_fits(sketch, node, memory))
            continue;
        struct air_effect effect =
            air_try(&sketch->air, hottest, node, sketch->nodes[node].slot_w, lowest.peak);
        if (air_is_cooler(effect, lowest)) {
            best = node;
            lowest = effect;
        }
    }
    return best;
}
