#include "trace/dependencies.h"

#include "base/idmap.h"
#include "base/mem.h"
#include "base/words.h"

/* A longer cycle is cut short in a message. */
enum { NAMED_MAX = 8 };

/* What a name may mean: some tasks of a job, or a whole job. */
struct target {
    uint64_t tasks;
    uint64_t seen_by; /* the last row that waited for it */
    uint32_t gate;    /* or 0, if no name does mean it */
    struct target *next;
};

/* A task waits for one gate, and so holds up another. */
struct edge {
    uint32_t held;
    size_t next; /* of the same gate's edges, from 1 */
};

/* Why a gate can never open: one of its tasks waits for another such gate. */
struct blockage {
    uint32_t blocker;
    uint64_t line;
    char *task;
};

struct dependencies {
    struct idmap by_key;
    struct target *targets;
    uint32_t *sizes; /* by gate. The first is unused */
    uint32_t size_count;
    bool overflowed;

    uint64_t row_count;
    struct buf waits; /* an array of uint32_t */
    struct buf names;

    struct blockage *blockages; /* by gate, or NULL if there is no cycle */
    struct idmap stuck_jobs;
};

static uint64_t key_of_task(uint64_t job, uint64_t task)
{
    return random_mix(job) + task;
}

static void want(struct dependencies *gates, uint64_t key)
{
    if (idmap_get(&gates->by_key, key))
        return;
    struct target *target = mem_new(struct target);
    target->next = gates->targets;
    gates->targets = target;
    idmap_put(&gates->by_key, key, target);
}

static void want_names(struct dependencies *gates, const struct row *row)
{
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        want(gates, key_of_task(row_hash(row->job), row_hash(name)));
        want(gates, row_hash(name));
    }
}

/* The targets that the row's tasks belong to. Either may be NULL. */
static void find_own(const struct dependencies *gates, const struct row *row,
                     struct target *own[TRACE_DEPENDENCIES_OF_TASK])
{
    uint64_t job = row_hash(row->job);
    own[0] = idmap_get(&gates->by_key, job);
    own[1] =
        row->task.size ? idmap_get(&gates->by_key, key_of_task(job, row_hash(row->task))) : NULL;
}

static void count_tasks(struct dependencies *gates, const struct row *row)
{
    struct target *own[TRACE_DEPENDENCIES_OF_TASK];
    find_own(gates, row, own);
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
        if (own[i])
            own[i]->tasks += row->repeats + 1;
}

static struct target *resolve(const struct dependencies *gates, const struct row *row,
                              struct span name)
{
    struct target *target =
        idmap_get(&gates->by_key, key_of_task(row_hash(row->job), row_hash(name)));
    if (!target || !target->tasks)
        target = idmap_get(&gates->by_key, row_hash(name));
    return target && target->tasks ? target : NULL;
}

static void count_unmatched(struct skip_counts *unmatched, const struct row *row, struct span name)
{
    struct skip_counts_entry *entry =
        skip_counts_add(unmatched, "`after` names no task of the job, and no job", row->line, 1);
    if (entry->line == row->line) {
        free(entry->example);
        entry->example = mem_printf("'%.*s'", SPAN_BRIEF(name));
    }
}

static void number_gates(struct dependencies *gates, const struct row *row,
                         struct skip_counts *unmatched)
{
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        struct target *target = resolve(gates, row, name);
        if (!target) {
            count_unmatched(unmatched, row, name);
        } else if (!target->gate) {
            target->gate = gates->size_count;
            gates->overflowed |= target->tasks > UINT32_MAX;
            *mem_append(gates->sizes, gates->size_count) = (uint32_t)target->tasks;
        }
    }
}

void dependencies_apply(struct dependencies *gates, struct row *row, struct trace_task *task)
{
    struct target *own[TRACE_DEPENDENCIES_OF_TASK];
    find_own(gates, row, own);
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
        task->counts_toward[i] = own[i] ? own[i]->gate : 0;
    gates->row_count++;
    gates->waits.size = gates->names.size = 0;
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        struct target *target = resolve(gates, row, name);
        if (!target || target->seen_by == gates->row_count)
            continue;
        target->seen_by = gates->row_count;
        buf_add(&gates->waits, (struct span){(const char *)&target->gate, sizeof target->gate});
        words_add(&gates->names, name);
    }
    task->waits_for = (const void *)gates->waits.data;
    task->wait_count = (uint32_t)(gates->waits.size / sizeof *task->waits_for);
    row->after = buf_span(&gates->names);
}

struct graph {
    struct edge *edges;
    size_t edge_count;
    size_t *first_edges; /* by gate, from 1 */
    uint64_t *holds;     /* by gate: the edges that lead to it */
};

static void add_edges(struct graph *graph, const struct trace_task *task)
{
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++) {
        uint32_t held = task->counts_toward[i];
        for (uint32_t j = 0; held && j < task->wait_count; j++) {
            size_t *first = &graph->first_edges[task->waits_for[j]];
            *mem_append(graph->edges, graph->edge_count) = (struct edge){held, *first};
            *first = graph->edge_count;
            graph->holds[held]++;
        }
    }
}

/* Kahn's algorithm. Returns whether all gates open; those that do not are left with holds. */
static bool open_gates(struct graph *graph, uint32_t size_count)
{
    uint32_t *opened = mem_array(uint32_t, size_count);
    uint32_t count = 0;
    for (uint32_t gate = 0; gate < size_count; gate++)
        if (!graph->holds[gate])
            opened[count++] = gate;
    for (uint32_t i = 0; graph->edges && i < count; i++)
        for (size_t at = graph->first_edges[opened[i]]; at; at = graph->edges[at - 1].next)
            if (!--graph->holds[graph->edges[at - 1].held])
                opened[count++] = graph->edges[at - 1].held;
    free(opened);
    return count == size_count;
}

static void note_blockage(struct dependencies *gates, uint32_t gate, uint32_t blocker,
                          const struct row *row)
{
    char *task = row->task.size ? mem_printf("task '%.*s' of job '%.*s'", SPAN_BRIEF(row->task),
                                             SPAN_BRIEF(row->job))
                                : mem_printf("job '%.*s'", SPAN_BRIEF(row->job));
    gates->blockages[gate] = (struct blockage){blocker, row->line, task};
    if (!dependencies_job_is_stuck(gates, row->job))
        idmap_put(&gates->stuck_jobs, row_hash(row->job), gates);
}

static void find_blockages(struct dependencies *gates, struct sorter *rows, const uint64_t *holds)
{
    struct row row;
    struct trace_task task;
    gates->blockages = mem_array(struct blockage, gates->size_count);
    for (sorter_rewind(rows); rows_next(rows, &row);) {
        dependencies_apply(gates, &row, &task);
        for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++) {
            uint32_t gate = task.counts_toward[i];
            for (uint32_t j = 0; gate && j < task.wait_count; j++)
                if (holds[task.waits_for[j]] && !gates->blockages[gate].blocker)
                    note_blockage(gates, gate, task.waits_for[j], &row);
        }
    }
}

static void find_cycles(struct dependencies *gates, struct sorter *rows)
{
    struct graph graph = {.first_edges = mem_array(size_t, gates->size_count),
                          .holds = mem_array(uint64_t, gates->size_count)};
    struct row row;
    struct trace_task task;
    for (sorter_rewind(rows); rows_next(rows, &row);) {
        dependencies_apply(gates, &row, &task);
        add_edges(&graph, &task);
    }
    if (!open_gates(&graph, gates->size_count))
        find_blockages(gates, rows, graph.holds);
    free(graph.edges);
    free(graph.first_edges);
    free(graph.holds);
}

struct dependencies *dependencies_create(struct sorter *rows, struct skip_counts *unmatched)
{
    struct dependencies *gates = mem_new(struct dependencies);
    *mem_append(gates->sizes, gates->size_count) = 0;
    struct row row;
    for (sorter_rewind(rows); rows_next(rows, &row);)
        want_names(gates, &row);
    for (sorter_rewind(rows); rows_next(rows, &row);)
        count_tasks(gates, &row);
    for (sorter_rewind(rows); rows_next(rows, &row);)
        number_gates(gates, &row, unmatched);
    find_cycles(gates, rows);
    return gates;
}

void dependencies_destroy(struct dependencies *gates)
{
    if (!gates)
        return;
    for (struct target *target = gates->targets, *next; target; target = next) {
        next = target->next;
        free(target);
    }
    for (uint32_t gate = 0; gates->blockages && gate < gates->size_count; gate++)
        free(gates->blockages[gate].task);
    free(gates->blockages);
    free(gates->sizes);
    idmap_free(&gates->by_key);
    idmap_free(&gates->stuck_jobs);
    buf_free(&gates->waits);
    buf_free(&gates->names);
    free(gates);
}

bool dependencies_describe(const struct dependencies *gates, struct trace_shape *shape)
{
    shape->dependency_count = gates->size_count - 1;
    shape->dependency_sizes = gates->sizes;
    return !gates->overflowed;
}

/* The member with the earliest line, of the cycle that the first blocked gate leads to. */
static uint32_t find_start(const struct dependencies *gates)
{
    const struct blockage *blockages = gates->blockages;
    uint32_t gate = gates->size_count - 1;
    for (uint32_t other = gate; other; other--)
        gate = blockages[other].blocker ? other : gate;
    for (uint32_t step = 0; step < gates->size_count; step++)
        gate = blockages[gate].blocker;
    uint32_t start = gate;
    for (uint32_t at = blockages[gate].blocker; at != gate; at = blockages[at].blocker)
        start = blockages[at].line < blockages[start].line ? at : start;
    return start;
}

uint64_t dependencies_name_cycle(const struct dependencies *gates, struct buf *text)
{
    if (!gates->blockages)
        return 0;
    const struct blockage *first = &gates->blockages[find_start(gates)];
    size_t count = 0;
    buf_printf(text, "%s waits for ", first->task);
    for (const struct blockage *at = first; (at = &gates->blockages[at->blocker]) != first;)
        if (++count < NAMED_MAX)
            buf_printf(text, "%s, which waits for ", at->task);
    if (count >= NAMED_MAX)
        buf_printf(text, "%zu more in turn, and the last for ", count + 1 - NAMED_MAX);
    buf_add_text(text, count ? first->task : "itself");
    return first->line;
}

bool dependencies_job_is_stuck(const struct dependencies *gates, struct span job)
{
    return idmap_get(&gates->stuck_jobs, row_hash(job));
}
