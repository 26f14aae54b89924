/* Slurm's accounting, as `sacct -P` prints it, with whichever columns the user chose. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "trace/formats/reader.h"

enum field { ID, SUBMIT, START, END, ELAPSED, STATE, USER, PRIORITY, CPUS, RESOURCES, FIELD_COUNT };

/* The columns that can give each field, the best first. */
static const char *const headings[FIELD_COUNT][4] = {
    [ID] = {"JobID", "JobIDRaw"},
    [SUBMIT] = {"Submit", "Eligible"},
    [START] = {"Start"},
    [END] = {"End"},
    [ELAPSED] = {"Elapsed", "ElapsedRaw"},
    [STATE] = {"State"},
    [USER] = {"User", "UID"},
    [PRIORITY] = {"Priority"},
    [CPUS] = {"NCPUS", "AllocCPUS", "ReqCPUS"},
    [RESOURCES] = {"AllocTRES", "ReqTRES"},
};

/* Users write the text of these columns, so it may hold bars. */
static const char *const free_texts[] = {"JobName",       "Comment",     "AdminComment",
                                         "SystemComment", "Constraints", "SubmitLine",
                                         "WorkDir",       "Extra"};

/* The columns that sites export for Open XDMoD, without a header. */
static const char xdmod_columns[] =
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
    "JobName";
enum { XDMOD_SUBMIT = 10, XDMOD_ELAPSED = 14, XDMOD_EXIT_CODE, XDMOD_COLUMN_COUNT = 26 };

struct layout {
    size_t columns[FIELD_COUNT];
    size_t free_texts[ARRAY_LENGTH(free_texts)];
    size_t width;
};

/* These limits make any time fit in nanoseconds. */
enum { YEAR_MAX = 2200, DAYS_MAX = 40000 };

static bool take_number(struct span *rest, uint32_t max, const char *end, int *value)
{
    uint32_t number = 0;
    bool taken = scan_number(rest, max, &number) && scan_text(rest, end);
    *value = (int)number;
    return taken;
}

/* Parses 2024-03-01T09:30:00, taken as UTC, or seconds since 1970. */
static bool parse_date(struct span text, int64_t *ns)
{
    if (decimal_parse(text, 9, ns))
        return *ns > 0;
    struct tm date = {0};
    if (!take_number(&text, YEAR_MAX, "-", &date.tm_year) ||
        !take_number(&text, 12, "-", &date.tm_mon) || !take_number(&text, 31, "", &date.tm_mday))
        return false;
    scan_text(&text, "T");
    if (!take_number(&text, 23, ":", &date.tm_hour) || !take_number(&text, 59, ":", &date.tm_min) ||
        !take_number(&text, 60, "", &date.tm_sec) || text.size || date.tm_year < 1970 ||
        !date.tm_mon)
        return false;
    int day = date.tm_mday;
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *ns = timegm(&date) * SECOND;
    return date.tm_mday == day; /* timegm() would move February 30 to March */
}

/* Parses [[D-]HH:]MM:SS[.fff]. */
static bool parse_elapsed(struct span text, int64_t *ns)
{
    int days = 0;
    int hours = 0;
    int minutes = 0;
    if (span_find(text, '-') < text.size && !take_number(&text, DAYS_MAX, "-", &days))
        return false;
    if (span_find(text, ':') != span_find_last(text, ':') &&
        !take_number(&text, 24 * DAYS_MAX, ":", &hours))
        return false;
    if (!take_number(&text, 59, ":", &minutes) || !decimal_parse(text, 9, ns) || *ns < 0 ||
        *ns >= 60 * SECOND)
        return false;
    *ns += (((int64_t)days * 24 + hours) * 60 + minutes) * 60 * SECOND;
    return true;
}

/* Parses a count such as 12 or 1.50K, where K is 1,024. A bare number counts `unit`s. */
static bool parse_amount(struct span text, double unit, double *amount)
{
    static const char prefixes[] = "KMGTP";
    const char *prefix =
        text.size ? memchr(prefixes, text.data[text.size - 1], sizeof prefixes - 1) : NULL;
    text.size -= prefix != NULL;
    if (!decimal_parse_real(text, amount) || *amount < 0)
        return false;
    *amount *= prefix ? ldexp(1024, 10 * (int)(prefix - prefixes)) : unit;
    return true;
}

/* Returns the value of `name` in a list such as cpu=12,mem=8G, or empty text. */
static struct span find_resource(struct span list, const char *name)
{
    for (struct span item; span_split(&list, ',', &item);)
        if (scan_text(&item, name) && scan_text(&item, "="))
            return item;
    return span_of("");
}

static size_t find_column(const struct csv *header, enum field field)
{
    size_t column = CSV_ABSENT;
    for (const char *const *name = headings[field]; *name && column == CSV_ABSENT; name++)
        column = reader_find_heading(header, *name);
    return column;
}

/* The command that made the log names the columns too, but its first cell has blanks. */
static bool is_header(const struct csv *row)
{
    bool has_id = find_column(row, ID) != CSV_ABSENT;
    bool has_submit = find_column(row, SUBMIT) != CSV_ABSENT;
    return (row->separator == '|' ? has_id || has_submit : has_id && has_submit) &&
           span_find(row->cells[0], ' ') == row->cells[0].size;
}

static bool is_date(struct span text)
{
    int64_t ns = 0;
    return span_find(text, 'T') < text.size && parse_date(text, &ns);
}

/* A log without a header starts at a row with a date. If the user has named the columns, the date
 * may be a number of seconds, in a row that has a cell for each name. */
static bool recognise(struct reader *reader)
{
    const struct csv *row = &reader->table.row;
    if (row->separator == CSV_BLANKS)
        return row->count > 1 && span_is(row->cells[0], "JobID") &&
               reader_note_near_miss(
                   reader, "this is a table that sacct aligned for reading; run sacct with -P");
    const char *names = reader->options->columns;
    size_t width = 1;
    for (const char *at = names; at && *at; at++)
        width += *at == ',';
    for (size_t i = 0; i < row->count; i++)
        if (is_date(row->cells[i]) ? names || row->separator == '|'
                                   : names && row->count >= width && reader_is_whole(row->cells[i]))
            return true;
    return is_header(row);
}

static bool is_xdmod(const struct csv *row)
{
    int64_t ns = 0;
    return row->count >= XDMOD_COLUMN_COUNT && is_date(row->cells[XDMOD_SUBMIT]) &&
           parse_elapsed(row->cells[XDMOD_ELAPSED], &ns) &&
           span_find(row->cells[XDMOD_EXIT_CODE], ':') < row->cells[XDMOD_EXIT_CODE].size;
}

static bool bind_header(struct reader *reader, const struct csv *header, struct layout *layout)
{
    const size_t *columns = layout->columns;
    layout->width = header->count;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        layout->columns[field] = find_column(header, field);
    for (size_t i = 0; i < ARRAY_LENGTH(free_texts); i++)
        layout->free_texts[i] = reader_find_heading(header, free_texts[i]);
    if (columns[CPUS] == CSV_ABSENT && columns[RESOURCES] == CSV_ABSENT)
        reader->origin.caveat =
            "the log has no NCPUS, AllocCPUS or AllocTRES, so each job is given one cpu";
    return (columns[SUBMIT] != CSV_ABSENT &&
            (columns[ELAPSED] != CSV_ABSENT ||
             (columns[START] != CSV_ABSENT && columns[END] != CSV_ABSENT))) ||
           source_fail(&reader->source,
                       "a sacct log needs Submit, and Elapsed or Start and End; run "
                       "sacct -aXP -o JobID,User,Submit,Start,End,Elapsed,NCPUS");
}

/* Binds the columns of a log without a header, from --columns or as Open XDMoD has them. */
static bool bind_named_columns(struct reader *reader, struct layout *layout)
{
    const struct csv *first = &reader->table.row;
    const char *names = reader->options->columns ?: is_xdmod(first) ? xdmod_columns : NULL;
    if (!names)
        return source_fail(&reader->source,
                           "this sacct log has no header; name its %zu columns as sacct -o did, as "
                           "in --columns JobID,Submit,Start,End,NCPUS",
                           first->count);
    AUTO(csv_free) struct csv header = {.separator = ','};
    csv_split(&header, span_of(names));
    for (size_t i = 0; i < header.count; i++) /* a width, as in JobName%30 */
        header.cells[i].size = span_find(header.cells[i], '%');
    if (!bind_header(reader, &header, layout))
        return false;
    /* sacct -p ends each line with a bar. */
    layout->width += first->count > header.count && csv_width(first) < first->count;
    return true;
}

/* Fills `fields`, assuming that the row's extra cells come from bars in the column `split`. */
static void fields_around(const struct csv *csv, const struct layout *layout, size_t split,
                          struct span *fields)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        size_t column = layout->columns[field];
        bool is_shifted = column != CSV_ABSENT && column > split;
        fields[field] = csv_cell(csv, is_shifted ? column + csv->count - layout->width : column);
    }
}

static bool is_plausible(const struct span *fields)
{
    int64_t time = 0;
    double cpus = 0;
    return parse_date(fields[SUBMIT], &time) &&
           (!fields[ELAPSED].size || parse_elapsed(fields[ELAPSED], &time) ||
            reader_is_whole(fields[ELAPSED])) &&
           (!fields[CPUS].size || parse_amount(fields[CPUS], 1, &cpus));
}

/* A row with too many cells is taken only if there is just one way to make sense of it. */
static bool pick_fields(struct reader *reader, const struct layout *layout, struct span *fields)
{
    const struct csv *csv = &reader->table.row;
    bool found = csv->count == layout->width;
    fields_around(csv, layout, CSV_ABSENT, fields);
    for (size_t i = 0; csv->count > layout->width && i < ARRAY_LENGTH(free_texts); i++) {
        struct span way[FIELD_COUNT];
        fields_around(csv, layout, layout->free_texts[i], way);
        if (layout->free_texts[i] == CSV_ABSENT || !is_plausible(way))
            continue;
        if (found && memcmp(way, fields, sizeof way) != 0)
            return reader_skip(reader, "a bar in one of its texts makes the row ambiguous");
        memcpy(fields, way, sizeof way);
        found = true;
    }
    return found || reader_skip(reader, "the row does not have a cell for each column");
}

static bool is_unset(struct span text)
{
    return span_is(text, "None") || span_is(text, "Unknown");
}

static bool has_run(struct reader *reader, const struct span *fields)
{
    if (span_find(fields[ID], '.') < fields[ID].size)
        return reader_skip(reader, "the row is a step of a job, which sacct -X leaves out");
    if (span_find(fields[ID], '[') < fields[ID].size || is_unset(fields[START]) ||
        span_is(fields[STATE], "PENDING"))
        return reader_skip(reader, "the job never started");
    if (is_unset(fields[END]) || span_is(fields[STATE], "RUNNING") ||
        span_is(fields[STATE], "SUSPENDED"))
        return reader_skip(reader, "the job has not finished");
    return true;
}

static bool read_date(struct reader *reader, struct span text, int64_t *ns)
{
    return parse_date(text, ns) ||
           reader_skip_value(reader, "a date is not as in 2024-03-01T09:30:00", text);
}

/* A spreadsheet may save a date as its days since 1900, which would pass for seconds since 1970.
 * The range is that of the years 2000 to 2099. The first job decides for the log. */
static bool check_not_days(struct reader *reader, int64_t submit)
{
    return reader->used_line || submit < 36526 * SECOND || submit >= 73051 * SECOND ||
           source_fail(&reader->source, "the date may be a spreadsheet's count of days; save the "
                                        "dates as in 2024-03-01T09:30:00");
}

/* Elapsed is preferred, as dates are local, and jump when the clocks change. */
static bool read_duration(struct reader *reader, const struct span *fields, int64_t *duration)
{
    struct span elapsed = fields[ELAPSED];
    if (parse_elapsed(elapsed, duration) || decimal_parse(elapsed, 9, duration))
        return true;
    if (!fields[START].size || !fields[END].size)
        return reader_skip_value(reader, "the elapsed time is not as in 1-02:30:00", elapsed);
    int64_t start = 0;
    int64_t end = 0;
    if (!read_date(reader, fields[START], &start) || !read_date(reader, fields[END], &end))
        return false;
    *duration = end - start;
    return true;
}

static bool read_resources(struct reader *reader, const struct span *fields, struct row *row)
{
    struct span cpus = fields[CPUS].size ? fields[CPUS] : find_resource(fields[RESOURCES], "cpu");
    struct span memory = find_resource(fields[RESOURCES], "mem");
    int64_t priority = 0;
    if (cpus.size && !parse_amount(cpus, 1, &row->cpus))
        return reader_skip_value(reader, "the cpus are not a number", cpus);
    if (cpus.size && row->cpus == 0)
        return reader_skip(reader, "the job never started");
    if (memory.size && !parse_amount(memory, 1 << 20, &row->memory))
        return reader_skip_value(reader, "the memory is not as in 64G", memory);
    if (decimal_parse_whole(fields[PRIORITY], &priority) && priority > 0)
        row->priority = priority;
    return true;
}

static void read_row(struct reader *reader, const struct layout *layout)
{
    struct span fields[FIELD_COUNT] = {0};
    struct row row = {0};
    if (!pick_fields(reader, layout, fields) || !has_run(reader, fields) ||
        !read_date(reader, fields[SUBMIT], &row.submit) || !check_not_days(reader, row.submit) ||
        !read_duration(reader, fields, &row.duration) || !read_resources(reader, fields, &row))
        return;
    if (row.duration == 0 && span_starts_with(fields[STATE], "CANCELLED")) {
        reader_skip(reader, "the job never started");
        return;
    }
    /* 123_4 is task 4 of the array 123. */
    row.task = fields[ID];
    if (!span_split(&row.task, '_', &row.job))
        row.job = reader_name_by_line(reader, "");
    row.user = fields[USER];
    reader_add(reader, &row);
}

static void read_all(struct reader *reader)
{
    struct csv *csv = &reader->table.row;
    struct layout layout = {0};
    /* sacct quotes nothing, so a quoted header shows that another program wrote the file. */
    struct span first = reader->source.text;
    csv->ignores_quotes =
        span_find(first, '|') < first.size && !(span_starts_with(first, "\"") && is_header(csv));
    if (csv->ignores_quotes)
        csv->separator = '|';
    while (reader_next_row(reader)) {
        /* A job may be called Submit, but its row has colons. */
        if (span_find(reader->source.text, ':') == reader->source.text.size && is_header(csv))
            bind_header(reader, csv, &layout);
        else if (layout.width || bind_named_columns(reader, &layout))
            read_row(reader, &layout);
    }
}

const struct reader_format format_sacct = {"sacct", "the output of sacct -P", recognise, read_all,
                                           .rules = {.starts_at_zero = true, .is_batch_log = true}};
