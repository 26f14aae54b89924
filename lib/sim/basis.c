#include "sim/basis.h"

#include "sim/cluster/cluster.h"
#include "sim/result.h"

enum {
    POWER_KEYS = CLUSTER_IDLE_W | CLUSTER_BUSY_W | CLUSTER_SLEEP_W,
    HEAT_KEYS = CLUSTER_OUTLET | CLUSTER_SUPPLY | CLUSTER_REDLINE | CLUSTER_RECIRCULATION,
};

struct basis basis_of(const struct cluster *cluster, unsigned topics, bool has_slept)
{
    unsigned for_some = cluster->given;
    unsigned lacking = 0;
    for (uint32_t node = 0; node < (cluster->nodes ? cluster->count : 1); node++) {
        for_some |= cluster_node(cluster, node)->given;
        lacking |= ~(cluster_node(cluster, node)->given | cluster->given);
    }
    if (!has_slept)
        lacking &= ~(unsigned)CLUSTER_SLEEP_W;

    struct basis basis = {.asked_for = topics};
    if (for_some & POWER_KEYS)
        basis.asked_for |= BASIS_POWER;
    if (for_some & HEAT_KEYS)
        basis.asked_for |= BASIS_ALL;
    if (lacking & POWER_KEYS)
        basis.assumed |= BASIS_ALL;
    if (lacking & (CLUSTER_RECIRCULATION | CLUSTER_REDLINE))
        basis.assumed |= BASIS_COOLING;
    if (lacking & (CLUSTER_RECIRCULATION | CLUSTER_SUPPLY))
        basis.assumed |= BASIS_INLET;
    return basis;
}

unsigned basis_group_of(size_t figure)
{
    switch (figure) {
    case RESULT_FIGURE(energy.computing_j):
    case RESULT_FIGURE(peak_w):
    case RESULT_FIGURE(muse.cap_peak_w):
        return BASIS_POWER;
    case RESULT_FIGURE(energy.cooling_j):
    case RESULT_FIGURE(energy.total_j):
        return BASIS_COOLING;
    case RESULT_FIGURE(peak_inlet_c):
        return BASIS_INLET;
    default:
        return 0;
    }
}
