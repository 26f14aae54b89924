/* The queue-based form of Bellman-Ford: it revisits only vertices whose distance has fallen. */
#include "graph/distances.h"

#include "base/fifo.h"
#include "base/mem.h"

struct edge {
    uint32_t to;
    int32_t length;
};

struct vertex {
    uint32_t first; /* its first edge; its edges end where the next vertex's begin */
    uint32_t parent;
    bool is_queued;
};

struct search {
    struct vertex *vertices;
    struct edge *edges;
    struct fifo queue;
    uint32_t origin;
    struct distances found;
};

static void group_edges(struct search *search, const struct distances_graph *graph, bool backward)
{
    struct vertex *vertices = search->vertices;
    const struct distances_arc *end = graph->arcs + graph->arc_count;
    for (const struct distances_arc *arc = graph->arcs; arc < end; arc++)
        vertices[arc->ends[backward]].first++;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        vertices[vertex + 1].first += vertices[vertex].first;
    for (const struct distances_arc *arc = graph->arcs; arc < end; arc++)
        search->edges[--vertices[arc->ends[backward]].first] =
            (struct edge){arc->ends[!backward], arc->length};
}

static bool lies_on_path(const struct search *search, uint32_t vertex, uint32_t end)
{
    while (end != vertex && end != search->origin)
        end = search->vertices[end].parent;
    return end == vertex;
}

static void relax_edges(struct search *search, uint32_t from)
{
    int64_t *lengths = search->found.lengths;
    for (uint32_t i = search->vertices[from].first; i < search->vertices[from + 1].first; i++) {
        struct edge edge = search->edges[i];
        if (lengths[from] + edge.length >= lengths[edge.to] || edge.to == search->origin)
            continue;
        if (lengths[edge.to] != DISTANCES_NO_PATH && lies_on_path(search, edge.to, from)) {
            search->found.are_least = false;
            continue;
        }
        struct vertex *to = &search->vertices[edge.to];
        lengths[edge.to] = lengths[from] + edge.length;
        to->parent = from;
        if (!to->is_queued)
            fifo_push(&search->queue, uint32_t, edge.to);
        to->is_queued = true;
    }
}

struct distances distances_find(const struct distances_graph *graph, uint32_t origin, bool backward)
{
    struct search search = {
        .vertices = mem_array(struct vertex, (size_t)graph->vertex_count + 1),
        .edges = mem_resize(NULL, graph->arc_count, sizeof(struct edge)),
        .origin = origin,
        .found = {mem_resize(NULL, graph->vertex_count, sizeof(int64_t)), true},
    };
    group_edges(&search, graph, backward);
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        search.found.lengths[vertex] = vertex == origin ? 0 : DISTANCES_NO_PATH;
    fifo_push(&search.queue, uint32_t, origin);
    while (search.queue.count) {
        uint32_t from = fifo_pop(&search.queue, uint32_t);
        search.vertices[from].is_queued = false;
        relax_edges(&search, from);
    }
    fifo_free(&search.queue);
    free(search.edges);
    free(search.vertices);
    return search.found;
}
