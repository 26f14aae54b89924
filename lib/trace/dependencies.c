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
    uint32_t counter; /* 0 if no name resolves to this target */
    struct target *next;
};

/* An edge leads from a counter that a task waits for to one that the task counts towards. */
struct edge {
    uint32_t to;
    size_t next; /* the next edge from the same counter, numbered from 1 */
};

/* The reason why a counter never reaches 0: one of its tasks waits for another such counter. */
struct blockage {
    uint32_t blocker;
    uint64_t line;
    char *task;
};

struct dependencies {
    struct idmap by_key;
    struct target *targets;
    uint32_t *sizes; /* by counter. The first is unused */
    uint32_t counter_count;
    bool overflowed;

    uint64_t row_count;
    struct buf waits; /* an array of uint32_t */
    struct buf names;

    struct blockage *blockages; /* by counter, or NULL if there is no cycle */
    struct idmap cyclic_jobs;
};

static uint64_t key_of_task(uint64_t job, uint64_t task)
{
    return random_mix(job) + task;
}

static void add_target(struct dependencies *deps, uint64_t key)
{
    if (idmap_get(&deps->by_key, key))
        return;
    struct target *target = mem_new(struct target);
    target->next = deps->targets;
    deps->targets = target;
    idmap_put(&deps->by_key, key, target);
}

static void add_targets(struct dependencies *deps, const struct row *row)
{
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        add_target(deps, key_of_task(row_hash(row->job), row_hash(name)));
        add_target(deps, row_hash(name));
    }
}

/* Finds the targets that the row's tasks belong to: its job and its name. Either may be NULL. */
static void find_own(const struct dependencies *deps, const struct row *row,
                     struct target *own[TRACE_DEPENDENCIES_OF_TASK])
{
    uint64_t job = row_hash(row->job);
    own[0] = idmap_get(&deps->by_key, job);
    own[1] =
        row->task.size ? idmap_get(&deps->by_key, key_of_task(job, row_hash(row->task))) : NULL;
}

static void count_tasks(struct dependencies *deps, const struct row *row)
{
    struct target *own[TRACE_DEPENDENCIES_OF_TASK];
    find_own(deps, row, own);
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
        if (own[i])
            own[i]->tasks += row->repeats + 1;
}

static struct target *resolve(const struct dependencies *deps, const struct row *row,
                              struct span name)
{
    struct target *target =
        idmap_get(&deps->by_key, key_of_task(row_hash(row->job), row_hash(name)));
    if (!target || !target->tasks)
        target = idmap_get(&deps->by_key, row_hash(name));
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

static void number_counters(struct dependencies *deps, const struct row *row,
                            struct skip_counts *unmatched)
{
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        struct target *target = resolve(deps, row, name);
        if (!target) {
            count_unmatched(unmatched, row, name);
        } else if (!target->counter) {
            target->counter = deps->counter_count;
            deps->overflowed |= target->tasks > UINT32_MAX;
            *mem_append(deps->sizes, deps->counter_count) = (uint32_t)target->tasks;
        }
    }
}

void dependencies_apply(struct dependencies *deps, struct row *row, struct trace_task *task)
{
    struct target *own[TRACE_DEPENDENCIES_OF_TASK];
    find_own(deps, row, own);
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++)
        task->counts_toward[i] = own[i] ? own[i]->counter : 0;
    deps->row_count++;
    deps->waits.size = deps->names.size = 0;
    for (struct span rest = row->after, name; words_next(&rest, &name);) {
        struct target *target = resolve(deps, row, name);
        if (!target || target->seen_by == deps->row_count)
            continue;
        target->seen_by = deps->row_count;
        buf_add(&deps->waits,
                (struct span){(const char *)&target->counter, sizeof target->counter});
        words_add(&deps->names, name);
    }
    task->waits_for = (const void *)deps->waits.data;
    task->wait_count = (uint32_t)(deps->waits.size / sizeof *task->waits_for);
    row->after = buf_span(&deps->names);
}

struct graph {
    struct edge *edges;
    size_t edge_count;
    size_t *first_edges;  /* by counter, from 1 */
    uint64_t *in_degrees; /* by counter: the edges that lead to it */
};

static void add_edges(struct graph *graph, const struct trace_task *task)
{
    for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++) {
        uint32_t to = task->counts_toward[i];
        for (uint32_t j = 0; to && j < task->wait_count; j++) {
            size_t *first = &graph->first_edges[task->waits_for[j]];
            *mem_append(graph->edges, graph->edge_count) = (struct edge){to, *first};
            *first = graph->edge_count;
            graph->in_degrees[to]++;
        }
    }
}

/* Kahn's algorithm. Returns false if there is a cycle. The counters that the cycle blocks are
 * then left with an in-degree above 0. */
static bool sort_topologically(struct graph *graph, uint32_t counter_count)
{
    AUTO_FREE uint32_t *order = mem_array(uint32_t, counter_count);
    uint32_t count = 0;
    for (uint32_t counter = 0; counter < counter_count; counter++)
        if (!graph->in_degrees[counter])
            order[count++] = counter;
    for (uint32_t i = 0; graph->edges && i < count; i++)
        for (size_t at = graph->first_edges[order[i]]; at; at = graph->edges[at - 1].next)
            if (!--graph->in_degrees[graph->edges[at - 1].to])
                order[count++] = graph->edges[at - 1].to;
    return count == counter_count;
}

static void note_blockage(struct dependencies *deps, uint32_t counter, uint32_t blocker,
                          const struct row *row)
{
    char *task = row->task.size ? mem_printf("task '%.*s' of job '%.*s'", SPAN_BRIEF(row->task),
                                             SPAN_BRIEF(row->job))
                                : mem_printf("job '%.*s'", SPAN_BRIEF(row->job));
    deps->blockages[counter] = (struct blockage){blocker, row->line, task};
    if (!dependencies_job_is_cyclic(deps, row->job))
        idmap_put(&deps->cyclic_jobs, row_hash(row->job), deps);
}

static void find_blockages(struct dependencies *deps, struct sorter *rows,
                           const uint64_t *in_degrees)
{
    struct row row;
    struct trace_task task;
    deps->blockages = mem_array(struct blockage, deps->counter_count);
    for (sorter_rewind(rows); row_next_sorted(rows, &row);) {
        dependencies_apply(deps, &row, &task);
        for (size_t i = 0; i < TRACE_DEPENDENCIES_OF_TASK; i++) {
            uint32_t counter = task.counts_toward[i];
            for (uint32_t j = 0; counter && j < task.wait_count; j++)
                if (in_degrees[task.waits_for[j]] && !deps->blockages[counter].blocker)
                    note_blockage(deps, counter, task.waits_for[j], &row);
        }
    }
}

static void find_cycles(struct dependencies *deps, struct sorter *rows)
{
    struct graph graph = {.first_edges = mem_array(size_t, deps->counter_count),
                          .in_degrees = mem_array(uint64_t, deps->counter_count)};
    struct row row;
    struct trace_task task;
    for (sorter_rewind(rows); row_next_sorted(rows, &row);) {
        dependencies_apply(deps, &row, &task);
        add_edges(&graph, &task);
    }
    if (!sort_topologically(&graph, deps->counter_count))
        find_blockages(deps, rows, graph.in_degrees);
    free(graph.edges);
    free(graph.first_edges);
    free(graph.in_degrees);
}

struct dependencies *dependencies_create(struct sorter *rows, struct skip_counts *unmatched)
{
    struct dependencies *deps = mem_new(struct dependencies);
    *mem_append(deps->sizes, deps->counter_count) = 0;
    struct row row;
    for (sorter_rewind(rows); row_next_sorted(rows, &row);)
        add_targets(deps, &row);
    for (sorter_rewind(rows); row_next_sorted(rows, &row);)
        count_tasks(deps, &row);
    for (sorter_rewind(rows); row_next_sorted(rows, &row);)
        number_counters(deps, &row, unmatched);
    find_cycles(deps, rows);
    return deps;
}

void dependencies_destroy(struct dependencies *deps)
{
    if (!deps)
        return;
    for (struct target *target = deps->targets, *next; target; target = next) {
        next = target->next;
        free(target);
    }
    for (uint32_t counter = 0; deps->blockages && counter < deps->counter_count; counter++)
        free(deps->blockages[counter].task);
    free(deps->blockages);
    free(deps->sizes);
    idmap_free(&deps->by_key);
    idmap_free(&deps->cyclic_jobs);
    buf_free(&deps->waits);
    buf_free(&deps->names);
    free(deps);
}

bool dependencies_describe(const struct dependencies *deps, struct trace_shape *shape)
{
    shape->dependency_count = deps->counter_count - 1;
    shape->dependency_sizes = deps->sizes;
    return !deps->overflowed;
}

/* Finds the cycle that the first blocked counter leads to, and returns its earliest member. */
static uint32_t find_start(const struct dependencies *deps)
{
    const struct blockage *blockages = deps->blockages;
    uint32_t counter = deps->counter_count - 1;
    for (uint32_t other = counter; other; other--)
        counter = blockages[other].blocker ? other : counter;
    for (uint32_t step = 0; step < deps->counter_count; step++)
        counter = blockages[counter].blocker;
    uint32_t start = counter;
    for (uint32_t at = blockages[counter].blocker; at != counter; at = blockages[at].blocker)
        start = blockages[at].line < blockages[start].line ? at : start;
    return start;
}

uint64_t dependencies_name_cycle(const struct dependencies *deps, struct buf *text)
{
    if (!deps->blockages)
        return 0;
    const struct blockage *first = &deps->blockages[find_start(deps)];
    size_t count = 0;
    buf_printf(text, "%s waits for ", first->task);
    for (const struct blockage *at = first; (at = &deps->blockages[at->blocker]) != first;)
        if (++count < NAMED_MAX)
            buf_printf(text, "%s, which waits for ", at->task);
    if (count >= NAMED_MAX)
        buf_printf(text, "%zu more in turn, and the last for ", count + 1 - NAMED_MAX);
    buf_add_text(text, count ? first->task : "itself");
    return first->line;
}

bool dependencies_job_is_cyclic(const struct dependencies *deps, struct span job)
{
    return idmap_get(&deps->cyclic_jobs, row_hash(job));
}
