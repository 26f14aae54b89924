/* The subcommand `stats`, which describes a trace as a table or as JSON. */
#include <jansson.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/escape.h"
#include "io/status_line.h"
#include "io/text_table.h"
#include "trace/stats.h"
#include "trace_source.h"

enum { NAME_SIZE_MAX = 100 };

static json_t *count_of(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *stated_count(uint32_t count)
{
    return count ? count_of(count) : json_null();
}

/* Returns the ratio, or null if there is nothing to divide by. */
static json_t *ratio_of(double amount, double whole)
{
    return whole > 0 ? json_real(amount / whole) : json_null();
}

static json_t *add_percentiles(json_t *object, const struct histogram *times)
{
    static const struct {
        const char *key;
        double percent;
    } points[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};
    for (size_t i = 0; i < ARRAY_LENGTH(points); i++) {
        int64_t ns = (int64_t)histogram_percentile(times, points[i].percent);
        json_object_set_new(object, points[i].key, json_real(clock_seconds(ns)));
    }
    return object;
}

static json_t *describe_durations(const struct trace_stats *stats, double total_s)
{
    return add_percentiles(json_pack("{sf so sf}", "total", total_s, "mean",
                                     ratio_of(total_s, (double)stats->durations.total), "min",
                                     clock_seconds(stats->shortest)),
                           &stats->durations);
}

/* Adds the keys that only a batch log has, each if the log tells of it. */
static void describe_batch(json_t *document, const struct trace_shape *shape,
                           const struct trace_stats *stats)
{
    const struct intern *names = &stats->partitions.names;
    if (shape->machine.cpus || shape->machine.nodes)
        json_object_set_new(document, "machine",
                            json_pack("{so so}", "cpus", stated_count(shape->machine.cpus), "nodes",
                                      stated_count(shape->machine.nodes)));
    if (shape->tasks_with_requested)
        json_object_set_new(
            document, "requested_s",
            json_pack("{so so so}", "tasks", count_of(shape->tasks_with_requested), "mean",
                      ratio_of(stats->requested / SECOND, (double)shape->tasks_with_requested),
                      "share_used", ratio_of(stats->duration_requested, stats->requested)));
    if (stats->waits.total)
        json_object_set_new(
            document, "recorded_wait_s",
            add_percentiles(json_pack("{so so}", "tasks", count_of(stats->waits.total), "mean",
                                      ratio_of(stats->wait / SECOND, (double)stats->waits.total)),
                            &stats->waits));
    if (shape->nodes_max || stats->exclusive)
        json_object_set_new(document, "nodes",
                            json_pack("{so so}", "max", stated_count(shape->nodes_max),
                                      "exclusive_tasks", count_of(stats->exclusive)));
    json_t *partitions = names->count ? json_object() : NULL;
    for (uint32_t i = 0; i < names->count; i++)
        json_object_setn_new(partitions, intern_text(names, i).data, intern_text(names, i).size,
                             count_of(stats->partitions.tasks[i]));
    if (partitions)
        json_object_set_new(document, "partitions", partitions);
}

static json_t *describe_use(const struct trace_stats *stats)
{
    if (!stats->measured)
        return json_null();
    return json_pack("{so sf sf so sf so}", "tasks", count_of(stats->measured), "cpu_s",
                     stats->cpu_time / SECOND, "max_cpus", stats->used_cpus_max, "cpus_of_request",
                     ratio_of(stats->cpu_time, stats->cpu_time_asked), "max_rss_bytes",
                     stats->used_memory_max, "memory_of_request",
                     ratio_of(stats->memory_used, stats->memory_asked));
}

static json_t *describe_losses(const struct skip_counts *counts, uint64_t *total)
{
    json_t *reasons = json_array();
    for (size_t i = 0; i < counts->count; i++) {
        const struct skip_counts_entry *entry = &counts->entries[i];
        *total += entry->count;
        json_array_append_new(reasons, json_pack("{ss so so}", "reason", entry->reason, "rows",
                                                 count_of(entry->count), "first_line",
                                                 count_of(entry->line)));
    }
    return reasons;
}

static json_t *describe(struct trace *trace, const struct trace_stats *stats)
{
    const struct trace_origin *origin = &trace->origin;
    const struct trace_shape *shape = &trace->shape;
    const struct trace_extent *extent = trace_extent(trace);
    double span_s = clock_seconds(extent->last_submit - extent->first_submit);
    double busy_s = clock_seconds(extent->last_end - extent->first_submit);
    uint64_t rows_left_out = 0;
    json_t *losses = describe_losses(&origin->left_out, &rows_left_out);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format", json_string("trace-stats/1")},
        {"trace", json_string(origin->name)},
        {"from", json_string(origin->format)},
        {"tasks", count_of(shape->tasks)},
        {"jobs", count_of(stats->jobs)},
        {"users", count_of(stats->users)},
        {"span_s", json_real(span_s)},
        {"tasks_per_s", ratio_of((double)shape->tasks, span_s)},
        {"duration_s", describe_durations(stats, extent->duration_s)},
        {"work_s", json_real(extent->work_s)},
        {"cpus", json_pack("{so so}", "mean", ratio_of(stats->cpus, (double)shape->tasks), "max",
                           count_of(shape->cpus_max))},
        {"memory", json_pack("{so sf}", "mean", ratio_of(stats->memory, (double)shape->tasks),
                             "max", shape->memory_max)},
        {"gpus", json_pack("{so so sf}", "mean", ratio_of(stats->gpus, (double)shape->tasks), "max",
                           count_of(shape->gpus_max), "work_s", stats->gpu_time / SECOND)},
        {"used", describe_use(stats)},
        {"slots", json_pack("{so so}", "mean", ratio_of(extent->work_s, busy_s), "peak",
                            count_of(stats->peak_slots))},
        {"objects", count_of(stats->objects)},
        {"top_objects_share", ratio_of((double)stats->top_accesses, (double)stats->accesses)},
        {"input_bytes", json_real(stats->input_bytes)},
        {"tasks_with_prefer", count_of(stats->preferring)},
        {"tasks_with_after", count_of(stats->waiting)},
        {"dependencies", count_of(stats->dependencies)},
        {"names_ignored", count_of(origin->unmatched.count ? origin->unmatched.entries->count : 0)},
        {"rows_left_out", count_of(rows_left_out)},
        {"left_out", losses},
    };
    json_t *document = json_object();
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
        json_object_set_new(document, members[i].key, members[i].value);
    describe_batch(document, shape, stats);
    return document;
}

static void write_value(struct buf *out, json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        buf_add_text(out, out->size ? ", " : "");
        escape_message(out, span_of(key), NAME_SIZE_MAX); /* it may be a partition's name */
        buf_add_byte(out, ' ');
        write_value(out, member);
    }
    double number = json_number_value(value);
    if (json_is_string(value))
        buf_add_text(out, json_string_value(value));
    else if (json_is_null(value))
        buf_add_text(out, "-");
    else if (json_is_number(value))
        buf_printf(out, number >= 1e6 ? "%.0f" : "%.7g", number);
}

/* Prints the figures, except the reasons why rows were left out, which are on stderr already. */
static void print_table(json_t *document)
{
    struct text_table table = {.layout = "ll"};
    AUTO(buf_free) struct buf text = {0};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_del(document, "format");
    json_object_del(document, "left_out");
    json_object_foreach (document, key, value) {
        write_value(&text, value);
        text_table_add(&table, "%s\t%s", key, buf_text(&text));
        text.size = 0;
    }
    text_table_finish(&table, &text);
    fputs(buf_text(&text), stdout);
}

static bool report(struct trace *trace, bool as_json, struct error *error)
{
    AUTO_FREE struct trace_stats *stats = mem_new(struct trace_stats);
    bool done = trace_stats_compute(stats, trace, status_line_show, error);
    json_auto_t *document = done ? describe(trace, stats) : NULL;
    done = done && trace_check(trace, error);
    partitions_free(&stats->partitions);
    status_line_clear();
    if (done && as_json) {
        /* Totals need more digits than other documents' nine. */
        json_dumpf(document, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else if (done) {
        print_table(document);
    }
    return done;
}

bool command_stats(int argc, char **argv, struct error *error)
{
    bool as_json = false;
    const struct options_entry own[] = {
        {"json", 0, NULL, "print JSON, and not a table", options_set_flag, &as_json},
        {0},
    };
    struct options_list list = {0};
    options_list_add(&list, own);
    struct trace_source source;
    trace_source_start(&source, &list);
    const struct command_line options = {
        "Describe a trace: its size, its durations, and the slots that it needs.\n\n"
        "  sacct -aXP -S 2024-03-01 -o JobID,User,Submit,Start,End,NCPUS | trace-replay stats -\n\n"
        "Usage: trace-replay stats TRACE [OPTION]...\n",
        list.entries, false};
    const char *path = trace_source_path(command_line_parse(&options, argc, argv));
    struct trace *trace = trace_source_open(&source, path, false, error);
    bool done = trace && report(trace, as_json, error);
    trace_close(trace);
    free(list.entries);
    return done;
}
