/* Slurm's accounting, as sacct prints it, with whichever columns the user chose. This file finds
 * the header, and where each row ends: a text that a user wrote may span lines. */
#include <ctype.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/batch/job.h"
#include "trace/formats/batch/sacct_job.h"

#define NEEDS                                                                                      \
    "a sacct log needs Submit, and Elapsed or Start and End; run sacct with -P -aX -o "            \
    "JobID,User,Partition,Priority,Submit,Eligible,Start,End,Timelimit,AllocTRES"

/* The columns that sites export for Open XDMoD, without a header. */
static const char xdmod_columns[] =
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
    "JobName";
enum { XDMOD_SUBMIT = 10, XDMOD_ELAPSED = 14, XDMOD_EXIT_CODE, XDMOD_COLUMN_COUNT = 26 };

/* A row is cut anew for each line with a bar that joins it, and these limits bound that work. */
enum { ROW_CUTS_MAX = 100, ROW_SIZE_MAX = 256 << 10 };

enum { EPOCH_DIGITS = 10 }; /* of a date in seconds since 1970 */

/* Some lines that are, or may become, a row. */
struct record {
    struct buf text; /* empty if there is no record */
    struct csv cells;
    struct span fields[SACCT_FIELD_COUNT];
    enum sacct_fit fit;
    uint64_t line; /* the first */
    uint32_t cut_count;
    bool may_go_on; /* with some of the lines after it, it is a row with other fields */
};

struct parser {
    struct reader *reader;
    struct sacct_layout layout;
    uint64_t cluster;     /* the hash of the first row's */
    struct record held;   /* a whole row, whose last text may yet go on */
    struct record open;   /* the lines after it */
    struct record next;   /* the current line */
    struct record joined; /* two of the others, on trial */
};

static bool is_word(struct span cell)
{
    for (size_t i = 0; i < cell.size; i++)
        if (!isalpha((unsigned char)cell.data[i]))
            return false;
    return true;
}

/* The command that made the log names the columns too, but has other words and blanks. */
static bool is_header(const struct csv *row)
{
    bool has_id = sacct_layout_names(row, SACCT_ID) || sacct_layout_names(row, SACCT_RAW_ID);
    bool has_submit =
        sacct_layout_names(row, SACCT_SUBMIT) || sacct_layout_names(row, SACCT_ELIGIBLE);
    if (row->separator != CSV_BLANKS)
        return (row->separator == '|' ? has_id || has_submit : has_id && has_submit) &&
               !field_has(row->cells[0], ' ');
    for (size_t i = 0; i < row->count; i++)
        if (!is_word(row->cells[i]))
            return false;
    return has_submit &&
           (sacct_layout_names(row, SACCT_ELAPSED) ||
            (sacct_layout_names(row, SACCT_START) && sacct_layout_names(row, SACCT_END)));
}

static bool is_date(struct span text)
{
    int64_t ns = 0;
    return field_has(text, 'T') && field_parse_date(text, &ns);
}

/* A log without a header starts at a row with a date. If the user has named the columns, the date
 * may be a number of seconds, in a row that has a cell for each name. */
static bool recognise(struct reader *reader)
{
    const struct csv *row = &reader->table.row;
    if (row->separator == CSV_BLANKS)
        return is_header(row) || (row->count > 1 && span_is(row->cells[0], "JobID") &&
                                  reader_note_near_miss(reader, NEEDS));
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
           field_parse_clock(row->cells[XDMOD_ELAPSED], &ns) &&
           field_has(row->cells[XDMOD_EXIT_CODE], ':');
}

static bool bind_header(struct parser *parser, const struct csv *header)
{
    struct reader *reader = parser->reader;
    struct sacct_layout *layout = &parser->layout;
    sacct_layout_bind(layout, header, reader->table.row.separator);
    if (!sacct_layout_has(layout, SACCT_CPUS) && !sacct_layout_has(layout, SACCT_CPUS_ASKED) &&
        !sacct_layout_has(layout, SACCT_TRES) && !sacct_layout_has(layout, SACCT_TRES_ASKED))
        reader_note(reader, "the log has no NCPUS, AllocCPUS or AllocTRES, so each job is given "
                            "one cpu on each node");
    return ((sacct_layout_has(layout, SACCT_SUBMIT) || sacct_layout_has(layout, SACCT_ELIGIBLE)) &&
            (sacct_layout_has(layout, SACCT_ELAPSED) ||
             (sacct_layout_has(layout, SACCT_START) && sacct_layout_has(layout, SACCT_END)))) ||
           source_fail(&reader->source, NEEDS);
}

static void take_header(struct parser *parser)
{
    struct source *source = &parser->reader->source;
    const struct csv *header = &parser->reader->table.row;
    if (bind_header(parser, header) && header->separator == CSV_BLANKS &&
        !(source_next_filled_line(source) &&
          sacct_layout_take_ruler(&parser->layout, source->text)))
        source_fail(source, "no line of hyphens below the header gives the columns' widths; run "
                            "sacct with -P, or read another program's table with --map");
}

/* Binds the columns of a log without a header, from --columns or as Open XDMoD has them. */
static bool bind_named_columns(struct parser *parser)
{
    struct reader *reader = parser->reader;
    const struct csv *first = &reader->table.row;
    const char *names = reader->options->columns ?: is_xdmod(first) ? xdmod_columns : NULL;
    if (!names)
        return source_fail(&reader->source,
                           "this sacct log has no header; name its %zu columns as sacct -o did, as "
                           "in --columns JobID,Submit,Start,End,NCPUS",
                           first->count);
    AUTO(csv_free) struct csv header = {.separator = ','};
    csv_split(&header, span_of(names));
    /* sacct -p ends each line with a bar, and so adds a column. */
    bool ends_in_bar = first->count > header.count && csv_width(first) < first->count;
    AUTO_FREE char *all_names = mem_printf("%s%s", names, ends_in_bar ? "," : "");
    csv_split(&header, span_of(all_names));
    for (size_t i = 0; i < header.count; i++) /* a width, as in JobName%30 */
        header.cells[i].size = span_find(header.cells[i], '%');
    return bind_header(parser, &header);
}

static void add_row(struct parser *parser, enum sacct_fit fit, const struct span *fields)
{
    struct reader *reader = parser->reader;
    if (fit == SACCT_AMBIGUOUS) {
        reader_skip(reader, "a separator in one of its texts makes the row ambiguous");
    } else if (fit > SACCT_BAD_VALUES) {
        reader_skip(reader, parser->layout.is_fixed
                                ? "the row's cells are not below their headings, or are cut short"
                                : "the row does not have a cell for each column");
    } else {
        uint64_t cluster = row_hash(fields[SACCT_CLUSTER]);
        parser->cluster = parser->cluster ?: cluster;
        if (cluster && cluster != parser->cluster)
            reader_note(reader, "the log mixes clusters, which are simulated as one; sacct -M "
                                "picks one");
        sacct_job_add(reader, &parser->layout, fields);
    }
}

static void cut(const struct parser *parser, struct record *record)
{
    record->cells.separator = '|';
    record->cells.ignores_quotes = true;
    if (!parser->layout.is_fixed)
        csv_split(&record->cells, buf_span(&record->text));
    record->fit =
        sacct_layout_fit(&parser->layout, buf_span(&record->text), &record->cells, record->fields);
}

static void extend(const struct parser *parser, struct record *record, struct span text)
{
    bool is_new = !record->text.size;
    if (is_new) {
        record->line = parser->reader->source.line;
        record->cut_count = 0;
        record->may_go_on = false;
    } else {
        buf_add_byte(&record->text, '\n');
    }
    buf_add(&record->text, text);
    record->cut_count++;
    cut(parser, record);
}

static void finish(struct parser *parser, struct record *record)
{
    struct source *source = &parser->reader->source;
    uint64_t line = source->line;
    source->line = record->line;
    if (record->text.size && !source->failed)
        add_row(parser, record->fit, record->fields);
    source->line = line;
    record->text.size = 0;
}

static void swap(struct record *a, struct record *b)
{
    struct record first = *a;
    *a = *b;
    *b = first;
}

static bool has_date(const struct csv *cells)
{
    for (size_t i = 0; i < cells->count; i++)
        if (is_date(cells->cells[i]) ||
            (cells->cells[i].size == EPOCH_DIGITS && field_is_digits(cells->cells[i])))
            return true;
    return false;
}

enum joining { JOINS_NOT, JOINS_ALIKE, JOINS_OTHERWISE };

/* Tells whether `first` and `second` together are a row, and one with the fields of `alone`. That
 * row is left in `parser->joined`. */
static enum joining try_joining(struct parser *parser, const struct record *first,
                                const struct record *second, const struct record *alone)
{
    struct record *joined = &parser->joined;
    if (!first->text.size || !second->text.size)
        return JOINS_NOT;
    joined->text.size = 0;
    buf_add(&joined->text, buf_span(&first->text));
    joined->line = first->line;
    joined->may_go_on = false;
    extend(parser, joined, buf_span(&second->text));
    if (joined->fit > SACCT_AMBIGUOUS)
        return JOINS_NOT;
    for (enum sacct_field field = 0; field < SACCT_NAME; field++)
        if (joined->fit != alone->fit || !span_equal(joined->fields[field], alone->fields[field]))
            return JOINS_OTHERWISE;
    return JOINS_ALIKE;
}

/* Open lines that are no row may be the end of the held row's text, or the start of the next row's.
 * If they have a date, or start as a row does, they may as well be a damaged row. */
static void assign_open_lines(struct parser *parser)
{
    struct record *held = &parser->held, *open = &parser->open, *next = &parser->next;
    if (!open->text.size || open->fit != SACCT_NO_ROW)
        return;
    enum joining ahead = try_joining(parser, open, next, next);
    enum joining back = try_joining(parser, held, open, held);
    if (has_date(&open->cells)) {
        held->fit = back == JOINS_OTHERWISE ? SACCT_AMBIGUOUS : held->fit;
        return;
    }
    if (back && ahead) {
        held->fit = back == JOINS_OTHERWISE ? SACCT_AMBIGUOUS : held->fit;
        next->fit = ahead == JOINS_OTHERWISE ? SACCT_AMBIGUOUS : next->fit;
    } else if (back) {
        swap(held, &parser->joined);
    } else if (ahead) {
        try_joining(parser, open, next, next);
        swap(next, &parser->joined);
    }
    open->text.size = back || ahead ? 0 : open->text.size;
}

/* Ends both records, as `next` starts a new row. */
static void finish_both(struct parser *parser)
{
    assign_open_lines(parser);
    finish(parser, &parser->held);
    finish(parser, &parser->open);
}

/* A line of a text may start with a number, as a row does. So while a row is incomplete, only a
 * whole row or a date that does not complete it starts another. */
static bool continues_open(struct parser *parser)
{
    const struct record *open = &parser->open, *next = &parser->next;
    if (!open->text.size)
        return next->fit == SACCT_NO_ROW;
    if (open->cut_count >= ROW_CUTS_MAX || open->text.size >= ROW_SIZE_MAX ||
        next->fit <= SACCT_AMBIGUOUS)
        return false;
    return next->fit == SACCT_NO_ROW ||
           (open->fit != SACCT_NO_ROW &&
            (!has_date(&next->cells) || try_joining(parser, open, next, next)));
}

static void continue_open(struct parser *parser, struct span line)
{
    struct record *held = &parser->held, *open = &parser->open;
    /* A line with no bar adds no cell, so the cells are kept, unless their text would move. */
    if (open->text.size && open->fit > SACCT_BAD_VALUES && !parser->layout.is_fixed &&
        !field_has(line, '|') && open->text.size + line.size + 1 < open->text.capacity) {
        buf_add_byte(&open->text, '\n');
        buf_add(&open->text, line);
        return;
    }
    extend(parser, open, line);
    if (open->fit == SACCT_NO_ROW && try_joining(parser, held, open, held) == JOINS_OTHERWISE)
        held->may_go_on = true;
}

static void take_line(struct parser *parser, struct span line)
{
    struct record *open = &parser->open;
    struct record *next = &parser->next;
    extend(parser, next, line);
    /* A site that publishes its log may have replaced the ids with words. */
    if (next->fit == SACCT_NO_ROW && next->cells.count == parser->layout.width &&
        (!open->text.size || open->fit == SACCT_BAD_VALUES) && !parser->layout.is_fixed &&
        sacct_layout_parse_date(next->fields[SACCT_SUBMIT], &(int64_t){0}))
        next->fit = SACCT_BAD_VALUES;
    if (continues_open(parser)) {
        continue_open(parser, line);
    } else {
        finish_both(parser);
        swap(open, next);
    }
    next->text.size = 0;
    if (open->fit <= SACCT_AMBIGUOUS) {
        parser->held.fit = parser->held.may_go_on ? SACCT_AMBIGUOUS : parser->held.fit;
        finish(parser, &parser->held);
        swap(&parser->held, open);
    }
}

/* sacct quotes nothing, so a quoted header shows that another program wrote the file. */
static bool is_as_sacct_wrote(const struct reader *reader)
{
    struct span first = reader->source.text;
    return reader->table.row.separator == CSV_BLANKS ||
           (field_has(first, '|') &&
            !(span_starts_with(first, "\"") && is_header(&reader->table.row)));
}

/* A job may be called Submit, but its row has times. */
static bool is_at_header(const struct parser *parser)
{
    const struct csv *row = &parser->reader->table.row;
    if (row->count < 2 || (parser->layout.width && field_has(parser->reader->source.text, ':')))
        return false;
    for (size_t i = 0; i < row->count; i++)
        if (field_is_digits(row->cells[i]) || is_date(row->cells[i]))
            return false;
    return is_header(row);
}

/* A line of separators alone is a spreadsheet's padding, unless it ends an open row. */
static bool next_row(struct parser *parser)
{
    struct reader *reader = parser->reader;
    if (!reader->table.row.ignores_quotes || !parser->open.text.size)
        return reader_next_row(reader);
    return reader_next_filled_line(reader) && csv_split(&reader->table.row, reader->source.text);
}

static void read_all(struct reader *reader)
{
    struct csv *row = &reader->table.row;
    struct parser parser = {.reader = reader};
    row->ignores_quotes = is_as_sacct_wrote(reader);
    if (row->ignores_quotes && row->separator != CSV_BLANKS)
        row->separator = '|';
    while (next_row(&parser)) {
        struct span fields[SACCT_FIELD_COUNT];
        if (is_at_header(&parser)) {
            finish_both(&parser);
            take_header(&parser);
        } else if (!parser.layout.width && !bind_named_columns(&parser)) {
            break;
        } else if (row->ignores_quotes && parser.layout.has_text) {
            take_line(&parser, reader->source.text);
        } else {
            add_row(&parser, sacct_layout_fit(&parser.layout, reader->source.text, row, fields),
                    fields);
        }
    }
    finish_both(&parser);
    struct record *records[] = {&parser.held, &parser.open, &parser.next, &parser.joined};
    for (size_t i = 0; i < ARRAY_LENGTH(records); i++) {
        buf_free(&records[i]->text);
        csv_free(&records[i]->cells);
    }
    sacct_layout_free(&parser.layout);
}

const struct reader_format format_sacct = {"sacct", "the output of sacct -P", recognise, read_all,
                                           .rules = JOB_LOG_RULES};
