/* Only arcs that reach a threshold are used. Weights only fall, and so does the threshold: when a
 * search for an augmenting path is stuck, to the heaviest arc that lets it go on. */
#include "graph/peeler.h"

#include <stdbool.h>
#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"

struct left_node {
    struct peeler_arc *first, *end; /* the heaviest first */
    struct peeler_arc *unseen;      /* by this search */
    struct peeler_arc *chosen;      /* or NULL */
};

struct right_node {
    struct left_node *partner; /* or NULL */
    struct peeler_arc *via;
    uint64_t search; /* the last that reached it */
};

struct peeler {
    uint32_t nodes;
    enum peeler_rule rule;
    int64_t threshold;
    struct peeler_arc *arcs;
    struct left_node *lefts;
    struct right_node *rights;
    struct heap frontier; /* left nodes, by their heaviest unseen arc */
    uint64_t search;
};

static int by_left_then_weight(const void *first, const void *second)
{
    const struct peeler_arc *a = first, *b = second;
    if (a->left != b->left)
        return a->left - b->left;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    /* Equals start from the diagonal, so that nodes do not all want the same partner. */
    return (uint16_t)(a->right - a->left) - (uint16_t)(b->right - b->left);
}

struct peeler *peeler_create(uint32_t nodes, const struct peeler_arc *arcs, size_t count,
                             enum peeler_rule rule)
{
    struct peeler *peeler = mem_new(struct peeler);
    *peeler = (struct peeler){.nodes = nodes,
                              .rule = rule,
                              .threshold = INT64_MAX,
                              .arcs = mem_array(struct peeler_arc, count),
                              .lefts = mem_array(struct left_node, nodes),
                              .rights = mem_array(struct right_node, nodes)};
    for (size_t i = 0; i < count; i++)
        peeler->arcs[i] = arcs[i];
    qsort(peeler->arcs, count, sizeof *arcs, by_left_then_weight);
    struct peeler_arc *arc = peeler->arcs;
    for (uint32_t left = 0; left < nodes; left++) {
        peeler->lefts[left].first = arc;
        while (arc < peeler->arcs + count && arc->left == left)
            arc++;
        peeler->lefts[left].end = arc;
    }
    return peeler;
}

void peeler_destroy(struct peeler *peeler)
{
    if (!peeler)
        return;
    free(peeler->arcs);
    free(peeler->lefts);
    free(peeler->rights);
    heap_free(&peeler->frontier);
    free(peeler);
}

static void look_later(struct peeler *peeler, struct left_node *left, struct peeler_arc *arc)
{
    left->unseen = arc;
    if (arc < left->end)
        heap_push(&peeler->frontier, -arc->weight, left);
}

static void flip_path(struct peeler *peeler, struct peeler_arc *arc)
{
    while (arc) {
        struct left_node *left = &peeler->lefts[arc->left];
        const struct peeler_arc *old = left->chosen;
        left->chosen = arc;
        peeler->rights[arc->right].partner = left;
        arc = old ? peeler->rights[old->right].via : NULL;
    }
}

static void admit(struct peeler *peeler, int64_t weight)
{
    if (peeler->rule == PEELER_HALVING)
        weight = INT64_C(1) << (63 - __builtin_clzll((uint64_t)weight));
    peeler->threshold = MIN(peeler->threshold, weight);
}

static bool augment(struct peeler *peeler, struct left_node *root)
{
    peeler->search++;
    peeler->frontier.count = 0;
    look_later(peeler, root, root->first);
    while (peeler->frontier.count) {
        struct left_node *left = heap_pop(&peeler->frontier);
        struct peeler_arc *arc = left->unseen;
        for (admit(peeler, arc->weight); arc < left->end && arc->weight >= peeler->threshold;
             arc++) {
            struct right_node *right = &peeler->rights[arc->right];
            if (right->search == peeler->search)
                continue;
            right->search = peeler->search;
            right->via = arc;
            if (!right->partner) {
                flip_path(peeler, arc);
                return true;
            }
            look_later(peeler, right->partner, right->partner->first);
        }
        look_later(peeler, left, arc);
    }
    return false;
}

/* Keeps the node's arcs in order, and its choice if that still reaches the threshold. */
static void lighten(struct peeler *peeler, struct left_node *left, int64_t amount)
{
    struct peeler_arc *at = left->chosen, arc = *at;
    arc.weight -= amount;
    for (; at + 1 < left->end && at[1].weight > arc.weight; at++)
        at[0] = at[1];
    *at = arc;
    left->end -= !arc.weight;
    left->chosen = arc.weight >= peeler->threshold ? at : NULL;
    if (!left->chosen)
        peeler->rights[arc.right].partner = NULL;
}

int64_t peeler_next(struct peeler *peeler, uint32_t *names)
{
    struct left_node *lefts = peeler->lefts;
    for (uint32_t left = 0; left < peeler->nodes; left++)
        if (!lefts[left].chosen && !augment(peeler, &lefts[left]))
            return 0;
    int64_t lightest = peeler->nodes ? INT64_MAX : 0;
    for (uint32_t left = 0; left < peeler->nodes; left++) {
        names[left] = lefts[left].chosen->name;
        lightest = MIN(lightest, lefts[left].chosen->weight);
    }
    for (uint32_t left = 0; left < peeler->nodes; left++)
        lighten(peeler, &lefts[left], lightest);
    return lightest;
}
