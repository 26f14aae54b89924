#include "trace/formats/read.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "trace/formats/column_map.h"
#include "trace/formats/falcon.h"
#include "trace/formats/reader.h"

/* In the order in which they are tried. A Hawk job of 15 tasks has as many fields as SWF. The last
 * is only tried with --map. */
static const struct reader_format *const formats[] = {
    &format_jsonl,      &format_csv,     &format_pbs,        &format_lsf,
    &format_gridengine, &format_sacct,   &format_google2011, &format_alibaba2018,
    &format_azure2021,  &format_ibm_cos, &format_hawk,       &format_swf,
    &format_joblog,     &format_falcon,  &format_batsim,     &format_mapped,
};

enum { PEEKED_SIZE = 64 << 10 };

/* The search for the line at which a trace starts. */
struct search {
    struct reader *reader;
    const struct reader_format *format; /* the one that the user named, or that was found */
    uint64_t json_count, json_line;     /* lines above the start that look like pieces of JSON */
};

static const struct reader_format *find_format(const char *name, struct error *error)
{
    AUTO(buf_free) struct buf names = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
        buf_printf(&names, "%s%s", i ? ", " : "", formats[i]->name);
    }
    error_input(error, "--from: '%s' is not one of %s", name, buf_text(&names));
    return NULL;
}

static bool matches_format(const struct table *table, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if ((!search->format || search->format == formats[i]) &&
            formats[i]->recognise(search->reader)) {
            search->format = formats[i];
            return true;
        }
    }
    if (table->row.separator == CSV_BLANKS && json_document_is_start(table->source->text) &&
        !search->json_count++)
        search->json_line = table->source->line;
    return false;
}

static void refuse(struct reader *reader, const struct reader_format *wanted)
{
    struct source *source = &reader->source;
    if (reader->near_miss) {
        source->line = reader->near_miss_line;
        source_fail(source, "%s", reader->near_miss);
    } else if (wanted) {
        source_fail(source, "no line is the header or a row of %s; it needs %s", wanted->name,
                    wanted->needs);
    } else {
        AUTO(buf_free) struct buf needs = {0};
        for (size_t i = 0; formats[i] != &format_mapped; i++)
            buf_printf(&needs, "; %s needs %s", formats[i]->name, formats[i]->needs);
        source_fail(source, "unknown format; --map reads any table with a header%s",
                    buf_text(&needs));
    }
}

/* A workload may have thousands of profiles before its first job. */
static bool starts_like_workload(struct input *input)
{
    AUTO(buf_free) struct buf start = {0};
    input_peek_text(input, PEEKED_SIZE, &start);
    struct span text = buf_span(&start);
    return span_search(text, "\"submit_s\"") == text.size &&
           (span_search(text, "\"subtime\"") < text.size ||
            span_search(text, "\"nb_res\"") < text.size ||
            span_search(text, "\"profiles\"") < text.size);
}

/* Reads the rows into the store. Returns their format, which for an empty file is any. */
static const struct reader_format *read_rows(struct reader *reader,
                                             const struct reader_format *wanted)
{
    struct search search = {.reader = reader, .format = wanted};
    struct table *table = &reader->table;
    reader->has_results =
        wanted ? wanted == &format_falcon : falcon_results_are_in(reader->source.lines->input);
    reader->has_workload =
        wanted ? wanted == &format_batsim
               : !reader->has_results && starts_like_workload(reader->source.lines->input);
    if (reader->has_results || reader->has_workload)
        lines_set_limit(reader->source.lines, FALCON_RESULT_SIZE_MAX);
    if (!table_find_start(table, matches_format, &search)) {
        if (reader->source.line)
            refuse(reader, wanted);
        return wanted ?: &format_jsonl;
    }
    bool is_json = search.format == &format_jsonl || search.format == &format_falcon ||
                   search.format == &format_batsim;
    uint64_t lost = is_json ? search.json_count : table->doubtful_count;
    if (lost)
        skip_counts_add(&reader->origin.left_out, "it comes before the header or the first task",
                        is_json ? search.json_line : table->doubtful_line, lost);
    if (!search.format->has_header)
        source_put_back(&reader->source);
    reader->has_results = search.format == &format_falcon;
    reader->takes_decimal_commas = search.format->takes_decimal_commas;
    search.format->read(reader);
    return search.format;
}

static bool check_losses(const struct trace *trace, bool strict, struct error *error)
{
    const struct trace_origin *origin = &trace->origin;
    if (strict && origin->left_out.count)
        return skip_counts_explain(skip_counts_first(&origin->left_out), origin->name, "",
                                   "; without --strict, such rows are left out", error);
    if (strict && origin->unmatched.count)
        return skip_counts_explain(skip_counts_first(&origin->unmatched), origin->name, "",
                                   "; without --strict, such names are ignored", error);
    if (trace->shape.tasks || !origin->left_out.count)
        return true;
    AUTO_FREE char *lead = mem_printf("read as %s, no row is usable: ", origin->format);
    return skip_counts_explain(skip_counts_first(&origin->left_out), origin->name, lead, "", error);
}

static void check_choice(struct reader *reader, const char *names)
{
    const struct intern *known = &reader->partitions.names;
    struct span choice = span_of(reader->options->partition);
    /* The rows that were left out may be the cause, and are then reported in place of this. */
    bool is_cut_short =
        reader->origin.left_out.count && (reader->options->strict || !reader->used_line);
    reader->source.line = 0;
    if (is_cut_short || intern_find(known, choice) != INTERN_ABSENT)
        return;
    for (struct span name; span_split(&choice, ',', &name);)
        if (intern_find(known, name) == INTERN_ABSENT && !reader->partitions.others)
            source_fail(&reader->source, "no task is in the partition '%.*s'; the log has %s",
                        SPAN_BRIEF(name), known->count ? names : "no partitions");
    if (!reader->kept_count)
        source_fail(&reader->source, "no task is in the partition '%s'; the log has %s",
                    reader->options->partition, known->count ? names : "no partitions");
}

static void check_partitions(struct reader *reader)
{
    AUTO(buf_free) struct buf names = {0};
    partitions_describe(&reader->partitions, &names);
    if (reader->options->partition) {
        check_choice(reader, buf_text(&names));
    } else if (reader->partitions.names.count > 1) {
        AUTO_FREE char *note =
            mem_printf("the log mixes partitions, which are taken as one machine: %s; "
                       "--partition picks one",
                       buf_text(&names));
        reader_note(reader, note);
    }
    /* The header states the machine of all partitions. */
    if (reader->dropped_count)
        reader->machine = (struct trace_machine){0};
}

static void check_machine(struct trace *trace)
{
    struct trace_shape *shape = &trace->shape;
    if (!shape->machine.cpus || shape->cpus_max <= shape->machine.cpus)
        return;
    AUTO_FREE char *note = mem_printf("the header states %" PRIu32 " processors, but a job has "
                                      "%" PRIu32 ", so the header is not used",
                                      shape->machine.cpus, shape->cpus_max);
    words_add(&trace->origin.notes, span_of(note));
    shape->machine = (struct trace_machine){0};
}

static struct trace *read_source(struct reader *reader, const struct reader_format *wanted,
                                 struct error *error)
{
    reader->table = (struct table){.source = &reader->source, .has_hash_rows = true};
    reader->store = trace_store_create();
    reader->origin.name = escape_to_name(span_of(reader->source.name));
    const struct reader_format *format = read_rows(reader, wanted);
    check_partitions(reader);
    if (reader->source.failed) {
        trace_store_destroy(reader->store);
        return NULL;
    }
    reader->origin.format = format->name;
    struct trace_store_rules rules = format->rules;
    rules.machine = reader->machine;
    struct trace *trace = trace_store_finish(reader->store, &reader->origin, rules, error);
    if (trace)
        check_machine(trace);
    if (!trace || check_losses(trace, reader->options->strict, error))
        return trace;
    trace_close(trace);
    return NULL;
}

struct trace *trace_read(const char *path, const struct trace_read_options *options,
                         struct error *error)
{
    const struct reader_format *wanted = options->format    ? find_format(options->format, error)
                                         : options->columns ? &format_sacct
                                                            : NULL;
    if (options->format && !wanted)
        return NULL;
    AUTO(column_map_free) struct column_map map = {0};
    if (options->map && !column_map_parse(&map, options->map, error))
        return NULL;
    wanted = options->map ? &format_mapped : wanted;
    struct reader reader = {.options = options,
                            .map = options->map ? &map : NULL,
                            .source.progress = options->progress};
    struct trace *trace =
        source_open(&reader.source, path, error) ? read_source(&reader, wanted, error) : NULL;
    free(reader.origin.name);
    skip_counts_free(&reader.origin.left_out);
    skip_counts_free(&reader.origin.inexact);
    buf_free(&reader.origin.notes);
    partitions_free(&reader.partitions);
    buf_free(&reader.near_miss_text);
    buf_free(&reader.line_name);
    buf_free(&reader.escaped_names);
    table_free(&reader.table);
    source_close(&reader.source);
    return trace;
}
