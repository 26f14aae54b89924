#include "trace_source.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "io/status_line.h"
#include "sim/option.h"
#include "trace/gen/distribution.h"
#include "trace/more_load.h"

/* The rate for a caller that sets its own. It is so low that rounding to nanoseconds keeps the
 * proportions of the gaps. */
static const double paced_rate = 1000;

static const int64_t day = 86400 * SECOND;

static bool set_real(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error);
}

static bool set_requests(void *target, const char *value, struct error *error)
{
    static const char *const names[] = {"asked", "used", NULL};
    return options_choose(names, value, target, error);
}

static bool set_map(void *target, const char *value, struct error *error)
{
    struct trace_source *source = target;
    size_t size = strlen(source->map), room = sizeof source->map - size;
    source->reading.map = source->map;
    if (!*value)
        return error_input(error, "give KEY=COLUMN, as in submit_s=created");
    return (size_t)snprintf(source->map + size, room, "%s%s", size ? "," : "", value) < room ||
           error_input(error, "the map is longer than the limit of %zu bytes",
                       sizeof source->map - 1);
}

static bool note_and_set(void *target, const char *value, struct error *error)
{
    struct trace_source_option *option = target;
    option->text = value ?: "yes";
    if (option->entry.set == set_map)
        option->text = ((struct trace_source *)option->entry.target)->map;
    return option->entry.set(option->entry.target, value, error);
}

/* Adds the options to `list`, so that all but the last note how they were typed. */
static void add_noted(struct trace_source *source, struct options_entry *entries,
                      struct options_list *list)
{
    for (size_t i = 0; i < TRACE_SOURCE_OPTIONS; i++) {
        source->options[i].entry = entries[i];
        entries[i].set = note_and_set;
        entries[i].target = &source->options[i];
    }
    options_list_add(list, entries);
}

void trace_source_start(struct trace_source *source, struct options_list *list)
{
    struct trace_read_options *reading = &source->reading;
    struct downsample *downsample = &source->downsample;
    struct generator_options *generating = &source->generating;
    *source = (struct trace_source){
        .reading.progress = status_line_show, .generating.zipf = -1, .seed = 1};
    struct options_entry entries[] = {
        {"from", 0, "FORMAT", "the trace's format, if it is not recognised", options_set_text,
         &reading->format},
        {"columns", 0, "NAME,...", "the columns of a sacct log that has no header",
         options_set_text, &reading->columns},
        {"map", 0, "KEY=COLUMN[:UNIT]", "read any table with a header, as in cpus=cores", set_map,
         source},
        {"partition", 0, "NAME", "keep only the jobs of this partition or queue", options_set_text,
         &reading->partition},
        {"strict", 0, NULL, "refuse a trace with rows that cannot be used", options_set_flag,
         &reading->strict},
        {"sample", 0, "SHARE", "keep this share of the tasks, such as 0.01", options_set_share,
         &downsample->sample},
        {"head", 0, "N", "keep the first N tasks", options_set_u64_positive, &downsample->head},
        {"speedup", 0, "X", "divide submit times and durations by X", options_set_positive,
         &downsample->speedup},
        {"median", 0, "TIME", "speed up until the median duration is TIME", sim_option_set_period,
         &downsample->median},
        {"requests", 0, "HOW", "tasks need what they asked (default), or what they used",
         set_requests, &downsample->requests},
        {"more-load", 0, "SHARE", "put this much more work in the same days, such as 20%",
         more_load_set_share, &source->more_load},
        {"tasks", 0, "N", "generate N tasks, in place of reading a trace", options_set_u64_positive,
         &generating->tasks},
        {"duration", 0, "DIST", "their durations, such as 1ms, exp:250us or bimodal",
         options_set_text, &generating->duration},
        {"rate", 0, "R", "how many arrive in a second", options_set_positive, &generating->rate},
        {"swing", 0, "SHARE", "by which that rate rises and falls, as a sine", options_set_share,
         &generating->swing},
        {"period", 0, "TIME", "of that sine (a day)", sim_option_set_period, &generating->period},
        {"job-size", 0, "M", "how many arrive together, as a job (1)", options_set_u32_positive,
         &generating->job_size},
        {"users", 0, "N", "deal the jobs to N users: u0, u1 and so on", options_set_u32_positive,
         &generating->users},
        {"input-bytes", 0, "SIZE", "how much data each task reads, such as 64MB", options_set_size,
         &generating->input_bytes},
        {"objects", 0, "N", "give each task one of N objects to read", options_set_u64_positive,
         &generating->objects},
        {"zipf", 0, "S", "the skew of the objects' popularity (0: none)", set_real,
         &generating->zipf},
        {"data-nodes", 0, "N", "make each task prefer some of N nodes", options_set_u32_positive,
         &generating->data_nodes},
        {"replicas", 0, "K", "how many nodes it prefers (1)", options_set_u32_positive,
         &generating->replicas},
        {"seed", 0, "N", "the seed of all random choices (1)", options_set_seed, &source->seed},
        {0},
    };
    _Static_assert(ARRAY_LENGTH(entries) == TRACE_SOURCE_OPTIONS + 2,
                   "the options, --seed and {0}");
    add_noted(source, entries, list);
}

struct result_values trace_source_given(const struct trace_source *source)
{
    struct result_values given = {0};
    for (size_t i = 0; i < TRACE_SOURCE_OPTIONS; i++)
        if (source->options[i].text)
            result_values_add(
                &given, source->options[i].entry.name,
                (struct result_value){.type = RESULT_TEXT, .text = source->options[i].text});
    return given;
}

const char *trace_source_path(char **operands)
{
    if (operands[0] && operands[1])
        command_line_fail("give one trace; '%s' is a second", operands[1]);
    return operands[0];
}

const char *trace_source_input(const struct trace_source *source, const char *path)
{
    return path ?: distribution_path(source->generating.duration ?: "");
}

static struct trace *generate(const struct trace_source *source, bool paced, struct error *error)
{
    struct generator_options options = source->generating;
    if (!options.tasks)
        command_line_fail(
            "no trace given: name a file, or - for stdin, or generate one with --tasks");
    if (source->reading.format || source->reading.columns)
        command_line_fail("--from and --columns are for a file, and --tasks generates the trace");
    if (source->reading.map || source->reading.partition)
        command_line_fail("--map and --partition are for a file, and --tasks generates the trace");
    if (!options.duration)
        command_line_fail("--tasks needs --duration, such as 1ms or exp:250us");
    if (options.rate == 0 && !paced)
        command_line_fail("--tasks needs --rate, in tasks a second");
    if (options.period && options.swing == 0)
        command_line_fail("--period needs --swing");
    if (options.swing > 0 && options.rate == 0)
        command_line_fail("--swing needs --rate, in tasks a second");
    if (options.zipf >= 0 && !options.objects)
        command_line_fail("--zipf needs --objects");
    if (options.replicas > options.data_nodes || options.replicas > GENERATOR_REPLICAS_MAX)
        command_line_fail("--replicas needs as many --data-nodes, and is at most %d",
                          GENERATOR_REPLICAS_MAX);
    options.rate = options.rate > 0 ? options.rate : paced_rate;
    options.zipf = options.zipf > 0 ? options.zipf : 0;
    options.period = options.period ?: day;
    options.job_size = options.job_size ?: 1;
    options.replicas = options.replicas ?: 1;
    options.seed = source->seed;
    return generator_open(&options, error);
}

void trace_source_warn(const char *name, const struct skip_counts *counts, const char *verb,
                       const char *noun)
{
    for (const struct skip_counts_entry *entry = counts->entries;
         entry && entry < counts->entries + counts->count; entry++) {
        AUTO_FREE char *lead = mem_printf("%s %" PRIu64 " %s%s: ", verb, entry->count, noun,
                                          entry->count == 1 ? ""
                                          : entry->line     ? "s, from here on"
                                                            : "s");
        struct error note;
        skip_counts_explain(entry, name, lead, "", &note);
        program_warn("%s", note.text);
    }
}

static struct trace *read_file(const struct trace_source *source, const char *path,
                               struct error *error)
{
    const struct generator_options *generating = &source->generating;
    const char *format = source->reading.format;
    if (generating->tasks)
        command_line_fail(
            "give a trace or --tasks, and not both; --head N takes a trace's first tasks");
    if (generating->duration || generating->rate > 0 || generating->job_size ||
        generating->objects || generating->zipf >= 0 || generating->data_nodes ||
        generating->replicas)
        command_line_fail("--duration, --rate, --job-size, --objects, --zipf, --data-nodes and "
                          "--replicas go with --tasks, and not with a file");
    if (generating->swing > 0 || generating->period || generating->users || generating->input_bytes)
        command_line_fail(
            "--swing, --period, --users and --input-bytes go with --tasks, and not with a file");
    if (source->reading.columns && format && strcmp(format, "sacct") != 0)
        command_line_fail("--columns is only for sacct");
    if (source->reading.map &&
        (source->reading.columns ||
         (format && strcmp(format, "table") != 0 && strcmp(format, "csv") != 0)))
        command_line_fail("--map reads a table by its header; leave out --from and --columns");
    struct trace *trace = trace_read(path, &source->reading, error);
    status_line_clear();
    if (trace) {
        trace_source_warn(trace->origin.name, &trace->origin.left_out, "left out", "row");
        trace_source_warn(trace->origin.name, &trace->origin.unmatched, "ignored", "name");
        trace_source_warn(trace->origin.name, &trace->origin.inexact, "kept", "task");
        for (struct span rest = buf_span(&trace->origin.notes), note; words_next(&rest, &note);)
            program_warn("%s: %s", trace->origin.name, note.data);
    }
    return trace;
}

/* Copies are whole tasks, so they miss the share if a few tasks hold most of the work. An answer
 * would then be for another load than it states. */
static struct trace *add_load(const struct trace_source *source, struct trace *trace,
                              struct error *error)
{
    double share = source->more_load;
    if (share == 0)
        return trace;
    double work = trace_extent(trace)->work_s;
    if (!(trace = more_load_add(trace, share, source->seed, error)))
        return NULL;
    double added = work > 0 ? trace_extent(trace)->work_s / work - 1 : share;
    if (fabs(added - share) <= share / 4)
        return trace;
    error_input(error,
                "%s: a few tasks hold most of its work, so copies would add %.1f%% and not %g%%; "
                "give a longer trace or one --partition, or use --load",
                trace->origin.name, 100 * added, 100 * share);
    trace_close(trace);
    return NULL;
}

struct trace *trace_source_open(const struct trace_source *source, const char *path, bool paced,
                                struct error *error)
{
    struct downsample downsample = source->downsample;
    downsample.seed = source->seed;
    if (downsample.speedup > 0 && downsample.median)
        command_line_fail("give --speedup or --median, and not both");
    struct trace *trace = path ? read_file(source, path, error) : generate(source, paced, error);
    if (!trace)
        return NULL;
    bool had_tasks = trace->shape.tasks > 0;
    trace = downsample_trace(trace, &downsample, error);
    if (trace && had_tasks && !trace->shape.tasks)
        program_warn("%s: --sample kept no task; raise it", trace->origin.name);
    return trace ? add_load(source, trace, error) : NULL;
}
