#include "a2a/tables/spanning_tree.h"

#include "base/heap.h"
#include "base/mem.h"
#include "fabric/adjacency.h"

struct forest {
    const struct fabric *fabric;
    struct adjacency cables;
    uint32_t *arcs;  /* by switch: the entry for its root */
    uint32_t *roots; /* by switch */
    uint32_t count;
    struct heap steps;
};

/* A step down adds no turn, and comes first. Any other is taken at the highest switch that has one,
 * and there at the earliest, so that it is the only way into what lies below it. */
static void join(struct forest *forest, uint32_t node, uint32_t arc, uint32_t root)
{
    const struct fabric_switch *switches = forest->fabric->switches;
    forest->arcs[node] = arc;
    forest->roots[node] = root;
    FOR_EACH_STEP (step, &forest->cables, node) {
        bool descends = switches[step->to].level < switches[node].level;
        int64_t kind = descends ? 0 : UINT16_MAX + 1 - switches[node].level;
        heap_push(&forest->steps, kind << 32 | forest->count++, (void *)step);
    }
}

static void grow(struct forest *forest, uint32_t root)
{
    join(forest, root, TABLES_HERE, root);
    while (forest->steps.count) {
        const struct adjacency_step *step = heap_pop(&forest->steps);
        if (forest->arcs[step->to] == TABLES_NONE)
            join(forest, step->to, step->arc ^ 1, root);
    }
}

/* The routes are those to the root, with the destination's own reversed. */
static void route_to(const struct forest *forest, const struct tables *tables, uint32_t destination)
{
    uint32_t *tree = tables_tree(tables, destination);
    for (uint32_t i = 0; i < forest->fabric->switch_count; i++)
        tree[i] = forest->roots[i] == forest->roots[destination] ? forest->arcs[i] : TABLES_NONE;
    tree[destination] = TABLES_HERE;
    for (uint32_t arc = forest->arcs[destination]; arc != TABLES_HERE;) {
        uint32_t next = tables_next(tables, arc);
        tree[next] = arc ^ 1;
        arc = forest->arcs[next];
    }
}

void spanning_tree_route(struct tables *tables, uint32_t leaf)
{
    const struct fabric *fabric = tables->fabric;
    struct forest forest = {fabric, adjacency_create(fabric, ADJACENCY_LIVE),
                            .arcs = mem_array(uint32_t, fabric->switch_count),
                            .roots = mem_array(uint32_t, fabric->switch_count)};
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        forest.arcs[i] = TABLES_NONE;
    grow(&forest, leaf);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (forest.arcs[i] == TABLES_NONE)
            grow(&forest, i);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        route_to(&forest, tables, i);
    adjacency_free(&forest.cables);
    heap_free(&forest.steps);
    free(forest.arcs);
    free(forest.roots);
}
