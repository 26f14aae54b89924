/* Goldberg and Tarjan's cost scaling, with partial augmentations and global price updates.
 *
 * Each vertex has a price. An edge of the residual graph has the reduced cost `cost` plus the price
 * of its start less that of its end, and is admissible if that is negative. A flow is
 * epsilon-optimal if no reduced cost is below -epsilon. Each phase divides epsilon, and restores
 * that property. Costs are multiplied by more than the number of vertices, so a 1-optimal flow has
 * no negative cycle, and is exactly optimal. */
#include "graph/circulation.h"

#include <sys/param.h>

#include "base/fifo.h"
#include "base/heap.h"
#include "base/mem.h"

enum {
    EPSILON_DIVISOR = 16,
    MUCH_FLOW = 500, /* if less must move, one phase with the last epsilon is faster than scaling */
    PATH_EDGES = 4,  /* the most that one augmentation goes along */
    SCANS_AN_UPDATE = 4 /* relabelling may scan all edges this often between global updates */
};

/* The bound on the magnitude of a cost or a price. No sum exceeds seven times as much. */
#define MAGNITUDE_MAX (INT64_MAX / 8)

#define UNREACHED INT64_MAX

struct edge {
    uint32_t to;
    uint32_t reverse;
    uint32_t room;         /* its residual capacity */
    uint32_t reverse_room; /* a copy of the reverse edge's, which is far away in memory */
    int64_t cost;
};

struct vertex {
    int64_t price; /* it starts at 0, and only falls */
    int64_t excess;
    uint32_t first;   /* its first edge; its edges end where the next vertex's begin */
    uint32_t current; /* no earlier edge is admissible */
};

struct network {
    struct vertex *vertices;
    struct edge *edges;
    uint32_t vertex_count;
    uint32_t edge_count;
    int64_t epsilon;
    struct fifo active; /* has every vertex with a positive excess */
    uint64_t scanned;   /* edges, by relabelling since the last global update */
    bool has_overflowed;
};

static int64_t reduced_cost(const struct network *network, uint32_t from, const struct edge *edge)
{
    return edge->cost + network->vertices[from].price - network->vertices[edge->to].price;
}

static void push(struct network *network, uint32_t from, struct edge *edge, uint32_t amount)
{
    struct edge *reverse = &network->edges[edge->reverse];
    reverse->reverse_room = edge->room -= amount;
    edge->reverse_room = reverse->room += amount;
    network->vertices[from].excess -= amount;
    network->vertices[edge->to].excess += amount;
}

static void lower_price(struct network *network, struct vertex *vertex, int64_t amount)
{
    if (amount > vertex->price + MAGNITUDE_MAX)
        network->has_overflowed = true;
    else
        vertex->price -= amount;
    vertex->current = vertex->first;
}

/* Lowers each price by epsilon times the vertex's distance from a deficit, which gives every excess
 * an admissible path to one. An edge's length is the number of such steps that would make it
 * admissible. Dijkstra's search ends once it has reached all excesses. */
static void update_prices(struct network *network)
{
    struct vertex *vertices = network->vertices;
    AUTO_FREE int64_t *distances = mem_resize(NULL, network->vertex_count, sizeof *distances);
    AUTO(heap_free) struct heap heap = {0};
    uint32_t excesses = 0;
    for (uint32_t i = 0; i < network->vertex_count; i++) {
        excesses += vertices[i].excess > 0;
        distances[i] = vertices[i].excess < 0 ? 0 : UNREACHED;
        if (vertices[i].excess < 0)
            heap_push(&heap, 0, &vertices[i]);
    }
    int64_t reached = 0;
    while (excesses && heap.count && reached <= MAGNITUDE_MAX / network->epsilon) {
        reached = heap.entries[0].key;
        const struct vertex *vertex = heap_pop(&heap);
        uint32_t at = (uint32_t)(vertex - vertices);
        if (reached > distances[at])
            continue;
        excesses -= vertex->excess > 0;
        for (uint32_t i = vertex->first; i < vertex[1].first; i++) {
            const struct edge *edge = &network->edges[i];
            if (!edge->reverse_room || distances[edge->to] <= reached)
                continue;
            int64_t cost = -reduced_cost(network, at, edge);
            int64_t distance = reached + (cost < 0 ? 0 : cost / network->epsilon + 1);
            if (distance < distances[edge->to]) {
                distances[edge->to] = distance;
                heap_push(&heap, distance, &vertices[edge->to]);
            }
        }
    }
    for (uint32_t i = 0; i < network->vertex_count; i++)
        lower_price(network, &vertices[i], MIN(distances[i], reached) * network->epsilon);
    network->scanned = 0;
}

/* Returns an admissible edge of the vertex. If there is none, it relabels the vertex: it lowers the
 * price as far as epsilon allows, but by no more than `most` + epsilon, and returns NULL. */
static struct edge *advance(struct network *network, uint32_t at, int64_t most)
{
    struct vertex *vertex = &network->vertices[at];
    for (uint32_t i = vertex->current; i < vertex[1].first; i++) {
        struct edge *edge = &network->edges[i];
        if (!edge->room)
            continue;
        int64_t cost = reduced_cost(network, at, edge);
        if (cost < 0) {
            vertex->current = i;
            return edge;
        }
        most = MIN(most, cost);
    }
    for (uint32_t i = vertex->first; i < vertex->current; i++)
        if (network->edges[i].room)
            most = MIN(most, reduced_cost(network, at, &network->edges[i]));
    network->scanned += vertex[1].first - vertex->first;
    lower_price(network, vertex, most + network->epsilon);
    return NULL;
}

/* Moves excess from `start` along a short admissible path, unless `start` has to be relabelled. */
static void augment(struct network *network, uint32_t start)
{
    struct vertex *vertices = network->vertices;
    struct edge *path[PATH_EDGES];
    uint32_t at[PATH_EDGES + 1] = {start};
    uint32_t length = 0;
    while (length < PATH_EDGES && vertices[at[length]].excess >= 0) {
        /* The way back bounds the fall in price at a dead end. */
        int64_t most =
            length ? -reduced_cost(network, at[length - 1], path[length - 1]) : 3 * MAGNITUDE_MAX;
        path[length] = advance(network, at[length], most);
        if (path[length]) {
            at[length + 1] = path[length]->to;
            length++;
        } else if (!length-- || network->has_overflowed) {
            return;
        }
    }
    for (uint32_t i = 0; i < length; i++) {
        bool was_active = vertices[at[i + 1]].excess > 0;
        push(network, at[i], path[i], (uint32_t)MIN(vertices[at[i]].excess, path[i]->room));
        bool passes_on = i + 1 < length && vertices[at[i + 1]].excess <= path[i + 1]->room;
        if (!was_active && !passes_on && vertices[at[i + 1]].excess > 0)
            fifo_push(&network->active, uint32_t, at[i + 1]);
    }
}

static void saturate_negative_edges(struct network *network)
{
    struct vertex *vertices = network->vertices;
    for (uint32_t at = 0; at < network->vertex_count; at++) {
        for (uint32_t i = vertices[at].first; i < vertices[at + 1].first; i++) {
            struct edge *edge = &network->edges[i];
            if (edge->room && reduced_cost(network, at, edge) < 0)
                push(network, at, edge, edge->room);
        }
        vertices[at].current = vertices[at].first;
    }
    for (uint32_t at = 0; at < network->vertex_count; at++)
        if (vertices[at].excess > 0)
            fifo_push(&network->active, uint32_t, at);
}

/* Makes the circulation epsilon-optimal. */
static void refine(struct network *network)
{
    saturate_negative_edges(network);
    while (network->active.count && !network->has_overflowed) {
        uint32_t at = fifo_pop(&network->active, uint32_t);
        while (network->vertices[at].excess > 0 && !network->has_overflowed) {
            if (network->scanned > (uint64_t)SCANS_AN_UPDATE * network->edge_count)
                update_prices(network);
            augment(network, at);
        }
    }
}

/* Makes two edges of each arc, and notes the number of the forward one in the arc's `flow`. */
static void build(struct network *network, struct circulation_arc *arcs, uint32_t arc_count)
{
    struct vertex *vertices = network->vertices;
    for (uint32_t i = 0; i < arc_count; i++) {
        vertices[arcs[i].from].first++;
        vertices[arcs[i].to].first++;
    }
    for (uint32_t at = 0; at < network->vertex_count; at++)
        vertices[at + 1].first += vertices[at].first;
    for (struct circulation_arc *arc = arcs + arc_count; arc-- > arcs;) {
        uint32_t forward = arc->flow = --vertices[arc->from].first;
        uint32_t backward = --vertices[arc->to].first;
        int64_t cost = arc->cost * (network->vertex_count + 1);
        network->edges[forward] = (struct edge){arc->to, backward, arc->capacity, 0, cost};
        network->edges[backward] = (struct edge){arc->from, forward, 0, arc->capacity, -cost};
        network->epsilon = MAX(network->epsilon, -cost);
    }
}

/* Returns the flow that the first phase begins by sending. */
static uint64_t negative_capacity(const struct circulation_arc *arcs, uint32_t arc_count)
{
    uint64_t capacity = 0;
    for (uint32_t i = 0; i < arc_count; i++)
        capacity += arcs[i].cost < 0 ? arcs[i].capacity : 0;
    return capacity;
}

bool circulation_solve(struct circulation_arc *arcs, uint32_t arc_count, uint32_t vertex_count)
{
    for (uint32_t i = 0; i < arc_count; i++)
        if (llabs(arcs[i].cost) > MAGNITUDE_MAX / (vertex_count + 1))
            return false;
    struct network network = {
        .vertices = mem_array(struct vertex, (size_t)vertex_count + 1),
        .edges = mem_resize(NULL, 2 * (size_t)arc_count, sizeof(struct edge)),
        .vertex_count = vertex_count,
        .edge_count = 2 * arc_count,
    };
    build(&network, arcs, arc_count);
    bool scales = negative_capacity(arcs, arc_count) >= MUCH_FLOW;
    while (network.epsilon > 1 && !network.has_overflowed) {
        network.epsilon = scales ? MAX(network.epsilon / EPSILON_DIVISOR, 1) : 1;
        refine(&network);
    }
    for (uint32_t i = 0; i < arc_count; i++)
        arcs[i].flow = network.edges[arcs[i].flow].reverse_room;
    fifo_free(&network.active);
    free(network.edges);
    free(network.vertices);
    return !network.has_overflowed;
}
