/* A proof by tolls: every flow pays at least what its cheapest route costs, and one phase takes in
 * at most the sum of all tolls. The cheapest routes are found here by plain relaxation. */
#include "a2a/check.h"

#include <sys/param.h>

#include "base/mem.h"

#define UNREACHED (UINT64_C(1) << 62)

/* The least toll to a switch, by a route that has only climbed, and by any allowed route. */
struct fare {
    uint64_t climbing;
    uint64_t any;
};

static bool lower(uint64_t *fare, uint64_t offer)
{
    bool is_lower = offer < *fare;
    *fare = MIN(*fare, offer);
    return is_lower;
}

static void find_fares(const struct plan *plan, const struct fabric *fabric, uint32_t from,
                       struct fare *fares)
{
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        fares[i] = (struct fare){UNREACHED, UNREACHED};
    fares[from] = (struct fare){0, 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
            const struct fabric_link *link = &fabric->links[arc / 2];
            uint32_t a = link->ends[arc % 2];
            uint32_t b = link->ends[!(arc % 2)];
            int rise = fabric->switches[b].level - fabric->switches[a].level;
            uint64_t before = plan->detours || rise < 0 ? fares[a].any : fares[a].climbing;
            if (!link->up)
                continue;
            changed |= lower(&fares[b].any, before + plan->proof.tolls[arc]);
            if (rise > 0)
                changed |= lower(&fares[b].climbing, before + plan->proof.tolls[arc]);
        }
    }
}

static uint64_t bound_by_tolls(const struct plan *plan, const struct fabric *fabric)
{
    uint32_t *hosts = mem_array(uint32_t, fabric->switch_count);
    struct fare *fares = mem_array(struct fare, fabric->switch_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        hosts[fabric->hosts[rank].home]++;
    unsigned __int128 paid = 0;
    for (uint32_t from = 0; from < fabric->switch_count; from++) {
        if (hosts[from])
            find_fares(plan, fabric, from, fares);
        for (uint32_t to = 0; hosts[from] && to < fabric->switch_count; to++)
            paid += (unsigned __int128)fares[to].any * hosts[from] * hosts[to];
    }
    uint64_t intake = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
        intake += plan->proof.tolls[arc];
    free(hosts);
    free(fares);
    return intake ? (uint64_t)((paid + intake - 1) / intake) : 0;
}

bool check_claims(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    const struct proof *proof = &plan->proof;
    if (proof->phases > plan->phase_count)
        return error_no(error, "\"lower_bound\" is %u, and the plan itself has only %u phases",
                        proof->phases, plan->phase_count);
    if (plan->optimal && proof->phases != plan->phase_count)
        return error_no(error,
                        "the plan claims to be optimal, with %u phases and a lower bound of %u",
                        plan->phase_count, proof->phases);
    if (proof->kind != PROOF_HOSTS && proof->kind != PROOF_TOLLS)
        return true;
    uint64_t proved = proof->kind == PROOF_TOLLS ? bound_by_tolls(plan, fabric) : 0;
    proved = MAX(proved, fabric->rank_count);
    return proof->phases <= proved ||
           error_no(error, "\"lower_bound\" is %u, and its proof shows only %ju", proof->phases,
                    (uintmax_t)proved);
}
