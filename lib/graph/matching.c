/* Uses shortest augmenting paths. Each node has a price (its dual variable), 0 if it is unmatched.
 * The prices at an arc's ends add up to at least its weight, and equal it if it is chosen. */
#include "graph/matching.h"

#include <sys/param.h>

#include "base/heap.h"
#include "base/mem.h"

#define UNREACHED INT64_MAX

struct right_node {
    int64_t price;
    int64_t distance;
    uint32_t partner;
    uint32_t via_left, via_arc; /* the last step of the shortest path */
};

struct matcher {
    int64_t *left_price;
    struct right_node *rights;
    uint32_t *reached;
    uint32_t reached_count;
    struct heap frontier;

    const struct bigraph *graph;
    const int64_t *weights;
    uint32_t *chosen;

    /* The shortest path so far. It ends at an unmatched right node, or at one whose partner becomes
     * unmatched. `end` is MATCHING_NONE if the root is best left unmatched. */
    int64_t length;
    uint32_t end;
};

struct matcher *matcher_create(uint32_t nodes)
{
    struct matcher *matcher = mem_new(struct matcher);
    matcher->left_price = mem_array(int64_t, nodes);
    matcher->rights = mem_array(struct right_node, nodes);
    matcher->reached = mem_array(uint32_t, nodes);
    return matcher;
}

void matcher_destroy(struct matcher *matcher)
{
    if (!matcher)
        return;
    free(matcher->left_price);
    free(matcher->rights);
    free(matcher->reached);
    heap_free(&matcher->frontier);
    free(matcher);
}

static void relax_arcs(struct matcher *matcher, uint32_t left, int64_t distance)
{
    const struct bigraph *graph = matcher->graph;
    int64_t base = distance + matcher->left_price[left];
    for (uint32_t arc = graph->first[left], end = graph->first[left + 1]; arc < end; arc++) {
        struct right_node *right = &matcher->rights[graph->right[arc]];
        int64_t further = base + right->price - matcher->weights[arc];
        if (further >= MIN(matcher->length, right->distance))
            continue;
        if (right->distance == UNREACHED)
            matcher->reached[matcher->reached_count++] = graph->right[arc];
        right->distance = further;
        right->via_left = left;
        right->via_arc = arc;
        if (right->partner == MATCHING_NONE) {
            matcher->length = further;
            matcher->end = graph->right[arc];
        } else {
            heap_push(&matcher->frontier, further, right);
        }
    }
}

static void find_path(struct matcher *matcher, uint32_t root)
{
    struct heap *frontier = &matcher->frontier;
    matcher->length = matcher->left_price[root];
    matcher->end = MATCHING_NONE;
    relax_arcs(matcher, root, 0);
    while (frontier->count && frontier->entries[0].key < matcher->length) {
        int64_t distance = frontier->entries[0].key;
        const struct right_node *right = heap_pop(frontier);
        if (distance > right->distance)
            continue;
        if (distance + matcher->left_price[right->partner] < matcher->length) {
            matcher->length = distance + matcher->left_price[right->partner];
            matcher->end = (uint32_t)(right - matcher->rights);
        }
        relax_arcs(matcher, right->partner, distance);
    }
    frontier->count = 0;
}

static void reprice(struct matcher *matcher, uint32_t root)
{
    matcher->left_price[root] -= matcher->length;
    while (matcher->reached_count) {
        struct right_node *right = &matcher->rights[matcher->reached[--matcher->reached_count]];
        if (right->distance < matcher->length) {
            right->price += matcher->length - right->distance;
            matcher->left_price[right->partner] -= matcher->length - right->distance;
        }
        right->distance = UNREACHED;
    }
}

static void flip_path(struct matcher *matcher)
{
    uint32_t at = matcher->end;
    if (at != MATCHING_NONE && matcher->rights[at].partner != MATCHING_NONE)
        matcher->chosen[matcher->rights[at].partner] = MATCHING_NONE;
    while (at != MATCHING_NONE) {
        struct right_node *right = &matcher->rights[at];
        uint32_t old = matcher->chosen[right->via_left];
        right->partner = right->via_left;
        matcher->chosen[right->via_left] = right->via_arc;
        at = old == MATCHING_NONE ? old : matcher->graph->right[old];
    }
}

/* Prices a left node, and matches it by a heaviest arc if one is free. Most then need no search. */
static void match_greedily(struct matcher *matcher, uint32_t left)
{
    const struct bigraph *graph = matcher->graph;
    int64_t price = 0;
    for (uint32_t arc = graph->first[left]; arc < graph->first[left + 1]; arc++)
        price = MAX(price, matcher->weights[arc]);
    matcher->left_price[left] = price;
    matcher->chosen[left] = MATCHING_NONE;
    for (uint32_t arc = graph->first[left]; arc < graph->first[left + 1]; arc++) {
        struct right_node *right = &matcher->rights[graph->right[arc]];
        if (matcher->weights[arc] == price && right->partner == MATCHING_NONE) {
            right->partner = left;
            matcher->chosen[left] = arc;
            return;
        }
    }
}

void matcher_find_heaviest(struct matcher *matcher, const struct bigraph *graph,
                           const int64_t *weights, uint32_t *chosen)
{
    matcher->graph = graph;
    matcher->weights = weights;
    matcher->chosen = chosen;
    for (uint32_t node = 0; node < graph->nodes; node++)
        matcher->rights[node] =
            (struct right_node){.distance = UNREACHED, .partner = MATCHING_NONE};
    for (uint32_t left = 0; left < graph->nodes; left++)
        match_greedily(matcher, left);
    for (uint32_t root = 0; root < graph->nodes; root++) {
        if (chosen[root] != MATCHING_NONE || !matcher->left_price[root])
            continue;
        find_path(matcher, root);
        reprice(matcher, root);
        flip_path(matcher);
    }
}
