/* The results of falcon-submit --json. They come in order of finishing, and their waits follow the
 * pace of the cluster that they ran on. So each task is submitted at its job's start, in order of
 * `seq`. */
#include "trace/formats/falcon.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/idmap.h"
#include "base/intern.h"
#include "base/mem.h"
#include "io/json_lines.h"
#include "trace/formats/reader.h"

#define RESULT_FORMAT "falcon-result/1" /* of a file under --results */
#define SUMMARY_FORMAT "falcon-summary/"

enum { PEEKED_SIZE = 64 << 10 };

enum key {
    FORMAT,
    JOB,
    SEQ,
    ID,
    CPUS,
    MEMORY,
    GPUS,
    EXIT,
    ATTEMPTS,
    ERROR,
    START,
    WAIT,
    RUN,
    CPU_TIME,
    MAX_RSS,
    KEY_COUNT
};

static const char *const keys[KEY_COUNT] = {
    "format",   "job",   "seq",     "id",     "cpus",  "memory_bytes", "gpus",         "exit",
    "attempts", "error", "start_s", "wait_s", "run_s", "cpu_s",        "max_rss_bytes"};

struct parser {
    struct reader *reader;
    struct json_scan json;

    /* The current result. */
    struct span values[KEY_COUNT]; /* empty if absent */
    struct buf after;              /* words */
    bool has_resources;
    struct buf job_name, task_name, record;

    struct sorter *rows; /* by `seq` */
    struct intern jobs;
    int64_t *starts;       /* by job; NEVER if no result tells */
    uint64_t unnamed_jobs; /* how many have ended */
    struct idmap seqs;     /* of the current unnamed job */
};

static bool has_text(struct span text, const char *part)
{
    return span_search(text, part) < text.size;
}

/* Within a string, these quotes would be escaped. */
bool falcon_results_are_in(struct input *input)
{
    AUTO(buf_free) struct buf start = {0};
    input_peek_text(input, PEEKED_SIZE, &start);
    struct span text = buf_span(&start);
    return !has_text(text, "\"submit_s\"") &&
           (has_text(text, "\"" SUMMARY_FORMAT) ||
            (has_text(text, "\"seq\"") &&
             (has_text(text, "\"argv") || has_text(text, "\"run_s\""))));
}

static bool recognise(struct reader *reader)
{
    return reader->has_results && reader_opens_json(reader);
}

static bool take_member(struct json_scan *json, struct span name, void *context)
{
    struct parser *parser = context;
    char first = json_scan_peek(json);
    if (span_is(name, "after") && first == '[')
        return json_scan_words(json, &parser->after);
    parser->has_resources |= span_is(name, "resources") && first == '{';
    /* In a summary, `wait_s` is an object. */
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (span_is(name, keys[key]) && !(key == WAIT && first == '{'))
            return json_scan_text(json, &parser->values[key]);
    return json_scan_skip(json);
}

static bool take_object(struct parser *parser, struct span text)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        parser->values[key] = span_of("");
    parser->after.size = 0;
    parser->has_resources = false;
    json_scan_start(&parser->json, text);
    return json_scan_object(&parser->json, take_member, parser) &&
           json_scan_is_at_end(&parser->json);
}

static void end_unnamed_job(struct parser *parser)
{
    parser->unnamed_jobs += parser->seqs.count > 0;
    idmap_free(&parser->seqs);
    parser->seqs = (struct idmap){0};
}

/* A name in `after` may mean a job, and ids are often numbers, so these names have a prefix. */
static void name_row(struct parser *parser, int64_t seq, struct row *row)
{
    parser->job_name.size = parser->task_name.size = 0;
    buf_add_text(&parser->job_name, "job:");
    if (parser->values[JOB].size) {
        buf_add(&parser->job_name, parser->values[JOB]);
    } else {
        if (idmap_get(&parser->seqs, (uint64_t)seq))
            end_unnamed_job(parser);
        idmap_put(&parser->seqs, (uint64_t)seq, parser);
        buf_printf(&parser->job_name, "#%ju", (uintmax_t)parser->unnamed_jobs + 1);
    }
    buf_add_text(&parser->task_name, "seq:");
    buf_add_number(&parser->task_name, (uint64_t)seq);
    row->job = buf_span(&parser->job_name);
    row->task = parser->values[ID].size ? parser->values[ID] : buf_span(&parser->task_name);
}

static bool is_number(struct span text, int64_t number)
{
    int64_t value = 0;
    return decimal_parse_whole(text, &value) && value == number;
}

static bool check_run(const struct parser *parser)
{
    const struct span *values = parser->values;
    if (is_number(values[ATTEMPTS], 0) || span_is(values[ERROR], "could not start"))
        return reader_skip(parser->reader, "the task never ran");
    return !is_number(values[EXIT], -1) ||
           reader_skip(parser->reader, "the task was lost, so its run time is unknown");
}

/* `*sent` is when the task first went to the switch, or stays as it is if the result does not
 * tell. */
static bool read_numbers(const struct parser *parser, struct row *row, int64_t *sent)
{
    const struct span *values = parser->values;
    struct reader *reader = parser->reader;
    int64_t wait = 0;
    if (!reader_time(reader, values[RUN], 9, &row->duration) ||
        !reader_amount(reader, values[CPUS], &row->cpus) ||
        !reader_amount(reader, values[MEMORY], &row->memory) ||
        !reader_gpus(reader, values[GPUS], &row->gpus) ||
        !reader_use(reader, values[CPU_TIME], values[MAX_RSS], &row->use) ||
        (values[START].size && !reader_time(reader, values[START], 9, sent)) ||
        (values[WAIT].size && !reader_time(reader, values[WAIT], 9, &wait)))
        return false;
    if (row->memory > 0) /* in a row, up to 1 would be a share of a node */
        row->memory = MAX(row->memory, 2);
    if (values[START].size)
        *sent = MAX(*sent - MAX(wait, 0), 0);
    return true;
}

static void note_inexact(const struct parser *parser)
{
    struct skip_counts *inexact = &parser->reader->origin.inexact;
    uint64_t line = parser->reader->source.line;
    if (parser->values[EXIT].size && !is_number(parser->values[EXIT], 0))
        skip_counts_add(inexact, "it failed, and may need more time or memory to succeed", line, 1);
    if (parser->has_resources)
        skip_counts_add(inexact, "its named `resources` are ignored, and limit nothing", line, 1);
}

static void add_result(struct parser *parser)
{
    struct reader *reader = parser->reader;
    struct row row = {.after = buf_span(&parser->after), .is_within_node = true};
    int64_t seq = 0, sent = NEVER;
    if (!decimal_parse_whole(parser->values[SEQ], &seq)) {
        reader_skip(reader, "it is no task's result, as `seq` is not a whole number");
        return;
    }
    name_row(parser, seq, &row);
    if (!check_run(parser) || !read_numbers(parser, &row, &sent) || !reader_accept(reader, &row))
        return;
    note_inexact(parser);
    uint32_t count = parser->jobs.count;
    uint32_t job = intern_add(&parser->jobs, row.job);
    if (job == count)
        *mem_append(parser->starts, count) = NEVER;
    parser->starts[job] = MIN(parser->starts[job], sent);
    row_encode(&row, &parser->record);
    sorter_add(parser->rows, seq, buf_span(&parser->record));
}

static void add_object(struct parser *parser, struct span text)
{
    const struct span *format = &parser->values[FORMAT];
    if (!take_object(parser, text))
        reader_skip(parser->reader, "the line is not a result in JSON");
    else if (span_starts_with(*format, SUMMARY_FORMAT))
        end_unnamed_job(parser);
    else if (format->size && !span_is(*format, RESULT_FORMAT))
        source_fail(&parser->reader->source,
                    "this is %.*s, which this version cannot read as a trace", SPAN_BRIEF(*format));
    else
        add_result(parser);
}

/* A job whose start is unknown is submitted with the first. */
static void store_rows(struct parser *parser)
{
    struct source *source = &parser->reader->source;
    int64_t first = TRACE_TIME_MAX;
    for (uint32_t job = 0; job < parser->jobs.count; job++)
        first = MIN(first, parser->starts[job]);
    bool is_sorted = sorter_finish(parser->rows, source->error);
    for (struct row row; is_sorted && parser->starts && row_next_sorted(parser->rows, &row);) {
        int64_t start = parser->starts[intern_find(&parser->jobs, row.job)];
        row.submit = start == NEVER ? first : start;
        trace_store_add(parser->reader->store, &row);
    }
    if (!is_sorted || !sorter_check(parser->rows, source->error))
        source_error_at(source);
}

static void parser_free(struct parser *parser)
{
    json_scan_free(&parser->json);
    buf_free(&parser->after);
    buf_free(&parser->job_name);
    buf_free(&parser->task_name);
    buf_free(&parser->record);
    sorter_destroy(parser->rows);
    intern_free(&parser->jobs);
    free(parser->starts);
    idmap_free(&parser->seqs);
}

static void read_all(struct reader *reader)
{
    AUTO(parser_free) struct parser parser = {reader, .rows = sorter_create(SORTER_BATCH)};
    AUTO(json_lines_free) struct json_lines objects = {.limit = FALCON_RESULT_SIZE_MAX};
    while (reader_next_line(reader)) {
        json_lines_feed(&objects, reader->source.text);
        for (struct span text; !reader->source.failed && json_lines_next(&objects, &text);)
            add_object(&parser, text);
    }
    if (json_lines_is_open(&objects))
        reader_skip(reader, "the JSON is cut short");
    if (!parser.jobs.count && !reader->origin.left_out.count)
        source_fail(&reader->source, "this is only a job's summary; for its results, give "
                                     "falcon-submit --json without --summary");
    if (!reader->source.failed)
        store_rows(&parser);
}

const struct reader_format format_falcon = {"falcon", "the results of falcon-submit --json",
                                            recognise, read_all,
                                            .rules = {.starts_at_zero = true, .is_batch = true}};
