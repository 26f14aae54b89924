/* LSF's lsb.acct. Each line is an event, whose fields are numbers and quoted texts between blanks.
 */
#include <ctype.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/batch/job.h"

/* The fields of JOB_FINISH, up to the first of its two lists of hosts. */
enum {
    TYPE,
    END = 2,
    JOB,
    OPTIONS = 5,
    CPUS_ASKED,
    SUBMIT,
    BEGIN,
    START = 10,
    USER,
    QUEUE,
    REQUIREMENT,
    DEPENDENCY,
    ASKED_HOST_COUNT = 22,
};

/* The fields after those lists. From OPTIONS2 on, the versions of LSF differ. */
enum { COMMAND = 3, ARRAY_INDEX = 29, OPTIONS2 = 48 };

enum {
    OPTION_EXCLUSIVE = 0x40,
    LIMIT_BEFORE_REQUIREMENT = 3, /* the run limit, options3 and the mean memory */
    RECORD_LINES_MAX = 1000,
    RECORD_SIZE_MAX = 256 << 10, /* for a record of several lines, which is split for each */
};

/* A record starts as in `"JOB_FINISH" "10.1"`. */
static bool is_record(struct span line)
{
    struct span type, version;
    return span_starts_with(line, "\"") && scan_quoted(&line, &type) && field_has(type, '_') &&
           isupper((unsigned char)type.data[0]) && span_starts_with(line, " \"") &&
           scan_quoted(&line, &version) && version.size && isdigit((unsigned char)version.data[0]);
}

static bool recognise(struct reader *reader)
{
    return reader->table.row.separator == CSV_BLANKS && is_record(reader->source.text);
}

/* Splits the current line, and those that follow while a quoted text goes on. */
static bool split_record(struct reader *reader, struct buf *joined)
{
    struct source *source = &reader->source;
    uint64_t line = source->line;
    bool is_whole = csv_split(&reader->table.row, source->text);
    joined->size = 0;
    if (!is_whole)
        buf_add(joined, source->text);
    for (int count = 0; !is_whole && count < RECORD_LINES_MAX && joined->size < RECORD_SIZE_MAX &&
                        source_next_raw_line(source);
         count++) {
        if (is_record(source->text)) {
            source_put_back(source);
            break;
        }
        buf_add_byte(joined, '\n');
        buf_add(joined, source->text);
        is_whole = csv_split(&reader->table.row, buf_span(joined));
    }
    source->line = line;
    return is_whole;
}

/* Moves `*at` past a count and that many fields. */
static bool skip_list(const struct csv *fields, size_t *at)
{
    int64_t count = 0;
    if (!decimal_parse_whole(csv_cell(fields, *at), &count) || count < 0 ||
        (uint64_t)count >= fields->count - *at)
        return false;
    *at += (size_t)count + 1;
    return true;
}

/* A host is listed once for each slot, or as in 16*host. */
static bool read_hosts(struct reader *reader, size_t first, size_t end, struct row *row)
{
    AUTO(intern_free) struct intern hosts = {0};
    for (size_t i = first; i < end; i++) {
        struct span host = reader->table.row.cells[i];
        uint32_t slots = 1;
        if (field_has(host, '*') &&
            !(scan_number(&host, ROW_COUNT_MAX, &slots) && scan_text(&host, "*")))
            return reader_skip_value(reader, "a host is not as in 16*name", host);
        row->cpus += slots;
        intern_add(&hosts, host);
    }
    row->batch.nodes = hosts.count;
    return hosts.count || reader_amount(reader, reader->table.row.cells[CPUS_ASKED], &row->cpus);
}

/* Since LSF 9.1 the run limit is logged, behind lists whose forms vary. It is found from the
 * effective resource requirement, which follows it. 0 and -1 mean that there is none. */
static int64_t find_run_limit(const struct csv *fields, size_t tail)
{
    for (size_t i = tail + OPTIONS2 + LIMIT_BEFORE_REQUIREMENT + 1; i < fields->count; i++) {
        const struct span *cell = &fields->cells[i];
        int64_t limit = 0;
        if (span_search(*cell, "select[") < cell->size && reader_is_whole(cell[-1]) &&
            reader_is_whole(cell[-2]) && decimal_parse(cell[-LIMIT_BEFORE_REQUIREMENT], 9, &limit))
            return limit > 0 && !span_is(cell[-LIMIT_BEFORE_REQUIREMENT], "2147483647") ? limit : 0;
    }
    return 0;
}

static bool read_times(struct reader *reader, struct row *row, struct job_times *times)
{
    const struct span *cells = reader->table.row.cells;
    int64_t end = 0;
    if (!reader_time(reader, cells[SUBMIT], 9, &times->submit) ||
        !reader_time(reader, cells[BEGIN], 9, &times->eligible) ||
        !reader_time(reader, cells[START], 9, &times->start) ||
        !reader_time(reader, cells[END], 9, &end))
        return false;
    row->duration = end - times->start;
    return (times->start > 0 || reader_skip(reader, JOB_NEVER_STARTED)) &&
           (times->submit > 0 || reader_skip(reader, "the submit time is unknown"));
}

static void note_doubts(struct reader *reader)
{
    const struct span *cells = reader->table.row.cells;
    struct span requirement = cells[REQUIREMENT];
    if (cells[DEPENDENCY].size)
        reader_doubt(reader, "it waited for other jobs, and the log does not say until when");
    if (span_search(requirement, "rusage[") < requirement.size)
        reader_doubt(reader, "its rusage[] is not simulated, since the site's settings decide the "
                             "units, and whether they are for a slot, a host or the job");
}

static void read_finish(struct reader *reader)
{
    const struct csv *fields = &reader->table.row;
    size_t hosts = ASKED_HOST_COUNT;
    bool has_asked_hosts = skip_list(fields, &hosts);
    size_t tail = hosts;
    int64_t options = 0;
    struct row row = {0};
    struct job_times times;
    if (!has_asked_hosts || !skip_list(fields, &tail) || tail + COMMAND >= fields->count ||
        !decimal_parse_whole(fields->cells[OPTIONS], &options)) {
        reader_skip(reader, "the record does not have the fields of JOB_FINISH");
        return;
    }
    if (!read_times(reader, &row, &times) || !read_hosts(reader, hosts + 1, tail, &row))
        return;
    struct span index = csv_cell(fields, tail + ARRAY_INDEX);
    row.job = fields->cells[JOB];
    row.task = field_is_digits(index) && !span_is(index, "0") ? index : span_of("");
    row.user = fields->cells[USER];
    row.batch.partition = fields->cells[QUEUE];
    row.batch.is_exclusive = options & OPTION_EXCLUSIVE;
    row.batch.requested = find_run_limit(fields, tail);
    note_doubts(reader);
    job_set_times(reader, &row, times);
    reader_add(reader, &row);
}

static void read_all(struct reader *reader)
{
    AUTO(buf_free) struct buf joined = {0};
    while (reader_next_line(reader)) {
        if (!is_record(reader->source.text))
            reader_skip(reader, "the line does not start with an event's type and version");
        else if (!split_record(reader, &joined))
            reader_skip(reader, "a quote is never closed");
        else if (span_is(reader->table.row.cells[TYPE], "JOB_FINISH"))
            read_finish(reader);
    }
    job_check_any_ended(reader, "JOB_FINISH");
}

const struct reader_format format_lsf = {"lsf", "the JOB_FINISH records of lsb.acct", recognise,
                                         read_all, .rules = JOB_LOG_RULES};
