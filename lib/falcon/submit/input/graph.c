#include "falcon/submit/input/graph.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/fifo.h"
#include "base/heap.h"
#include "base/intern.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/escape.h"

/* Nodes, edges and ids are numbered in 32 bits. */
#define NONE UINT32_MAX
enum { ITEMS_MAX = 1000000000 };

/* Searching for a cycle at every task could take quadratic time. So those searches have a budget of
 * steps, to which each task and edge adds one, and what they leave is searched at the end. */
enum { FIRST_BUDGET = 1 << 20 };

enum { SHOWN_ID_MAX = 60, SHOWN_CYCLE_MAX = 6 };

enum state { BLOCKED, RELEASED, TAKEN, SUCCEEDED, FAILED };

struct node {
    struct graph_record record; /* its outcome is unknown once it is outdated */
    uint64_t line;
    uint32_t id;
    uint32_t first_edge; /* the edges to its predecessors are contiguous */
    uint32_t pending;    /* how many of those have not succeeded */
    uint32_t failed;     /* the first of them to fail or be skipped, or NONE */
    uint32_t origin;     /* if there is one, the task whose failure has led to that */
    uint32_t visit;      /* see search_from() */
    enum state state;
};

struct edge {
    uint32_t id; /* of the predecessor */
    uint32_t successor;
    uint32_t next; /* another edge with that id, or NONE */
};

struct id {
    uint32_t node;      /* NONE while the id has only been named as a predecessor */
    uint32_t last_edge; /* or NONE */
};

/* A step of a depth-first search: a node, and the next of its edges to follow. */
struct step {
    uint32_t node;
    uint32_t edge;
};

struct graph {
    const char *name;
    uint64_t first_seq;
    struct node *nodes;
    struct edge *edges;
    struct id *ids;
    struct intern id_texts;
    uint32_t node_count, edge_count, id_count;

    uint32_t dependent;
    uint32_t admitted;
    uint32_t blocked;
    uint32_t first_waiter;
    uint32_t kept, kept_failures;
    graph_listener *on_kept;
    void *context;
    struct heap ready, doomed; /* their keys are nodes */
    struct fifo ended;         /* nodes whose successors have yet to be told */

    struct step *path;
    size_t max_depth; /* of the path so far */
    uint32_t searches;
    uint64_t budget;
    bool has_unsearched;
};

struct graph *graph_create(const char *name, uint64_t first_seq)
{
    struct graph *graph = mem_new(struct graph);
    *graph = (struct graph){.name = name, .first_seq = first_seq, .budget = FIRST_BUDGET};
    return graph;
}

void graph_destroy(struct graph *graph)
{
    if (!graph)
        return;
    free(graph->nodes);
    free(graph->edges);
    free(graph->ids);
    intern_free(&graph->id_texts);
    heap_free(&graph->ready);
    heap_free(&graph->doomed);
    fifo_free(&graph->ended);
    free(graph->path);
    free(graph);
}

uint64_t graph_first_seq(const struct graph *graph)
{
    return graph->first_seq;
}

struct graph_counts graph_count(const struct graph *graph)
{
    return (struct graph_counts){.added = graph->node_count,
                                 .dependent = graph->dependent,
                                 .admitted = graph->admitted,
                                 .blocked = graph->blocked,
                                 .ready = graph->ready.count,
                                 .doomed = graph->doomed.count,
                                 .kept = graph->kept,
                                 .kept_failures = graph->kept_failures};
}

void graph_report_kept(struct graph *graph, graph_listener *listener, void *context)
{
    graph->on_kept = listener;
    graph->context = context;
}

static uint32_t end_of_edges(const struct graph *graph, uint32_t node)
{
    return node + 1 < graph->node_count ? graph->nodes[node + 1].first_edge : graph->edge_count;
}

/* Returns NONE if no task has that id yet. */
static uint32_t predecessor_of(const struct graph *graph, uint32_t edge)
{
    return graph->ids[graph->edges[edge].id].node;
}

static struct span text_of(const struct graph *graph, uint32_t id)
{
    return id == NONE ? span_of("") : intern_text(&graph->id_texts, id);
}

static void show_id(const struct graph *graph, uint32_t id, struct buf *out)
{
    buf_add_byte(out, '\'');
    escape_message(out, text_of(graph, id), SHOWN_ID_MAX);
    buf_add_byte(out, '\'');
}

static bool error_at(const struct graph *graph, uint64_t line, struct buf *text,
                     struct error *error)
{
    return error_input(error, "%s:%" PRIu64 ": %s", graph->name, line, buf_text(text));
}

/* The cycle is the end of the path, from the step of `node` on. */
static bool cycle_error(const struct graph *graph, size_t depth, uint32_t node, struct error *error)
{
    size_t start = 0;
    while (graph->path[start].node != node)
        start++;
    AUTO(buf_free) struct buf text = {0};
    buf_add_text(&text, "a dependency cycle: ");
    show_id(graph, graph->nodes[node].id, &text);
    buf_add_text(&text, " is after ");
    size_t shown_end = MIN(depth, start + SHOWN_CYCLE_MAX);
    for (size_t i = start + 1; i < shown_end; i++) {
        const struct node *member = &graph->nodes[graph->path[i].node];
        show_id(graph, member->id, &text);
        buf_printf(&text, " (line %" PRIu64 "), which is after ", member->line);
    }
    if (shown_end < depth)
        buf_printf(&text, "%zu more in turn, the last of which is after ", depth - shown_end);
    show_id(graph, graph->nodes[node].id, &text);
    buf_add_text(&text, "; remove one of these from its \"after\"");
    return error_at(graph, graph->nodes[node].line, &text, error);
}

static void push_step(struct graph *graph, size_t depth, uint32_t node)
{
    if (depth == graph->max_depth)
        graph->path = mem_grow(graph->path, graph->max_depth++, sizeof *graph->path);
    graph->path[depth] = (struct step){node, graph->nodes[node].first_edge};
}

/* Searches the ancestors of `root` for a cycle, as far as the budget allows. Each search has two
 * values of `visit`: one for the nodes on its path, and one for those that it is done with. */
static bool search_from(struct graph *graph, uint32_t root, struct error *error)
{
    const uint32_t on_path = 2 * graph->searches;
    const uint32_t done = on_path + 1;
    size_t depth = 0;
    for (uint32_t next = root; graph->budget; graph->budget--) {
        struct node *node = next == NONE ? NULL : &graph->nodes[next];
        if (node && node->visit == on_path)
            return cycle_error(graph, depth, next, error);
        if (node && node->visit != done && node->state != SUCCEEDED) {
            node->visit = on_path;
            push_step(graph, depth++, next);
        }
        while (depth &&
               graph->path[depth - 1].edge == end_of_edges(graph, graph->path[depth - 1].node))
            graph->nodes[graph->path[--depth].node].visit = done;
        if (!depth)
            return true;
        next = predecessor_of(graph, graph->path[depth - 1].edge++);
    }
    graph->has_unsearched = true;
    return true;
}

static uint32_t find_or_add_id(struct graph *graph, struct span word)
{
    uint32_t id = intern_add(&graph->id_texts, task_id_text(word));
    if (id == graph->id_count)
        *mem_append(graph->ids, graph->id_count) = (struct id){NONE, NONE};
    return id;
}

/* Tells a node that one of its predecessors has ended. */
static void note_end(struct graph *graph, struct node *node, uint32_t predecessor)
{
    const struct node *ended = &graph->nodes[predecessor];
    if (ended->state == SUCCEEDED) {
        node->pending--;
    } else if (node->failed == NONE) {
        node->failed = predecessor;
        node->origin = ended->failed == NONE ? predecessor : ended->origin;
    }
}

static void add_edge(struct graph *graph, uint32_t successor, struct span word)
{
    uint32_t id = find_or_add_id(graph, word);
    struct id *named = &graph->ids[id];
    *mem_append(graph->edges, graph->edge_count) = (struct edge){id, successor, named->last_edge};
    named->last_edge = graph->edge_count - 1;
    graph->budget++;
    graph->nodes[successor].pending++;
    if (named->node != NONE && graph->nodes[named->node].state >= SUCCEEDED)
        note_end(graph, &graph->nodes[successor], named->node);
}

static bool repetition_error(const struct graph *graph, uint32_t id, uint64_t line,
                             struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    buf_add_text(&text, "the id ");
    show_id(graph, id, &text);
    buf_printf(&text, " is repeated from line %" PRIu64 "; give each task its own",
               graph->nodes[graph->ids[id].node].line);
    return error_at(graph, line, &text, error);
}

bool graph_add(struct graph *graph, const struct task_links *links, uint64_t line,
               struct error *error)
{
    if (graph->node_count + graph->edge_count >= ITEMS_MAX)
        return error_input(error, "%s:%" PRIu64 ": the limit is %d tasks and dependencies in all",
                           graph->name, line, ITEMS_MAX);
    uint32_t id = links && links->id.size ? find_or_add_id(graph, span_of(links->id.data)) : NONE;
    if (id != NONE && graph->ids[id].node != NONE)
        return repetition_error(graph, id, line, error);
    uint32_t node = graph->node_count;
    *mem_append(graph->nodes, graph->node_count) =
        (struct node){.line = line, .id = id, .first_edge = graph->edge_count, .failed = NONE};
    graph->dependent += links && links->after.size;
    graph->blocked++;
    graph->budget++;
    if (id != NONE)
        graph->ids[id].node = node;
    for (struct span ids = links ? buf_span(&links->after) : span_of(""), word;
         words_next(&ids, &word);)
        add_edge(graph, node, word);
    if (id == NONE || graph->ids[id].last_edge == NONE) /* without a successor it is on no cycle */
        return true;
    graph->searches++;
    return search_from(graph, node, error);
}

static bool unknown_id_error(const struct graph *graph, const struct edge *edge,
                             struct error *error)
{
    struct span given = text_of(graph, edge->id);
    bool is_like_list = span_find(given, ',') < given.size || span_starts_with(given, "[");
    AUTO(buf_free) struct buf text = {0};
    buf_add_text(&text, "\"after\" has the unknown id ");
    show_id(graph, edge->id, &text);
    buf_add_text(&text, is_like_list ? "; give several ids as a list, such as [\"a\", \"b\"]"
                                     : "; correct it, or give a task that \"id\"");
    return error_at(graph, graph->nodes[edge->successor].line, &text, error);
}

bool graph_close(struct graph *graph, struct error *error)
{
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        if (predecessor_of(graph, edge) == NONE)
            return unknown_id_error(graph, &graph->edges[edge], error);
    graph->budget = UINT64_MAX;
    graph->searches++;
    for (uint32_t node = 0; graph->has_unsearched && node < graph->node_count; node++)
        if (!search_from(graph, node, error))
            return false;
    return true;
}

/* With -k a predecessor's line may follow its successor's, so its start must be later too. A final
 * record is from this job, and so later than any that is not. */
static bool has_run_since(const struct graph_record *predecessor, const struct graph_record *record)
{
    return predecessor->outcome == GRAPH_UNKNOWN || predecessor->is_final ||
           (predecessor->position > record->position &&
            predecessor->started_ms > record->started_ms);
}

static bool keeps_record(const struct graph *graph, uint32_t index)
{
    const struct node *node = &graph->nodes[index];
    const struct graph_record *record = &node->record;
    if (record->outcome == GRAPH_UNKNOWN || record->is_final)
        return record->is_final;
    if (node->failed != NONE)
        return record->outcome != GRAPH_SUCCEEDED;
    for (uint32_t edge = node->first_edge; edge < end_of_edges(graph, index); edge++)
        if (has_run_since(&graph->nodes[predecessor_of(graph, edge)].record, record))
            return false;
    return record->outcome != GRAPH_SKIPPED;
}

static void end_node(struct graph *graph, uint32_t node, bool succeeded)
{
    graph->nodes[node].state = succeeded ? SUCCEEDED : FAILED;
    fifo_push(&graph->ended, uint32_t, node);
}

static void release_if_decided(struct graph *graph, uint32_t index)
{
    struct node *node = &graph->nodes[index];
    if (node->state != BLOCKED || index >= graph->admitted ||
        (node->pending && node->failed == NONE))
        return;
    graph->blocked--;
    if (keeps_record(graph, index)) {
        bool succeeded = node->record.outcome == GRAPH_SUCCEEDED;
        graph->kept += !node->record.is_final;
        graph->kept_failures += !node->record.is_final && !succeeded;
        if (!node->record.is_final && graph->on_kept)
            graph->on_kept(graph->context, graph->first_seq + index);
        end_node(graph, index, succeeded);
        return;
    }
    node->record.outcome = GRAPH_UNKNOWN;
    node->state = RELEASED;
    heap_push(node->failed == NONE ? &graph->ready : &graph->doomed, index, NULL);
}

static void pass_taken(struct graph *graph)
{
    while (graph->first_waiter < graph->node_count &&
           graph->nodes[graph->first_waiter].state >= TAKEN)
        graph->first_waiter++;
}

static void tell_successors(struct graph *graph)
{
    while (graph->ended.count) {
        uint32_t ended = fifo_pop(&graph->ended, uint32_t);
        uint32_t id = graph->nodes[ended].id;
        for (uint32_t edge = id == NONE ? NONE : graph->ids[id].last_edge; edge != NONE;
             edge = graph->edges[edge].next) {
            uint32_t successor = graph->edges[edge].successor;
            note_end(graph, &graph->nodes[successor], ended);
            release_if_decided(graph, successor);
        }
    }
    pass_taken(graph);
}

void graph_admit(struct graph *graph, struct graph_record record)
{
    uint32_t node = graph->admitted++;
    graph->nodes[node].record = record;
    release_if_decided(graph, node);
    tell_successors(graph);
}

static void explain_skip(const struct graph *graph, const struct node *node, struct buf *out)
{
    buf_printf(out, "its predecessor '%s' ", text_of(graph, graph->nodes[node->failed].id).data);
    if (node->origin != node->failed)
        buf_printf(out, "was skipped, as '%s' ",
                   text_of(graph, graph->nodes[node->origin].id).data);
    buf_add_text(out, "failed");
}

uint64_t graph_take(struct graph *graph, struct buf *skip_reason)
{
    struct heap *heap = graph->doomed.count ? &graph->doomed : &graph->ready;
    uint32_t index = (uint32_t)heap->entries[0].key;
    heap_pop(heap);
    graph->nodes[index].state = TAKEN;
    if (heap == &graph->doomed)
        explain_skip(graph, &graph->nodes[index], skip_reason);
    pass_taken(graph);
    return graph->first_seq + index;
}

void graph_finish(struct graph *graph, uint64_t seq, bool succeeded)
{
    end_node(graph, (uint32_t)(seq - graph->first_seq), succeeded);
    tell_successors(graph);
}

/* Returns the id of a predecessor that has not succeeded, or NONE. */
static uint32_t find_awaited(const struct graph *graph, uint32_t node)
{
    for (uint32_t edge = graph->nodes[node].first_edge; edge < end_of_edges(graph, node); edge++) {
        uint32_t predecessor = predecessor_of(graph, edge);
        if (predecessor == NONE || graph->nodes[predecessor].state != SUCCEEDED)
            return graph->edges[edge].id;
    }
    return NONE;
}

bool graph_next_waiter(const struct graph *graph, struct graph_waiter *waiter)
{
    uint64_t seq = MAX(waiter->seq + 1, graph->first_seq + graph->first_waiter);
    for (uint32_t index = (uint32_t)(seq - graph->first_seq); index < graph->node_count; index++) {
        const struct node *node = &graph->nodes[index];
        if (node->state >= TAKEN)
            continue;
        uint32_t awaited = node->state == BLOCKED ? find_awaited(graph, index) : NONE;
        *waiter = (struct graph_waiter){graph->first_seq + index, text_of(graph, node->id),
                                        text_of(graph, awaited)};
        return true;
    }
    return false;
}

uint64_t graph_first_waiter(const struct graph *graph, bool *is_blocked)
{
    bool exists = graph->first_waiter < graph->node_count;
    *is_blocked = exists && graph->nodes[graph->first_waiter].state == BLOCKED;
    return exists ? graph->first_seq + graph->first_waiter : 0;
}
