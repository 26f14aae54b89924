#include "a2a/bound/whatif.h"

#include <sys/param.h>

#include "a2a/bound/bound.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "fabric/ranks.h"

/* Switches are in one class if they have the same level, number of hosts and neighbours. Swapping
 * two of them changes nothing, so one failure stands for all that differ only by such a swap. */
static uint32_t *find_symmetry_classes(const struct network *network)
{
    const struct fabric *fabric = network->fabric;
    uint32_t *classes = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        classes[fabric->hosts[rank].switch_index]++;
    struct strmap kinds = {0};
    struct buf kind = {0};
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        kind.size = 0;
        buf_printf(&kind, "%u %u", fabric->switches[node].level, classes[node]);
        FOR_EACH_STEP (step, &network->cables, node)
            buf_printf(&kind, " %u", step->to);
        classes[node] = *strmap_add(&kinds, buf_span(&kind), node);
    }
    buf_free(&kind);
    strmap_free(&kinds);
    return classes;
}

static uint64_t kind_of(const struct whatif_case *failure, const struct fabric *fabric,
                        const uint32_t *classes)
{
    if (failure->is_switch)
        return classes[failure->index];
    uint64_t a = classes[fabric->links[failure->index].ends[0]];
    uint64_t b = classes[fabric->links[failure->index].ends[1]];
    return (MAX(a, b) + 1) << 32 | MIN(a, b);
}

static void ignore_progress(const char *stage, uint64_t done, uint64_t total)
{
}

static uint32_t bound_of(const struct network *network, struct planner_context context)
{
    context.progress = ignore_progress;
    struct bound bound = bound_find(network, &context);
    bound_free(&bound);
    return bound.proof.phases;
}

static void assess(struct whatif_case *failure, const struct fabric *intact, bool allow_detours,
                   struct planner_context context)
{
    struct fabric *fabric = fabric_copy(intact);
    if (failure->is_switch)
        fabric_fail_switch(fabric, failure->index);
    else
        fabric->links[failure->index].up = false;
    bool *cut_off = mem_array(bool, fabric->rank_count);
    failure->cut_off = ranks_find_cut_off(fabric, cut_off);
    if (!failure->cut_off) {
        struct error ignored;
        struct network *network = network_create(fabric, allow_detours, &ignored);
        failure->detours = !network || network->detours;
        failure->phases = network ? bound_of(network, context) : 0;
        network_destroy(network);
    }
    free(cut_off);
    fabric_destroy(fabric);
}

static int worst_first(const void *left, const void *right)
{
    const struct whatif_case *a = left;
    const struct whatif_case *b = right;
    if (a->cut_off != b->cut_off)
        return a->cut_off > b->cut_off ? -1 : 1;
    if (a->detours != b->detours)
        return b->detours - a->detours;
    if (a->phases != b->phases)
        return a->phases > b->phases ? -1 : 1;
    if (a->is_switch != b->is_switch)
        return b->is_switch - a->is_switch;
    return a->index < b->index ? -1 : 1;
}

struct whatif whatif_run(const struct network *network, bool allow_detours,
                         struct planner_context context)
{
    const struct fabric *fabric = network->fabric;
    struct whatif result = {
        bound_of(network, context),
        mem_array(struct whatif_case, fabric->switch_count + fabric->link_count), 0};
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (fabric->switches[i].up)
            result.cases[result.count++] = (struct whatif_case){.is_switch = true, .index = i};
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric_link_is_usable(&fabric->links[i]))
            result.cases[result.count++] = (struct whatif_case){.index = i};
    uint32_t *classes = find_symmetry_classes(network);
    struct idmap assessed = {0};
    for (uint32_t i = 0; i < result.count; i++) {
        context.progress("trying each failure", i, result.count);
        struct whatif_case *failure = &result.cases[i];
        const struct whatif_case *alike = idmap_get(&assessed, kind_of(failure, fabric, classes));
        if (alike) {
            *failure = (struct whatif_case){failure->is_switch, failure->index, alike->cut_off,
                                            alike->detours, alike->phases};
        } else {
            assess(failure, fabric, allow_detours, context);
            idmap_put(&assessed, kind_of(failure, fabric, classes), failure);
        }
    }
    idmap_free(&assessed);
    free(classes);
    qsort(result.cases, result.count, sizeof *result.cases, worst_first);
    return result;
}
