/* A matching uses only arcs whose weight reaches a threshold. Weights and the threshold only fall.
 * If no augmenting path exists, the threshold falls to the heaviest arc that extends the search. */
#include "graph/birkhoff.h"

#include <stdbool.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"

struct left_node {
    struct birkhoff_arc *first, *end; /* the heaviest first */
    struct birkhoff_arc *unvisited;   /* the first arc that this search has not tried */
    struct birkhoff_arc *chosen;      /* or NULL */
};

struct right_node {
    struct left_node *partner; /* or NULL */
    struct birkhoff_arc *via;
    uint64_t search; /* the last search that reached this node */
};

struct birkhoff {
    uint32_t nodes;
    enum birkhoff_rule rule;
    int64_t threshold;
    struct birkhoff_arc *arcs;
    struct left_node *lefts;
    struct right_node *rights;
    struct heap frontier; /* left nodes, by their heaviest unvisited arc */
    uint64_t search;
};

static int by_left_then_weight(const void *first, const void *second)
{
    const struct birkhoff_arc *a = first, *b = second;
    if (a->left != b->left)
        return a->left - b->left;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    /* Ties start at the diagonal, so that the nodes do not all try the same partner first. */
    return (uint16_t)(a->right - a->left) - (uint16_t)(b->right - b->left);
}

struct birkhoff *birkhoff_create(uint32_t nodes, const struct birkhoff_arc *arcs, size_t count,
                                 enum birkhoff_rule rule)
{
    struct birkhoff *birkhoff = mem_new(struct birkhoff);
    *birkhoff = (struct birkhoff){.nodes = nodes,
                                  .rule = rule,
                                  .threshold = INT64_MAX,
                                  .arcs = mem_array(struct birkhoff_arc, count),
                                  .lefts = mem_array(struct left_node, nodes),
                                  .rights = mem_array(struct right_node, nodes)};
    for (size_t i = 0; i < count; i++)
        birkhoff->arcs[i] = arcs[i];
    qsort(birkhoff->arcs, count, sizeof *arcs, by_left_then_weight);
    struct birkhoff_arc *arc = birkhoff->arcs;
    for (uint32_t left = 0; left < nodes; left++) {
        birkhoff->lefts[left].first = arc;
        while (arc < birkhoff->arcs + count && arc->left == left)
            arc++;
        birkhoff->lefts[left].end = arc;
    }
    return birkhoff;
}

void birkhoff_destroy(struct birkhoff *birkhoff)
{
    if (!birkhoff)
        return;
    free(birkhoff->arcs);
    free(birkhoff->lefts);
    free(birkhoff->rights);
    heap_free(&birkhoff->frontier);
    free(birkhoff);
}

static void enqueue(struct birkhoff *birkhoff, struct left_node *left, struct birkhoff_arc *arc)
{
    left->unvisited = arc;
    if (arc < left->end)
        heap_push(&birkhoff->frontier, -arc->weight, left);
}

static void flip_path(struct birkhoff *birkhoff, struct birkhoff_arc *arc)
{
    while (arc) {
        struct left_node *left = &birkhoff->lefts[arc->left];
        const struct birkhoff_arc *old = left->chosen;
        left->chosen = arc;
        birkhoff->rights[arc->right].partner = left;
        arc = old ? birkhoff->rights[old->right].via : NULL;
    }
}

static void lower_threshold(struct birkhoff *birkhoff, int64_t weight)
{
    if (birkhoff->rule == BIRKHOFF_HALVING)
        weight = INT64_C(1) << (63 - __builtin_clzll((uint64_t)weight));
    birkhoff->threshold = MIN(birkhoff->threshold, weight);
}

static bool augment(struct birkhoff *birkhoff, struct left_node *root)
{
    birkhoff->search++;
    birkhoff->frontier.count = 0;
    enqueue(birkhoff, root, root->first);
    while (birkhoff->frontier.count) {
        struct left_node *left = heap_pop(&birkhoff->frontier);
        struct birkhoff_arc *arc = left->unvisited;
        for (lower_threshold(birkhoff, arc->weight);
             arc < left->end && arc->weight >= birkhoff->threshold; arc++) {
            struct right_node *right = &birkhoff->rights[arc->right];
            if (right->search == birkhoff->search)
                continue;
            right->search = birkhoff->search;
            right->via = arc;
            if (!right->partner) {
                flip_path(birkhoff, arc);
                return true;
            }
            enqueue(birkhoff, right->partner, right->partner->first);
        }
        enqueue(birkhoff, left, arc);
    }
    return false;
}

/* Keeps the node's arcs sorted, and unmatches it if its arc falls below the threshold. */
static void subtract_weight(struct birkhoff *birkhoff, struct left_node *left, int64_t amount)
{
    struct birkhoff_arc *at = left->chosen, arc = *at;
    arc.weight -= amount;
    for (; at + 1 < left->end && at[1].weight > arc.weight; at++)
        at[0] = at[1];
    *at = arc;
    left->end -= !arc.weight;
    left->chosen = arc.weight >= birkhoff->threshold ? at : NULL;
    if (!left->chosen)
        birkhoff->rights[arc.right].partner = NULL;
}

int64_t birkhoff_next(struct birkhoff *birkhoff, uint32_t *names)
{
    struct left_node *lefts = birkhoff->lefts;
    for (uint32_t left = 0; left < birkhoff->nodes; left++)
        if (!lefts[left].chosen && !augment(birkhoff, &lefts[left]))
            return 0;
    int64_t lightest = birkhoff->nodes ? INT64_MAX : 0;
    for (uint32_t left = 0; left < birkhoff->nodes; left++) {
        names[left] = lefts[left].chosen->name;
        lightest = MIN(lightest, lefts[left].chosen->weight);
    }
    for (uint32_t left = 0; left < birkhoff->nodes; left++)
        subtract_weight(birkhoff, &lefts[left], lightest);
    return lightest;
}
