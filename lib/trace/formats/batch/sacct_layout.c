#include "trace/formats/batch/sacct_layout.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/trace.h"

/* A NEEDED form cannot be empty. A LIST has commas, and TEXT anything. */
enum form { ANY, TEXT, LIST, ID, NEEDED_DATE, DATE, TIME, NEEDED_COUNT, COUNT, STATE, TRES, CODE };

struct sacct_column {
    enum form form;
    size_t size; /* in a log of fixed widths */
};

#define UNREAD SACCT_FIELD_COUNT

/* Of two headings for one field, the first is preferred. */
static const struct heading {
    const char *name;
    enum form form;
    enum sacct_field field;
} headings[] = {
    {"JobID", ID, SACCT_ID},
    {"JobIDRaw", ID, SACCT_RAW_ID},
    {"Submit", NEEDED_DATE, SACCT_SUBMIT},
    {"Eligible", DATE, SACCT_ELIGIBLE},
    {"Start", DATE, SACCT_START},
    {"End", DATE, SACCT_END},
    {"Elapsed", TIME, SACCT_ELAPSED},
    {"ElapsedRaw", COUNT, SACCT_ELAPSED},
    {"Planned", TIME, SACCT_WAIT},
    {"Reserved", TIME, SACCT_WAIT},
    {"Timelimit", TIME, SACCT_LIMIT},
    {"TimelimitRaw", COUNT, SACCT_LIMIT_MINUTES},
    {"State", STATE, SACCT_STATE},
    {"User", ANY, SACCT_USER},
    {"UID", COUNT, SACCT_USER},
    {"Cluster", ANY, SACCT_CLUSTER},
    {"Partition", LIST, SACCT_PARTITION},
    {"Priority", COUNT, SACCT_PRIORITY},
    {"NCPUS", NEEDED_COUNT, SACCT_CPUS},
    {"AllocCPUS", NEEDED_COUNT, SACCT_CPUS},
    {"ReqCPUS", COUNT, SACCT_CPUS_ASKED},
    {"NNodes", COUNT, SACCT_NODES},
    {"AllocNodes", COUNT, SACCT_NODES},
    {"ReqNodes", COUNT, SACCT_NODES_ASKED},
    {"ReqMem", ANY, SACCT_MEMORY_ASKED},
    {"AllocTRES", TRES, SACCT_TRES},
    {"ReqTRES", TRES, SACCT_TRES_ASKED},
    {"AllocGRES", ANY, SACCT_GRES},
    {"ReqGRES", ANY, SACCT_GRES_ASKED},
    {"JobName", TEXT, SACCT_NAME},
    {"SubmitLine", TEXT, SACCT_COMMAND},
    {"AdminComment", TEXT, UNREAD},
    {"Comment", TEXT, UNREAD},
    {"Constraints", TEXT, UNREAD},
    {"Container", TEXT, UNREAD},
    {"Extra", TEXT, UNREAD},
    {"Licenses", TEXT, UNREAD},
    {"StdErr", TEXT, UNREAD},
    {"StdIn", TEXT, UNREAD},
    {"StdOut", TEXT, UNREAD},
    {"SystemComment", TEXT, UNREAD},
    {"WCKey", TEXT, UNREAD},
    {"WorkDir", TEXT, UNREAD},
    {"Flags", LIST, UNREAD},
    {"NodeList", LIST, UNREAD},
    {"CPUTime", TIME, UNREAD},
    {"Suspended", TIME, UNREAD},
    {"TotalCPU", TIME, UNREAD},
    {"ConsumedEnergyRaw", COUNT, UNREAD},
    {"CPUTimeRAW", COUNT, UNREAD},
    {"GID", COUNT, UNREAD},
    {"NTasks", COUNT, UNREAD},
    {"DerivedExitCode", CODE, UNREAD},
    {"ExitCode", CODE, UNREAD},
};

void sacct_layout_free(struct sacct_layout *layout)
{
    free(layout->columns);
}

bool sacct_layout_names(const struct csv *header, enum sacct_field field)
{
    for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
        for (size_t column = 0; headings[i].field == field && column < header->count; column++)
            if (csv_is_called(header->cells[column], span_of(headings[i].name)))
                return true;
    return false;
}

void sacct_layout_bind(struct sacct_layout *layout, const struct csv *header, char separator)
{
    free(layout->columns);
    *layout = (struct sacct_layout){.columns = mem_array(struct sacct_column, header->count),
                                    .width = header->count};
    for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++)
        layout->positions[field] = CSV_ABSENT;
    for (const struct heading *known = headings; known < headings + ARRAY_LENGTH(headings); known++)
        for (size_t column = 0; column < header->count; column++) {
            if (!csv_is_called(header->cells[column], span_of(known->name)))
                continue;
            bool is_text = known->form == TEXT || (known->form == LIST && separator == ',');
            layout->columns[column].form = is_text ? TEXT : known->form;
            layout->has_text |= is_text;
            if (known->field != UNREAD && !sacct_layout_has(layout, known->field))
                layout->positions[known->field] = column;
        }
}

bool sacct_layout_take_ruler(struct sacct_layout *layout, struct span ruler)
{
    size_t column = 0;
    for (struct span hyphens; scan_word(&ruler, &hyphens); column++) {
        for (size_t i = 0; i < hyphens.size; i++)
            if (hyphens.data[i] != '-' || column == layout->width)
                return false;
        layout->columns[column].size = hyphens.size;
    }
    layout->is_fixed = column == layout->width;
    return layout->is_fixed;
}

bool sacct_layout_parse_date(struct span text, int64_t *ns)
{
    return (field_parse_date(text, ns) || decimal_parse(text, 9, ns)) && *ns > 0 &&
           *ns <= TRACE_TIME_MAX;
}

bool sacct_layout_is_unset(struct span text)
{
    if (!text.size || text.data[0] < 'A')
        return !text.size;
    return span_is(text, "None") || span_is(text, "Unknown") || span_is(text, "INVALID") ||
           span_is(text, "UNLIMITED") || span_is(text, "Partition_Limit") ||
           span_is(text, "Partition+");
}

/* As in 12, 12_3, 12_[4-9], 12+0 or 12.batch. */
static bool is_id(struct span cell)
{
    uint32_t number = 0;
    return scan_number(&cell, UINT32_MAX, &number) &&
           (!cell.size || (field_has(span_of("_+."), cell.data[0]) && !field_has(cell, ' ') &&
                           !field_has(cell, '\n')));
}

/* The marks tell a date from other cells, at less cost than its value. */
static bool is_standard_date(struct span cell)
{
    return cell.size == strlen("2024-03-01T09:30:00") && cell.data[4] == '-' &&
           cell.data[10] == 'T' && cell.data[16] == ':';
}

static bool has_form(struct span cell, enum form form)
{
    int64_t time = 0;
    double count = 0;
    if (form == TEXT)
        return true;
    if (!cell.size)
        return form != ID && form != NEEDED_DATE && form != NEEDED_COUNT;
    switch (form) {
    case ID:
        return is_id(cell);
    case NEEDED_DATE:
    case DATE:
        return is_standard_date(cell) || sacct_layout_is_unset(cell) ||
               sacct_layout_parse_date(cell, &time);
    case TIME:
        return sacct_layout_is_unset(cell) || field_parse_clock(cell, &time) ||
               field_is_digits(cell);
    case NEEDED_COUNT:
    case COUNT:
        return sacct_layout_is_unset(cell) || field_parse_amount(cell, 1, &count);
    case STATE:
        return isupper((unsigned char)cell.data[0]) && !field_has(cell, '\n');
    case TRES:
        return (field_has(cell, '=') || cell.data[cell.size - 1] == '+') && !field_has(cell, '\n');
    case CODE:
        return field_has(cell, ':');
    default:
        return !field_has(cell, '\n');
    }
}

/* A run is the columns between two texts. Its cells lie `shift` places to the right of its columns,
 * because of the separators within the texts before it. */
struct run {
    size_t first, end;
    size_t least, most; /* of the shifts with which the whole row fits */
};

static bool run_fits(const struct sacct_layout *layout, const struct csv *cells,
                     const struct run *run, size_t shift)
{
    for (size_t column = run->first; column < run->end; column++)
        if (!has_form(csv_cell(cells, column + shift), layout->columns[column].form))
            return false;
    return true;
}

static struct run run_from(const struct sacct_layout *layout, size_t first)
{
    struct run run = {.first = first, .end = first};
    while (run.end < layout->width && layout->columns[run.end].form != TEXT)
        run.end++;
    return run;
}

/* The first run is not shifted, the last is shifted by all extra cells, and none less than the one
 * before it. So a pass from each side finds the bounds. */
static bool find_shifts(const struct sacct_layout *layout, const struct csv *cells,
                        struct run *runs, size_t count)
{
    size_t extra = cells->count - layout->width;
    for (size_t i = 0, shift = 0; i < count; runs[i++].least = shift) {
        shift = i == count - 1 ? extra : shift;
        while (shift <= extra && !run_fits(layout, cells, &runs[i], shift))
            shift++;
        if (shift > (i ? extra : 0))
            return false;
    }
    for (size_t i = count, shift = extra; i-- > 0; runs[i].most = shift) {
        shift = i ? shift : 0;
        while (shift > runs[i].least && !run_fits(layout, cells, &runs[i], shift))
            shift--;
    }
    return true;
}

/* Fills in the fields of a run and of the text after it. Returns false if another shift would give
 * other values. */
static bool take_run(const struct sacct_layout *layout, const struct csv *cells,
                     const struct run *run, struct span *fields)
{
    for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++) {
        size_t column = layout->positions[field];
        if (column < run->first || column > run->end)
            continue;
        fields[field] = csv_cell(cells, column + run->least);
        for (size_t shift = run->least + 1; field < SACCT_NAME && shift <= run->most; shift++)
            if (!span_equal(fields[field], csv_cell(cells, column + shift)) &&
                run_fits(layout, cells, run, shift))
                return false;
    }
    return true;
}

static enum sacct_fit fit_shifted(const struct sacct_layout *layout, const struct csv *cells,
                                  struct span *fields)
{
    AUTO_FREE struct run *runs = NULL;
    size_t count = 0;
    for (size_t first = 0; first <= layout->width; first = runs[count - 1].end + 1)
        *mem_append(runs, count) = run_from(layout, first);
    if (!find_shifts(layout, cells, runs, count))
        return SACCT_NO_ROW;
    for (size_t i = 0; i < count; i++)
        if (!take_run(layout, cells, &runs[i], fields))
            return SACCT_AMBIGUOUS;
    return SACCT_FITS;
}

/* sacct cuts a text to its width, but a long number or time pushes the rest of the row right. */
static void cut_fixed(const struct sacct_layout *layout, struct span text, struct csv *cells)
{
    if (cells->capacity <= layout->width) {
        cells->capacity = layout->width + 1;
        cells->cells = mem_resize(cells->cells, cells->capacity, sizeof *cells->cells);
    }
    for (cells->count = 0; cells->count < layout->width; cells->count++) {
        struct span cell = {text.data, MIN(layout->columns[cells->count].size, text.size)};
        while (cell.size < text.size && text.data[cell.size] != ' ')
            cell.size++;
        cells->cells[cells->count] = scan_trim(cell);
        text = span_skip(text, MIN(cell.size + 1, text.size));
    }
    if (scan_trim(text).size)
        cells->cells[cells->count++] = text;
}

static bool is_resource(struct span cell)
{
    return field_has(cell, '=') && islower((unsigned char)cell.data[0]) && !field_has(cell, ' ');
}

/* With `--delimiter ,` a list of resources falls into cells. Each list has one `cpu`, which only
 * `billing` comes before. */
static void join_resources(struct csv *cells)
{
    size_t count = 1;
    for (size_t i = 1; i < cells->count; i++) {
        struct span *last = &cells->cells[count - 1], cell = cells->cells[i];
        bool starts_list = span_starts_with(cell, "billing=") ||
                           (span_starts_with(cell, "cpu=") && field_has(*last, ','));
        if (!starts_list && cell.data == last->data + last->size + 1 && is_resource(cell) &&
            (span_starts_with(*last, "billing=") || span_starts_with(*last, "cpu=")))
            last->size += cell.size + 1;
        else
            cells->cells[count++] = cell;
    }
    cells->count = count;
}

static bool starts_as_row(const struct sacct_layout *layout, const struct csv *cells)
{
    struct run run = run_from(layout, 0);
    run.end = MIN(run.end, cells->count);
    return cells->count > 1 &&
           (layout->positions[SACCT_ID] < run.end || layout->positions[SACCT_RAW_ID] < run.end ||
            layout->positions[SACCT_SUBMIT] < run.end) &&
           run_fits(layout, cells, &run, 0);
}

enum sacct_fit sacct_layout_fit(const struct sacct_layout *layout, struct span text,
                                struct csv *cells, struct span fields[SACCT_FIELD_COUNT])
{
    if (layout->is_fixed)
        cut_fixed(layout, text, cells);
    else if (cells->separator == ',' && cells->count > layout->width)
        join_resources(cells);
    for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++)
        fields[field] = csv_cell(cells, layout->positions[field]);
    if (cells->count == layout->width) {
        if (run_fits(layout, cells, &(struct run){.end = layout->width}, 0))
            return SACCT_FITS;
        if (!layout->is_fixed && (!layout->has_text || !sacct_layout_has(layout, SACCT_ID) ||
                                  has_form(fields[SACCT_ID], ID)))
            return SACCT_BAD_VALUES;
    } else if (cells->count > layout->width && layout->has_text && !layout->is_fixed) {
        enum sacct_fit fit = fit_shifted(layout, cells, fields);
        if (fit != SACCT_NO_ROW)
            return fit;
    }
    return starts_as_row(layout, cells) ? SACCT_PARTIAL : SACCT_NO_ROW;
}
