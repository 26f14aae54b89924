#include "falcon/submit/output/collector.h"

#include <sys/param.h>
#include <unistd.h>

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

struct collector {
    struct collector_options options;
    struct printer *printer;
    struct spool_pool *pool;
    TAILQ_HEAD(task_queue, task_record) tasks;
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
    TAILQ_INIT(&collector->tasks);
    measure_allowance(collector);
    return collector;
}

void collector_destroy(struct collector *collector)
{
    FOR_EACH (TAILQ, task, &collector->tasks, order_link)
        task_output_destroy_task(task);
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

void collector_enter(struct collector *collector, struct task_record *task)
{
    TAILQ_INSERT_TAIL(&collector->tasks, task, order_link);
    collector->held_bytes += task_footprint(task);
    collector->long_values += long_value_of(task);
    collector->orders_calls |= task->is_function && collector->options.keep_order;
}

bool collector_is_behind(const struct collector *collector)
{
    const struct task_record *first = TAILQ_FIRST(&collector->tasks);
    uint64_t spilled = collector->spill.first;
    return spilled && (!first || spilled < first->seq);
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
    printer_add(collector->printer, STDOUT_FILENO, RENDER_PLAIN, buf_span(&head), NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++) {
        printer_add(collector->printer, STDOUT_FILENO, RENDER_JSON,
                    span_of(i ? "stderr" : "stdout"), task->outputs[i].ready);
        task->outputs[i].ready = NULL;
    }
    printer_add(collector->printer, STDOUT_FILENO, RENDER_PLAIN, span_of("}\n"), NULL);
}

static void print_task(const struct collector *collector, struct task_record *task)
{
    if (collector->options.form == COLLECT_NOTHING) /* a task from a journal comes with its own */
        task_output_discard(task);
    if (collector->options.form == COLLECT_JSON)
        print_json(collector, task);
    print_ready(collector, task);
    print_spool(collector, task, STDOUT_FILENO, &task->outputs[0].open_line);
    print_spool(collector, task, STDERR_FILENO, &task->outputs[1].open_line);
    if (task_failed(task)) {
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

static void print_and_pass_on(const struct collector *collector, struct task_record *task)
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

static struct task_record *unlink_task(struct collector *collector, struct task_record *task)
{
    TAILQ_REMOVE(&collector->tasks, task, order_link);
    collector->held_bytes -= task_footprint(task);
    collector->held_output -= task->finished ? kept_output(collector, task) : 0;
    return task;
}

static bool has_turn(const struct collector *collector, const struct task_record *task)
{
    return !collector->options.keep_order ||
           (task == TAILQ_FIRST(&collector->tasks) && !collector_is_behind(collector));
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
    uint64_t ahead = has_turn(collector, task) ? 0 : waiting_output(collector);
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
    struct task_record *task = TAILQ_FIRST(&collector->tasks);
    if (!collector->options.keep_order)
        return;
    for (struct task_record *next = NULL; task && task->finished && has_turn(collector, task);
         task = next) {
        next = TAILQ_NEXT(task, order_link);
        print_and_pass_on(collector, unlink_task(collector, task));
    }
    if (task && collector->options.line_buffer && has_turn(collector, task))
        print_ready(collector, task);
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
    if (has_turn(collector, task) || !prints_anything(collector, task)) {
        print_and_pass_on(collector, unlink_task(collector, task));
        print_due(collector);
    } else if (collector->held_bytes > HELD_BYTES_TO_SPILL && spill_add(&collector->spill, task)) {
        task_output_destroy_task(unlink_task(collector, task));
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
    FOR_EACH (TAILQ, task, &collector->tasks, order_link) {
        if (!task->finished && task->is_for_worker) {
            print_spool(collector, task, STDERR_FILENO, &task->outputs[1].ready);
            print_spool(collector, task, STDERR_FILENO, &task->outputs[1].open_line);
        }
        if (!task->finished)
            task_output_destroy_task(unlink_task(collector, task));
    }
    collector->long_values = 0;
    print_due(collector);
}
