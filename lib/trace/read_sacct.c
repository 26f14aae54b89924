/* Slurm's accounting, as `sacct -P` prints it, with whichever columns the user chose. */
#include "base/decimal.h"
#include "trace/reader.h"
#include "trace/slurm.h"

enum field {
    ID,
    NAME,
    SUBMIT,
    START,
    END,
    ELAPSED,
    STATE,
    USER,
    PRIORITY,
    CPUS,
    RESOURCES,
    FIELD_COUNT
};

/* The columns that can give each field, the best first. */
static const char *const headings[FIELD_COUNT][4] = {
    [ID] = {"JobID", "JobIDRaw"},
    [NAME] = {"JobName"},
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

/* What Open XDMoD has sites export, with no header. */
static const char xdmod_columns[] =
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
    "JobName";
enum { XDMOD_SUBMIT = 10, XDMOD_ELAPSED = 14, XDMOD_EXIT_CODE, XDMOD_COLUMN_COUNT = 26 };

struct layout {
    size_t columns[FIELD_COUNT];
    size_t width;
};

static size_t find_column(const struct csv *header, enum field field)
{
    size_t column = CSV_ABSENT;
    for (const char *const *name = headings[field]; *name && column == CSV_ABSENT; name++)
        column = csv_find(header, *name, 0);
    return column;
}

static bool is_header(const struct csv *csv)
{
    if (csv_find(csv, "submit_s", 0) != CSV_ABSENT)
        return false;
    bool has_id = find_column(csv, ID) != CSV_ABSENT;
    bool has_submit = find_column(csv, SUBMIT) != CSV_ABSENT;
    return csv->separator == '|' ? has_id || has_submit : has_id && has_submit;
}

static bool is_date(struct span text)
{
    int64_t ns = 0;
    return span_find(text, 'T') < text.size && slurm_parse_date(text, &ns);
}

static bool recognise(const struct reader *reader)
{
    for (struct span rest = reader->text, cell; span_split(&rest, '|', &cell);)
        if (is_date(cell))
            return true;
    return is_header(&reader->csv);
}

static bool is_xdmod(const struct csv *row)
{
    int64_t ns = 0;
    return row->count >= XDMOD_COLUMN_COUNT && is_date(row->cells[XDMOD_SUBMIT]) &&
           slurm_parse_elapsed(row->cells[XDMOD_ELAPSED], &ns) &&
           span_find(row->cells[XDMOD_EXIT_CODE], ':') < row->cells[XDMOD_EXIT_CODE].size;
}

static bool lay_out(struct reader *reader, const struct csv *header, struct layout *layout)
{
    const size_t *columns = layout->columns;
    layout->width = header->count;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        layout->columns[field] = find_column(header, field);
    return (columns[SUBMIT] != CSV_ABSENT &&
            (columns[ELAPSED] != CSV_ABSENT ||
             (columns[START] != CSV_ABSENT && columns[END] != CSV_ABSENT))) ||
           reader_fail(reader, "a sacct log needs Submit, and Elapsed or Start and End; run "
                               "sacct -aXP -o JobID,User,Submit,Start,End,Elapsed,NCPUS");
}

/* For a log whose first line is a job. */
static bool lay_out_unheaded(struct reader *reader, struct layout *layout)
{
    const struct csv *first = &reader->csv;
    const char *names = reader->options->columns ?: is_xdmod(first) ? xdmod_columns : NULL;
    if (!names)
        return reader_fail(reader,
                           "this sacct log has no header; name its %zu columns as sacct -o did, as "
                           "in --columns JobID,Submit,Start,End,NCPUS",
                           first->count);
    struct csv header = {.separator = ','};
    csv_split(&header, span_of(names));
    for (size_t i = 0; i < header.count; i++) /* a width, as in JobName%30 */
        header.cells[i].size = span_find(header.cells[i], '%');
    bool valid = lay_out(reader, &header, layout);
    /* sacct -p ends each line with a bar. */
    layout->width += first->count > header.count && csv_width(first) < first->count;
    csv_free(&header);
    return valid;
}

/* Cells beyond the header's are taken for bars in the job's name. */
static bool pick_fields(struct reader *reader, const struct layout *layout, struct span *fields)
{
    const struct csv *csv = &reader->csv;
    size_t extra = csv->count - layout->width;
    if (csv->count < layout->width || (extra && layout->columns[NAME] == CSV_ABSENT))
        return reader_skip(reader, "the row does not have a cell for each column");
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        size_t column = layout->columns[field];
        bool is_shifted = column != CSV_ABSENT && column > layout->columns[NAME];
        fields[field] = csv_cell(csv, is_shifted ? column + extra : column);
    }
    return true;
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
    return slurm_parse_date(text, ns) ||
           reader_skip_value(reader, "a date is not as in 2024-03-01T09:30:00", text);
}

/* Elapsed is preferred, as dates are local, and jump when the clocks change. */
static bool read_duration(struct reader *reader, const struct span *fields, int64_t *duration)
{
    struct span elapsed = fields[ELAPSED];
    if (slurm_parse_elapsed(elapsed, duration) || decimal_parse(elapsed, 9, duration))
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
    struct span cpus =
        fields[CPUS].size ? fields[CPUS] : slurm_find_resource(fields[RESOURCES], "cpu");
    struct span memory = slurm_find_resource(fields[RESOURCES], "mem");
    int64_t priority = 0;
    if (cpus.size && !slurm_parse_amount(cpus, 1, &row->cpus))
        return reader_skip_value(reader, "the cpus are not a number", cpus);
    if (cpus.size && row->cpus == 0)
        return reader_skip(reader, "the job never started");
    if (memory.size && !slurm_parse_amount(memory, 1 << 20, &row->memory))
        return reader_skip_value(reader, "the memory is not as in 64G", memory);
    if (decimal_parse_whole(fields[PRIORITY], &priority) && priority > 0)
        row->priority = priority < INT32_MAX ? (int32_t)priority : INT32_MAX;
    return true;
}

static void read_row(struct reader *reader, const struct layout *layout)
{
    struct span fields[FIELD_COUNT] = {0};
    struct row row = {0};
    if (!pick_fields(reader, layout, fields) || !has_run(reader, fields) ||
        !read_date(reader, fields[SUBMIT], &row.submit) ||
        !read_duration(reader, fields, &row.duration) || !read_resources(reader, fields, &row))
        return;
    /* 123_4 is task 4 of the array 123. */
    row.task = fields[ID];
    if (!span_split(&row.task, '_', &row.job))
        row.job = reader_name_by_line(reader, "");
    row.user = fields[USER];
    reader_add(reader, &row);
}

static void read_all(struct reader *reader)
{
    struct csv *csv = &reader->csv;
    struct layout layout = {0};
    csv->ignores_quotes = span_find(reader->text, '|') < reader->text.size;
    if (csv->ignores_quotes)
        csv->separator = '|';
    while (reader_next_cells(reader)) {
        /* A job may be called Submit, but its row has colons. */
        if (span_find(reader->text, ':') == reader->text.size && is_header(csv))
            lay_out(reader, csv, &layout);
        else if (layout.width || lay_out_unheaded(reader, &layout))
            read_row(reader, &layout);
    }
}

const struct format format_sacct = {"sacct", recognise, read_all, {.starts_at_zero = true}};
