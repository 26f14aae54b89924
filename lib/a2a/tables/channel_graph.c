#include "a2a/tables/channel_graph.h"

#include <string.h>

#include "base/mem.h"

struct channel_graph_arc {
    size_t row;        /* its first word */
    uint32_t head;     /* the switch that it leads to */
    uint32_t column;   /* its place among the steps from its own switch, or FABRIC_NONE if dead */
    uint32_t position; /* in `order`, or FABRIC_NONE if it is on a cycle or follows one */
    bool is_found;
};

/* Goes through the arcs that one arc depends on. */
struct successors {
    const struct adjacency_step *steps;
    const uint64_t *word, *end;
    uint64_t bits;
};

static struct successors successors_of(const struct channel_graph *graph, uint32_t arc)
{
    const uint64_t *row = &graph->present[graph->arcs[arc].row];
    return (struct successors){adjacency_first(&graph->cables, graph->arcs[arc].head), row,
                               &graph->present[graph->arcs[arc + 1].row], *row};
}

static inline bool next_successor(struct successors *rest, uint32_t *arc)
{
    for (; !rest->bits; rest->bits = *rest->word, rest->steps += 64)
        if (++rest->word == rest->end)
            return false;
    *arc = rest->steps[__builtin_ctzll(rest->bits)].arc;
    rest->bits &= rest->bits - 1;
    return true;
}

#define FOR_EACH_SUCCESSOR(next, graph, arc)                                                       \
    for (struct successors rest = successors_of(graph, arc); next_successor(&rest, &(next));)

static size_t word_of(const struct channel_graph *graph, uint32_t first, uint32_t second)
{
    return graph->arcs[first].row + graph->arcs[second].column / 64;
}

static uint64_t bit_of(const struct channel_graph *graph, uint32_t second)
{
    return UINT64_C(1) << graph->arcs[second].column % 64;
}

static void lay_out_rows(struct channel_graph *graph)
{
    const struct fabric *fabric = graph->fabric;
    uint32_t count = 2 * fabric->link_count;
    struct channel_graph_arc *arcs = graph->arcs = mem_array(struct channel_graph_arc, count + 1);
    for (uint32_t arc = 0; arc < count; arc++) {
        arcs[arc].head = fabric->links[arc / 2].ends[!(arc % 2)];
        arcs[arc].column = arcs[arc].position = FABRIC_NONE;
        arcs[arc + 1].row =
            arcs[arc].row + adjacency_count(&graph->cables, arcs[arc].head) / 64 + 1;
    }
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        FOR_EACH_STEP (step, &graph->cables, i)
            arcs[step->arc].column = (uint32_t)(step - adjacency_first(&graph->cables, i));
    graph->present = mem_array(uint64_t, arcs[count].row);
    graph->refused = mem_array(uint64_t, arcs[count].row);
}

static bool is_live(const struct channel_graph *graph, uint32_t entry)
{
    return tables_is_arc(entry) && graph->arcs[entry].column != FABRIC_NONE;
}

static void add_tree(struct channel_graph *graph, const uint32_t *tree)
{
    for (uint32_t i = 0; i < graph->fabric->switch_count; i++) {
        uint32_t second = is_live(graph, tree[i]) ? tree[graph->arcs[tree[i]].head] : TABLES_NONE;
        if (is_live(graph, second))
            graph->present[word_of(graph, tree[i], second)] |= bit_of(graph, second);
    }
}

static void place(struct channel_graph *graph, uint32_t arc, uint32_t position)
{
    graph->order[position] = arc;
    graph->arcs[arc].position = position;
}

/* Kahn's algorithm. Returns whether it could place every arc. */
static bool sort_topologically(struct channel_graph *graph)
{
    uint32_t count = 2 * graph->fabric->link_count, placed = 0, next = 0;
    AUTO_FREE uint32_t *waiting = mem_array(uint32_t, count);
    for (uint32_t arc = 0; arc < count; arc++)
        FOR_EACH_SUCCESSOR (next, graph, arc)
            waiting[next]++;
    for (uint32_t arc = 0; arc < count; arc++)
        if (!waiting[arc])
            place(graph, arc, placed++);
    for (uint32_t i = 0; i < placed; i++)
        FOR_EACH_SUCCESSOR (next, graph, graph->order[i])
            if (--waiting[next] == 0)
                place(graph, next, placed++);
    return placed == count;
}

struct channel_graph channel_graph_create(const struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    struct channel_graph graph = {fabric, adjacency_create(fabric, ADJACENCY_LIVE),
                                  .order = mem_array(uint32_t, 2 * (size_t)fabric->link_count),
                                  .found = mem_array(uint32_t, 2 * (size_t)fabric->link_count)};
    lay_out_rows(&graph);
    for (uint32_t i = 0; i < tables_destination_count(tables); i++)
        add_tree(&graph, tables_tree(tables, i));
    graph.has_cycle = !sort_topologically(&graph);
    return graph;
}

void channel_graph_free(struct channel_graph *graph)
{
    adjacency_free(&graph->cables);
    free(graph->arcs);
    free(graph->present);
    free(graph->refused);
    free(graph->order);
    free(graph->found);
}

bool channel_graph_has(const struct channel_graph *graph, uint32_t first, uint32_t second)
{
    return graph->present[word_of(graph, first, second)] & bit_of(graph, second);
}

bool channel_graph_was_refused(const struct channel_graph *graph, uint32_t first, uint32_t second)
{
    return graph->refused[word_of(graph, first, second)] & bit_of(graph, second);
}

/* Marks and lists what `start` leads to, as far in the order as `goal`, until it finds that arc.
 * Returns how many it has listed. */
static uint32_t search(struct channel_graph *graph, uint32_t start, uint32_t goal)
{
    struct channel_graph_arc *arcs = graph->arcs;
    uint32_t count = 0, next = 0;
    arcs[graph->found[count++] = start].is_found = true;
    for (uint32_t i = 0; i < count && !arcs[goal].is_found; i++)
        FOR_EACH_SUCCESSOR (next, graph, graph->found[i])
            if (!arcs[next].is_found && arcs[next].position <= arcs[goal].position)
                arcs[graph->found[count++] = next].is_found = true;
    return count;
}

/* Moves `second` and all that it leads to behind `first`, as Marchetti-Spaccamela, Nanni and
 * Rohnert (1996) do. Returns false if it leads to `first`. */
static bool move_behind(struct channel_graph *graph, uint32_t first, uint32_t second)
{
    uint32_t count = search(graph, second, first);
    bool is_possible = !graph->arcs[first].is_found;
    if (is_possible) {
        uint32_t end = graph->arcs[second].position, last = graph->arcs[first].position;
        for (uint32_t i = end, moved = 0; i <= last; i++) {
            if (graph->arcs[graph->order[i]].is_found)
                graph->found[moved++] = graph->order[i];
            else
                place(graph, graph->order[i], end++);
        }
        for (uint32_t i = 0; i < count; i++)
            place(graph, graph->found[i], end++);
    }
    for (uint32_t i = 0; i < count; i++)
        graph->arcs[graph->found[i]].is_found = false;
    return is_possible;
}

bool channel_graph_add(struct channel_graph *graph, uint32_t first, uint32_t second)
{
    bool is_safe =
        graph->arcs[first].position < graph->arcs[second].position ||
        (!channel_graph_was_refused(graph, first, second) && move_behind(graph, first, second));
    (is_safe ? graph->present : graph->refused)[word_of(graph, first, second)] |=
        bit_of(graph, second);
    return is_safe;
}

/* Some arc without a position depends on each such arc, so a walk against the dependencies ends up
 * on a cycle. */
static uint32_t find_arc_on_cycle(const struct channel_graph *graph)
{
    uint32_t count = 2 * graph->fabric->link_count, next = 0, at = 0;
    AUTO_FREE uint32_t *before = mem_array(uint32_t, count);
    for (uint32_t arc = count; arc-- > 0;)
        if (graph->arcs[arc].position == FABRIC_NONE)
            FOR_EACH_SUCCESSOR (next, graph, arc)
                before[at = next] = arc;
    for (uint32_t i = 0; i < count; i++)
        at = before[at];
    return at;
}

uint32_t *channel_graph_find_cycle(const struct channel_graph *graph, uint32_t *count)
{
    size_t arcs = 2 * (size_t)graph->fabric->link_count;
    AUTO_FREE uint32_t *before = memset(mem_array(uint32_t, arcs), 0xff, arcs * sizeof *before);
    uint32_t *list = mem_array(uint32_t, arcs + 1);
    uint32_t start = list[0] = find_arc_on_cycle(graph), next = 0;
    for (uint32_t i = 0, listed = 1; before[start] == FABRIC_NONE; i++)
        FOR_EACH_SUCCESSOR (next, graph, list[i])
            if (before[next] == FABRIC_NONE)
                before[list[listed++] = next] = list[i];
    *count = 1;
    for (uint32_t at = before[start]; at != start; at = before[at])
        ++*count;
    for (uint32_t i = *count, at = before[start]; i-- > 0; at = before[at])
        list[i] = at;
    return list;
}
