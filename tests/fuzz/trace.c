/* Any file as a trace. One that is accepted keeps the promises of trace.h, and reads back the same
 * from both of our own forms. */
#include "fuzz.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/csv.h"
#include "trace/formats/read.h"
#include "trace/formats/write.h"

/* A row of Alibaba's can stand for ten million. */
enum { TASKS_MAX = 10000 };

static void compare(struct trace *trace, struct trace *again)
{
    const struct trace_shape *shape = &trace->shape;
    REQUIRE(again && again->shape.tasks == shape->tasks);
    REQUIRE(again->shape.dependency_count == shape->dependency_count);
    REQUIRE(again->shape.is_within_nodes == shape->is_within_nodes);
    int64_t last = 0;
    trace_rewind(trace);
    for (const struct trace_task *task; (task = trace_next(trace)); last = task->submit) {
        REQUIRE(task->submit >= last && task->submit <= TRACE_TIME_MAX);
        REQUIRE(task->duration >= 0 && task->duration <= TRACE_TIME_MAX);
        REQUIRE(task->cpus >= 1 && task->cpus <= shape->cpus_max);
        for (uint32_t i = 0; i < task->wait_count; i++)
            REQUIRE(task->waits_for[i] && shape->dependency_sizes[task->waits_for[i]]);
        const struct trace_task *other = trace_next(again);
        REQUIRE(other && task->memory == other->memory);
        REQUIRE(memcmp(task, other, offsetof(struct trace_task, memory)) == 0);
        REQUIRE(task->cpus == other->cpus && task->priority == other->priority);
        REQUIRE(task->requested >= 0 && task->requested <= TRACE_TIME_MAX);
        REQUIRE(task->recorded_wait >= 0 && task->recorded_wait <= TRACE_TIME_MAX);
        REQUIRE(task->has_recorded_wait == other->has_recorded_wait);
        REQUIRE(task->nodes == other->nodes && task->nodes <= shape->nodes_max);
        REQUIRE(task->is_exclusive == other->is_exclusive);
        const struct row_use *use = &trace_row(trace)->use, *use_again = &trace_row(again)->use;
        REQUIRE(task->gpus == other->gpus && task->gpus <= shape->gpus_max);
        REQUIRE(use->cpu_time == use_again->cpu_time && use->memory == use_again->memory);
        REQUIRE(task->wait_count == other->wait_count && task->prefer_count == other->prefer_count);
    }
}

static void write_and_read(struct trace *trace, enum trace_write_form form)
{
    struct error error;
    char path[] = "/tmp/fuzz-trace.XXXXXX";
    int fd = mkstemp(path);
    struct output *output = output_open(path, &error);
    REQUIRE(output &&
            output_finish(output, trace_write(trace, form, output, NULL, &error), &error));
    struct trace *again = trace_read(path, &(struct trace_read_options){.strict = true}, &error);
    unlink(path);
    compare(trace, again);
    trace_close(again);
    file_close(&fd);
}

/* CSV with such a task is refused if the task lasts as long as all before it. */
static bool may_name_total(struct trace *trace)
{
    for (trace_rewind(trace); trace_next(trace);) {
        const struct span names[] = {trace_row(trace)->job, trace_row(trace)->user};
        for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
            if (csv_is_called(names[i], span_of("total")) || span_is(names[i], "Sum"))
                return true;
    }
    return false;
}

static void read_and_compare(struct span text, const struct trace_read_options *options)
{
    struct error error;
    int fd = -1;
    char *path = fuzz_file(text, &fd);
    struct trace *trace = trace_read(path, options, &error);
    if (trace && trace->shape.tasks <= TASKS_MAX) {
        write_and_read(trace, TRACE_WRITE_JSONL);
        if (!may_name_total(trace))
            write_and_read(trace, TRACE_WRITE_CSV);
    }
    trace_close(trace);
    file_close(&fd);
    free(path);
}

/* A first line such as `--map cpus=cores` gives that option. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size}, line;
    struct trace_read_options options = {0};
    const char **option = scan_text(&text, "--map ")         ? &options.map
                          : scan_text(&text, "--columns ")   ? &options.columns
                          : scan_text(&text, "--partition ") ? &options.partition
                                                             : NULL;
    if (!option || !span_split(&text, '\n', &line)) {
        read_and_compare((struct span){(const char *)data, size}, &options);
        return 0;
    }
    AUTO_FREE char *value = mem_strndup(line.data, line.size);
    *option = value;
    read_and_compare(text, &options);
    return 0;
}
