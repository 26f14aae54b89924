#include "ocs/plan/candidates.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Each port gets at least 1/RESERVED_FRACTION of the width, even if its partners are full. The arcs
 * are picked again before it can have used those up. */
enum { RESERVED_FRACTION = 4 };

/* Ties are ordered by diagonal, so that the picks from a uniform matrix hold perfect matchings. */
static int largest_first(const void *first, const void *second, void *context)
{
    const struct candidate *a = first, *b = second;
    const int size = (int)*(const uint32_t *)context;
    if (a->left != b->left)
        return a->left < b->left ? 1 : -1;
    int by_diagonal =
        (a->port[COLUMN] - a->port[ROW]) % size - (b->port[COLUMN] - b->port[ROW]) % size;
    return by_diagonal ?: a->port[ROW] - b->port[ROW];
}

struct candidates candidates_create(const struct partial_schedule *partial, uint32_t width)
{
    const struct problem *problem = partial->problem;
    size_t size = problem->size, room = MIN(problem->count, 2 * size * width);
    struct candidates list = {
        .arcs = mem_array(struct candidate, room),
        .weights = mem_array(int64_t, room),
        .chosen = mem_array(uint32_t, size),
        .partial = partial,
        .graph = {problem->size, mem_array(uint32_t, size + 1), mem_array(uint32_t, room)},
        .matcher = matcher_create(problem->size),
        .width = width,
        .ranked_count = problem->count,
        .ranked = mem_array(struct candidate, problem->count)};
    for (uint32_t i = 0; i < problem->count; i++) {
        const uint16_t *port = problem->entries[i].port;
        list.ranked[i] = (struct candidate){partial->left[i], i, {port[ROW], port[COLUMN]}};
    }
    qsort_r(list.ranked, problem->count, sizeof *list.ranked, largest_first, &list.graph.nodes);
    return list;
}

void candidates_free(struct candidates *list)
{
    free(list->arcs);
    free(list->weights);
    free(list->chosen);
    free(list->graph.first);
    free(list->graph.right);
    matcher_destroy(list->matcher);
    free(list->ranked);
}

/* Sorts `ranked` again. Few entries have shrunk, so only those are sorted and merged back in. */
static void rank_again(struct candidates *list)
{
    struct candidate *ranked = list->ranked, *shrunk = NULL;
    uint32_t kept = 0, count = 0;
    for (uint32_t i = 0; i < list->ranked_count; i++) {
        struct candidate now = ranked[i];
        now.left = list->partial->left[now.entry];
        if (now.left == ranked[i].left)
            ranked[kept++] = now;
        else if (now.left > 0)
            *mem_append(shrunk, count) = now;
    }
    if (count)
        qsort_r(shrunk, count, sizeof *shrunk, largest_first, &list->graph.nodes);
    for (uint32_t end = list->ranked_count = kept + count; count;) {
        bool is_kept_last =
            kept && largest_first(&ranked[kept - 1], &shrunk[count - 1], &list->graph.nodes) > 0;
        ranked[--end] = is_kept_last ? ranked[--kept] : shrunk[--count];
    }
    free(shrunk);
}

static void pick(struct candidates *list)
{
    uint32_t size = list->graph.nodes, *degree = mem_array(uint32_t, SIDES * size), *picked = NULL;
    list->count = 0;
    for (uint32_t i = 0; i < list->ranked_count; i++) {
        uint32_t *row = &degree[list->ranked[i].port[ROW]];
        uint32_t *column = &degree[list->ranked[i].port[COLUMN]];
        if (MAX(*row, *column) < list->width ||
            MIN(*row, *column) < list->width / RESERVED_FRACTION) {
            *mem_append(picked, list->count) = i;
            ++*row;
            ++*column;
        }
    }
    for (uint32_t row = 1; row < size; row++)
        degree[row] += degree[row - 1];
    for (uint32_t i = list->count; i--;)
        list->arcs[--degree[list->ranked[picked[i]].port[ROW]]] = list->ranked[picked[i]];
    free(picked);
    free(degree);
}

static void build_graph(struct candidates *list)
{
    struct bigraph *graph = &list->graph;
    uint32_t count = 0;
    memset(graph->first, 0, (graph->nodes + 1) * sizeof *graph->first);
    for (uint32_t i = 0; i < list->count; i++) {
        struct candidate arc = list->arcs[i];
        arc.left = list->partial->left[arc.entry];
        if (arc.left <= 0)
            continue;
        graph->first[arc.port[ROW] + 1]++;
        graph->right[count] = arc.port[COLUMN] - graph->nodes;
        list->arcs[count++] = arc;
    }
    list->count = count;
    for (uint32_t row = 0; row < graph->nodes; row++)
        graph->first[row + 1] += graph->first[row];
}

void candidates_update(struct candidates *list)
{
    build_graph(list);
    bool is_complete = list->count == list->partial->unfinished;
    if (is_complete || (list->count && ++list->age < list->width / RESERVED_FRACTION))
        return;
    list->age = 0;
    rank_again(list);
    pick(list);
    build_graph(list);
}

double candidates_match(struct candidates *list)
{
    matcher_find_heaviest(list->matcher, &list->graph, list->weights, list->chosen);
    double weight = 0;
    for (uint32_t row = 0; row < list->graph.nodes; row++)
        if (list->chosen[row] != MATCHING_NONE)
            weight += (double)list->weights[list->chosen[row]];
    return weight;
}

void candidates_fill(const struct candidates *list, struct partial_day *day)
{
    day->count = 0;
    for (uint32_t row = 0; row < list->graph.nodes; row++)
        if (list->chosen[row] != MATCHING_NONE)
            day->entries[day->count++] = list->arcs[list->chosen[row]].entry;
}

struct multicast {
    const struct candidates *list;
    int64_t duration;
    int64_t *busy;    /* by row */
    uint32_t *arc_of; /* by column: an arc, or MATCHING_NONE */
};

static int64_t time_taken(const struct multicast *self, uint32_t arc)
{
    return MIN(self->list->arcs[arc].left, self->duration);
}

/* Moves the arc's receiver to its sender, if that gains weight and the sender has the time. */
static void offer(struct multicast *self, uint32_t arc)
{
    const struct candidates *list = self->list;
    int64_t *busy = &self->busy[list->arcs[arc].port[ROW]];
    uint32_t *arc_of = &self->arc_of[list->graph.right[arc]];
    if (*busy + time_taken(self, arc) > self->duration)
        return;
    if (*arc_of != MATCHING_NONE) {
        if (list->weights[*arc_of] >= list->weights[arc])
            return;
        self->busy[list->arcs[*arc_of].port[ROW]] -= time_taken(self, *arc_of);
    }
    *arc_of = arc;
    *busy += time_taken(self, arc);
}

/* The senders take turns, so that the first does not get all the receivers. */
static void offer_all(struct multicast *self)
{
    const struct bigraph *graph = &self->list->graph;
    uint32_t *rows = mem_array(uint32_t, graph->nodes), count = graph->nodes;
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    for (uint32_t turn = 0; count; turn++) {
        for (uint32_t i = count; i--;) {
            uint32_t arc = graph->first[rows[i]] + turn;
            if (arc < graph->first[rows[i] + 1])
                offer(self, arc);
            else
                rows[i] = rows[--count];
        }
    }
    free(rows);
}

double candidates_fill_multicast(const struct candidates *list, int64_t duration,
                                 struct partial_day *day)
{
    uint32_t size = list->graph.nodes;
    struct multicast self = {list, duration, mem_array(int64_t, size), mem_array(uint32_t, size)};
    for (uint32_t column = 0; column < size; column++)
        self.arc_of[column] = MATCHING_NONE;
    for (uint32_t row = 0; row < size; row++)
        if (list->chosen[row] != MATCHING_NONE)
            offer(&self, list->chosen[row]);
    offer_all(&self);
    double weight = 0;
    *day = (struct partial_day){.entries = day->entries};
    for (uint32_t arc = 0; arc < list->count; arc++) {
        if (self.arc_of[list->graph.right[arc]] == arc) {
            day->entries[day->count++] = list->arcs[arc].entry;
            day->duration = MAX(day->duration, self.busy[list->arcs[arc].port[ROW]]);
            weight += (double)list->weights[arc];
        }
    }
    free(self.busy);
    free(self.arc_of);
    return weight;
}
