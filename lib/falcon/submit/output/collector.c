#include "falcon/submit/output/collector.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "falcon/submit/output/spill.h"

/* Once the held tasks exceed the first size, some 12,000 short commands, those that finish before
 * their turn are spilled to the disk. They reach the second size only if the disk has no room. */
enum { HELD_BYTES_TO_SPILL = 8 << 20, HELD_BYTES_MAX = 16 << 20 };

/* Only so much is read back from the disk at a time, as the executors need an answer in between. */
enum { ADVANCE_BYTES = 256 << 10 };

/* This much output may wait even with no room on the disk, as it fits in memory. The free space is
 * measured again whenever as much more has come. */
enum { ALLOWANCE_MIN = 256 << 10 };

/* A call's output is expected to be as long as the longest of late, and at first this long. */
enum { FIRST_EXPECTED_OUTPUT = 1 << 20, EXPECTATION_DECAY = 64 };

/* One failure can skip any number of tasks, so only the first few are named on stderr. */
enum { NAMED_SKIPS_MAX = 10 };

struct collector {
    struct collector_options options;
    struct printer *printer;
    struct spool_pool *pool;
    TAILQ_HEAD(task_queue, task_record) unfinished; /* with -k, in order of seq */
    struct heap finished;                           /* tasks that wait for their turn, by seq */
    struct collector_gap gap;
    uint64_t skips;
    size_t held_bytes;
    size_t long_values;   /* a part of those */
    uint64_t held_output; /* the output of the finished tasks among them */
    uint64_t allowance;   /* the bytes of output that may wait */
    uint64_t unmeasured;  /* output since that was set */
    uint64_t expected_output;
    bool orders_calls; /* it keeps the order of tasks of functions or workers */
    struct spill spill;
    struct commit *commit;
    struct task_spares *spares;
};

static uint64_t waiting_output(const struct collector *collector)
{
    return collector->held_output + spill_size(&collector->spill);
}

static void measure_allowance(struct collector *collector)
{
    uint64_t half = (spool_free_space() + waiting_output(collector)) / 2;
    collector->allowance = half > ALLOWANCE_MIN ? half : ALLOWANCE_MIN;
    collector->unmeasured = 0;
}

struct collector *collector_create(const struct collector_options *options, struct printer *printer,
                                   struct spool_pool *pool, struct commit *commit)
{
    struct collector *collector = mem_new(struct collector);
    collector->options = *options;
    collector->printer = printer;
    collector->pool = pool;
    collector->commit = commit;
    collector->expected_output = FIRST_EXPECTED_OUTPUT;
    TAILQ_INIT(&collector->unfinished);
    measure_allowance(collector);
    return collector;
}

void collector_destroy(struct collector *collector)
{
    FOR_EACH (TAILQ, task, &collector->unfinished, order_link)
        task_output_destroy_task(task);
    for (size_t i = 0; i < collector->finished.count; i++)
        task_output_destroy_task(collector->finished.entries[i].item);
    heap_free(&collector->finished);
    spill_free(&collector->spill);
    free(collector);
}

void collector_use_spares(struct collector *collector, struct task_spares *spares)
{
    collector->spares = spares;
}

static size_t long_value_of(const struct task_record *task)
{
    enum { LONG = 64 << 10 };
    return task->is_function && task->argv.size > LONG ? task->argv.capacity + task->tag.capacity
                                                       : 0;
}

size_t collector_long_values(const struct collector *collector)
{
    return collector->long_values;
}

/* The list holds only the tasks that have been dispatched, so it is short. */
static void insert_in_order(struct task_queue *queue, struct task_record *task)
{
    struct task_record *before = TAILQ_LAST(queue, task_queue);
    if (!before || task->seq < TAILQ_FIRST(queue)->seq) {
        TAILQ_INSERT_HEAD(queue, task, order_link);
        return;
    }
    while (before->seq > task->seq)
        before = TAILQ_PREV(before, task_queue, order_link);
    TAILQ_INSERT_AFTER(queue, before, task, order_link);
}

void collector_enter(struct collector *collector, struct task_record *task)
{
    if (collector->options.keep_order)
        insert_in_order(&collector->unfinished, task);
    else
        TAILQ_INSERT_TAIL(&collector->unfinished, task, order_link);
    collector->held_bytes += task_footprint(task);
    collector->long_values += long_value_of(task);
    collector->orders_calls |= task->is_function && collector->options.keep_order;
}

const struct task_record *collector_unfinished(const struct collector *collector)
{
    return TAILQ_FIRST(&collector->unfinished);
}

/* Returns whether no task with a lower seq has yet to be printed. */
static bool is_next(const struct collector *collector, uint64_t seq)
{
    const struct task_record *unfinished = TAILQ_FIRST(&collector->unfinished);
    return (!unfinished || seq <= unfinished->seq) &&
           (!collector->finished.count || seq <= (uint64_t)collector->finished.entries[0].key) &&
           (!collector->spill.first || seq <= collector->spill.first) &&
           (!collector->gap.seq || seq <= collector->gap.seq);
}

bool collector_is_behind(const struct collector *collector)
{
    return collector->spill.first && is_next(collector, collector->spill.first);
}

static bool is_at_gap(const struct collector *collector)
{
    return collector->gap.seq && collector->options.keep_order &&
           is_next(collector, collector->gap.seq);
}

bool collector_needs_task(const struct collector *collector)
{
    return is_at_gap(collector) &&
           (!collector->gap.is_blocked || TAILQ_EMPTY(&collector->unfinished));
}

bool collector_is_full(const struct collector *collector)
{
    return collector->held_bytes - collector->long_values > HELD_BYTES_MAX ||
           collector_is_behind(collector);
}

static void print_spool(const struct collector *collector, const struct task_record *task, int fd,
                        struct spool **spool)
{
    if (*spool && collector->options.tag)
        printer_add(collector->printer, fd, RENDER_TAGGED, buf_span(&task->tag), *spool);
    else if (*spool)
        printer_add(collector->printer, fd, RENDER_PLAIN, span_of(""), *spool);
    *spool = NULL;
}

static void print_ready(const struct collector *collector, struct task_record *task)
{
    print_spool(collector, task, STDOUT_FILENO, &task->outputs[0].ready);
    print_spool(collector, task, STDERR_FILENO, &task->outputs[1].ready);
}

static void print_json(const struct collector *collector, struct task_record *task)
{
    AUTO(buf_free) struct buf head = {0};
    render_json_command(&head, task);
    render_json_result(&head, task);
    render_json_job(&head, collector->options.job);
    printer_add(collector->printer, STDOUT_FILENO, RENDER_PLAIN, buf_span(&head), NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++) {
        printer_add(collector->printer, STDOUT_FILENO, RENDER_JSON,
                    span_of(i ? "stderr" : "stdout"), task->outputs[i].ready);
        task->outputs[i].ready = NULL;
    }
    printer_add(collector->printer, STDOUT_FILENO, RENDER_PLAIN, span_of("}\n"), NULL);
}

static void print_task(struct collector *collector, struct task_record *task)
{
    if (collector->options.form == COLLECT_NOTHING) /* a task from a journal comes with its own */
        task_output_discard(task);
    if (collector->options.form == COLLECT_JSON)
        print_json(collector, task);
    print_ready(collector, task);
    print_spool(collector, task, STDOUT_FILENO, &task->outputs[0].open_line);
    print_spool(collector, task, STDERR_FILENO, &task->outputs[1].open_line);
    if (task_failed(task) && (!task_was_skipped(task) || collector->skips++ < NAMED_SKIPS_MAX)) {
        AUTO(buf_free) struct buf failure = {0};
        render_failure(&failure, task);
        printer_warn(collector->printer, buf_text(&failure));
    }
}

static bool prints_anything(const struct collector *collector, const struct task_record *task)
{
    if (collector->options.form == COLLECT_SILENTLY)
        return false;
    return collector->options.form == COLLECT_JSON || task_failed(task) ||
           (collector->options.form == COLLECT_TEXT && task->output_bytes);
}

static void print_and_pass_on(struct collector *collector, struct task_record *task)
{
    bool prints = prints_anything(collector, task);
    if (prints)
        print_task(collector, task);
    if (collector->spares) {
        task_output_discard(task);
        task_spares_put(collector->spares, task);
    } else if (collector->commit) {
        commit_add(collector->commit, task, prints);
    } else {
        task_output_destroy_task(task);
    }
}

static uint64_t kept_output(const struct collector *collector, const struct task_record *task)
{
    return collector->options.form == COLLECT_NOTHING ? 0 : task->output_bytes;
}

static struct task_record *uncount(struct collector *collector, struct task_record *task)
{
    collector->held_bytes -= task_footprint(task);
    collector->held_output -= task->finished ? kept_output(collector, task) : 0;
    return task;
}

static bool has_turn(const struct collector *collector, const struct task_record *task)
{
    return !collector->options.keep_order || is_next(collector, task->seq);
}

/* A task with predecessors is not logged ahead of them, even if it has nothing to print. */
static bool needs_turn(const struct collector *collector, const struct task_record *task)
{
    return prints_anything(collector, task) ||
           (!collector->spares && task->links && task->links->after.size);
}

static void note_output(struct collector *collector, uint64_t bytes)
{
    collector->held_output += bytes;
    collector->unmeasured += bytes;
    collector->expected_output =
        MAX(bytes, collector->expected_output - collector->expected_output / EXPECTATION_DECAY);
    if (collector->unmeasured >= ALLOWANCE_MIN || waiting_output(collector) > collector->allowance)
        measure_allowance(collector);
}

bool collector_has_room_for(const struct collector *collector, const struct task_record *task)
{
    bool stands_in = collector->gap.is_blocked && is_at_gap(collector) &&
                     task == TAILQ_FIRST(&collector->unfinished);
    uint64_t ahead = stands_in || has_turn(collector, task) ? 0 : waiting_output(collector);
    return ahead <= collector->allowance &&
           !printer_is_behind(collector->printer, collector->allowance - ahead);
}

bool collector_has_room_for_calls(const struct collector *collector, size_t count)
{
    return !collector->orders_calls ||
           waiting_output(collector) + count * collector->expected_output <= collector->allowance;
}

/* Prints the tasks in memory whose turn has come. */
static void print_due(struct collector *collector)
{
    if (!collector->options.keep_order)
        return;
    while (collector->finished.count && has_turn(collector, collector->finished.entries[0].item)) {
        struct task_record *task = heap_pop(&collector->finished);
        print_and_pass_on(collector, uncount(collector, task));
    }
    struct task_record *first = TAILQ_FIRST(&collector->unfinished);
    if (first && collector->options.line_buffer && has_turn(collector, first))
        print_ready(collector, first);
}

void collector_set_gap(struct collector *collector, struct collector_gap gap)
{
    collector->gap = gap;
    print_due(collector);
}

static bool append(const struct collector *collector, struct spool **spool, struct span data,
                   struct error *error)
{
    if (data.size && !*spool)
        *spool = spool_create(collector->pool);
    return !data.size || spool_append(*spool, data, error);
}

static bool append_piece(void *spool, struct span piece, struct error *error)
{
    return spool_append(spool, piece, error);
}

static bool close_line(struct task_output *output, struct error *error)
{
    struct spool *line = output->open_line;
    output->open_line = NULL;
    if (!output->ready) {
        output->ready = line;
        return true;
    }
    bool copied = spool_each(line, append_piece, output->ready, error);
    spool_destroy(line);
    return copied;
}

bool collector_add_output(struct collector *collector, struct task_record *task, int fd,
                          struct span data, struct error *error)
{
    struct task_output *output = &task->outputs[fd == STDERR_FILENO];
    if (collector->options.form == COLLECT_NOTHING)
        return true;
    if (!collector->options.line_buffer)
        return append(collector, &output->ready, data, error);
    size_t newline = span_find_last(data, '\n');
    if (newline < data.size) {
        if (!close_line(output, error) ||
            !append(collector, &output->ready, (struct span){data.data, newline + 1}, error))
            return false;
        data = span_skip(data, newline + 1);
        if (has_turn(collector, task))
            print_ready(collector, task);
    }
    return append(collector, &output->open_line, data, error);
}

void collector_finish(struct collector *collector, struct task_record *task)
{
    task->finished = true;
    collector->long_values -= long_value_of(task);
    note_output(collector, kept_output(collector, task));
    TAILQ_REMOVE(&collector->unfinished, task, order_link);
    if (has_turn(collector, task) || !needs_turn(collector, task)) {
        print_and_pass_on(collector, uncount(collector, task));
        print_due(collector);
    } else if (collector->held_bytes > HELD_BYTES_TO_SPILL && spill_add(&collector->spill, task)) {
        task_output_destroy_task(uncount(collector, task));
    } else {
        heap_push(&collector->finished, (int64_t)task->seq, task);
    }
}

bool collector_advance(struct collector *collector, struct error *error)
{
    for (uint64_t bytes = 0; bytes < ADVANCE_BYTES && collector_is_behind(collector);) {
        struct task_record *task = spill_take(&collector->spill, collector->pool, error);
        if (!task)
            return false;
        bytes += task_footprint(task) + task->output_bytes;
        print_and_pass_on(collector, task);
        print_due(collector);
    }
    return true;
}

void collector_drop_unfinished(struct collector *collector)
{
    FOR_EACH (TAILQ, task, &collector->unfinished, order_link) {
        if (task->is_for_worker) {
            print_spool(collector, task, STDERR_FILENO, &task->outputs[1].ready);
            print_spool(collector, task, STDERR_FILENO, &task->outputs[1].open_line);
        }
        task_output_destroy_task(uncount(collector, task));
    }
    TAILQ_INIT(&collector->unfinished);
    collector->long_values = 0;
    collector_set_gap(collector, (struct collector_gap){0});
}
