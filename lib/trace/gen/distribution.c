#include "trace/gen/distribution.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/buf.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "io/table.h"
#include "trace/gen/exponential.h"

/* The longest duration that an option can give, in nanoseconds. */
static const double longest = 1e18;

struct choice {
    int64_t duration;
    double cumulative_weight;
};

struct distribution {
    enum { DISCRETE, EXPONENTIAL, PARETO, LOGNORMAL } family;
    double scale; /* in nanoseconds */
    double shape;
    struct choice *choices;
    size_t count;
};

static double total_weight(const struct distribution *distribution)
{
    return distribution->count ? distribution->choices[distribution->count - 1].cumulative_weight
                               : 0;
}

static bool parse_duration(struct span text, int64_t *ns, struct error *error)
{
    text = scan_trim(text);
    if (decimal_parse(text, 9, ns) && *ns >= 0 && (double)*ns <= longest)
        return true;
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    return number_parse_duration(copy, ns, error);
}

static bool parse_real(struct span text, double *value, struct error *error)
{
    text = scan_trim(text);
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    return number_parse_real(copy, value, error);
}

static bool add_choice(struct distribution *distribution, struct span duration,
                       struct span weight_text, struct error *error)
{
    int64_t ns = 0;
    double weight = 1;
    if (!parse_duration(duration, &ns, error) ||
        (weight_text.size && !parse_real(weight_text, &weight, error)))
        return false;
    struct choice choice = {ns, total_weight(distribution) + weight};
    if (weight > 0)
        *mem_append(distribution->choices, distribution->count) = choice;
    return true;
}

static bool parse_list(struct distribution *distribution, struct span list, struct error *error)
{
    for (struct span item, duration; span_split(&list, ',', &item);) {
        duration = item;
        span_split(&item, '=', &duration);
        if (!add_choice(distribution, duration, item, error))
            return false;
    }
    return true;
}

static bool parse_modes(struct distribution *distribution, struct span list, size_t count,
                        struct error *error)
{
    return parse_list(distribution, list, error) &&
           (distribution->count == count ||
            error_input(error, "expected %zu %s, and got %zu", count,
                        count == 1 ? "duration" : "durations with commas between",
                        distribution->count));
}

/* Reads MEAN[,SHAPE]. The shape stays as it is if none is given. */
static bool parse_parameters(struct distribution *distribution, struct span text,
                             struct error *error)
{
    struct span mean = text;
    int64_t ns = 0;
    bool has_shape =
        distribution->family != EXPONENTIAL && span_split(&text, ',', &mean) && text.size;
    if (!parse_duration(mean, &ns, error) ||
        (has_shape && !parse_real(text, &distribution->shape, error)))
        return false;
    distribution->scale = (double)ns;
    if (distribution->family == PARETO && distribution->shape <= 1)
        return error_input(error, "a Pareto distribution has a mean only if its shape is above 1");
    if (distribution->family == PARETO)
        distribution->scale *= 1 - 1 / distribution->shape;
    if (distribution->family == LOGNORMAL && distribution->shape > 10)
        return error_input(error, "sigma must be at most 10");
    if (distribution->family == LOGNORMAL)
        distribution->scale *= exp(-distribution->shape * distribution->shape / 2);
    return ns > 0 || error_input(error, "the mean must be above 0");
}

/* A file has measured durations, each with an optional weight. The unit of a duration is its
 * own suffix or that of its column's name, and is never taken from a title. See trace-formats(5).
 */

enum { FILE_SIZE_MAX = 64 << 20, ROWS_MAX = 10000000 };

/* The words that a column's name may end in. A unit's first word is its suffix in a duration. `min`
 * is absent, since it may mean the minimum. */
enum { WEIGHT, PLAIN_DURATION, FIRST_UNIT };
static const struct table_column words[] = {
    {.names = "weight weights count counts freq frequency n probability share percent tasks jobs "
              "requests samples"},
    {.names = "duration delay latency runtime"},
    {.names = "ns nsec nsecs nanos nanoseconds"},
    {.names = "us \u00b5s \u03bcs usec usecs micros microseconds"},
    {.names = "ms msec msecs millis milliseconds"},
    {.names = "s sec secs seconds"},
    {.names = "m mins minutes"},
    {.names = "h hr hrs hours"},
    {.names = "d days"},
    {0},
};

struct parser {
    struct table table;
    bool has_text_above, has_header;
    uint64_t doubtful_line; /* above the start; it may be a mistyped entry or header */

    size_t duration, weight, width; /* the two columns, and the most cells that an entry has */
    const char *unit;               /* of a bare number, up to a space; or NULL */
    enum { COMMA_UNKNOWN, COMMA_SEPARATES, COMMA_IS_DECIMAL } comma; /* in an entry such as 1,5 */
};

/* Returns `cell` without the letters, spaces or percent sign at its end. */
static struct span number_of(struct span cell)
{
    while (cell.size && (isalpha((unsigned char)cell.data[cell.size - 1]) ||
                         strchr(" %", cell.data[cell.size - 1])))
        cell.size--;
    return cell;
}

static bool is_value(struct span cell)
{
    return table_is_number(number_of(cell));
}

/* Returns the row of `words` that a column's name ends in, as delay_ms, Delay ms and Delay (ms) end
 * in ms; or CSV_ABSENT. Prose names no column, and m, d and US need not be units. */
static size_t classify(struct span name)
{
    struct span last = name, first = name;
    bool is_bracketed = name.size && strchr(")]", name.data[name.size - 1]);
    for (size_t i = 0; i < name.size; i++)
        if (strchr(is_bracketed ? "([" : "_ ", name.data[i]) && i + is_bracketed < name.size)
            last = (struct span){name.data + i + 1, name.size - i - 1 - is_bracketed};
    first.size = span_find(name, ' ');
    bool is_prose = !is_bracketed && first.size < name.size &&
                    (first.size + 1 + last.size < name.size ||
                     table_find_column(words, first) != PLAIN_DURATION);
    size_t word = table_find_column(words, last);
    if (is_prose || (last.size == 1 && strchr("mMdD", last.data[0])) ||
        (span_is(last, "US") && span_search(name, "_US") == name.size) ||
        (word == PLAIN_DURATION && last.size < name.size))
        return CSV_ABSENT;
    return word;
}

static bool has_separator(struct span line)
{
    for (const char *at = ",;|\t"; *at; at++)
        if (span_find(line, *at) < line.size)
            return true;
    return false;
}

/* Takes the current row as the header if it names a column of durations, alone or with weights. */
static bool take_header(struct parser *parser)
{
    const struct csv *row = &parser->table.row;
    struct span line = scan_trim(parser->table.source->text);
    /* A line such as id,delay_ms is no single name, though it has no blanks. */
    if (row->separator == CSV_BLANKS && has_separator(line))
        return false;
    size_t width = csv_width(row), duration = 0, weight = 1, durations = 0, weights = 0;
    for (size_t i = 0; i < width; i++) {
        size_t word = classify(row->cells[i]);
        if (word == WEIGHT) {
            weight = i;
            weights++;
        } else if (word != CSV_ABSENT) {
            duration = i;
            durations++;
        }
    }
    /* Blanks may be within one name, as in Delay (ms). */
    bool has_blanks = row->separator == CSV_BLANKS && width > 1;
    size_t word = classify(has_blanks ? line : row->cells[0]);
    if ((has_blanks || width == 1) && word != CSV_ABSENT && word != WEIGHT) {
        parser->duration = 0;
        parser->weight = 1;
        parser->width = width > 2 ? 1 : 2; /* so many words may as well name two columns */
        parser->comma = width <= 2 && word >= FIRST_UNIT ? COMMA_IS_DECIMAL : COMMA_UNKNOWN;
    } else if (durations == 1 && weights == 1 && (!has_blanks || width == 2)) {
        word = classify(row->cells[duration]);
        parser->duration = duration;
        parser->weight = weight;
        parser->width = width;
        parser->comma = row->separator == ',' ? COMMA_SEPARATES : COMMA_UNKNOWN;
    } else {
        return false;
    }
    parser->unit = word >= FIRST_UNIT ? words[word].names : parser->has_text_above ? NULL : "s";
    return parser->has_text_above = parser->has_header = true;
}

/* Matches an entry, a spreadsheet's error such as #N/A, or a header. */
static bool is_start(const struct table *table, void *context)
{
    struct parser *parser = context;
    const struct csv *row = &table->row;
    struct span line = table->source->text, first = row->cells[0];
    span_split(&(struct span){first.data, first.size}, '=', &first);
    if (is_value(first) || source_is_comment(line) || take_header(parser))
        return true;
    bool is_doubtful = false;
    if (row->separator == CSV_BLANKS) { /* the last that a line is offered with */
        for (size_t i = 0; row->count <= 2 && i < line.size; i++)
            is_doubtful |= isdigit((unsigned char)line.data[i]) != 0;
        parser->has_text_above = true;
        parser->unit = NULL;
    } else if (csv_width(row) == 2) { /* in prose, a space follows a comma */
        is_doubtful = is_value(row->cells[1]) ||
                      span_search(line, (char[]){row->separator, ' ', 0}) == line.size;
    }
    if (is_doubtful)
        parser->doubtful_line = table->source->line;
    return false;
}

static bool is_any(const struct table *table, void *context)
{
    return true;
}

/* Splits an entry such as 1ms=9, and joins one such as 1,5 if its comma is a decimal mark. */
static bool find_cells(struct parser *parser)
{
    struct csv *row = &parser->table.row;
    struct span line = scan_trim(parser->table.source->text);
    if (row->count == 1 && span_find(line, '=') < line.size) {
        row->separator = '=';
        csv_split(row, line);
    }
    if (row->separator != ',' || csv_width(row) != 2 || parser->comma == COMMA_SEPARATES)
        return true;
    while (line.data[line.size - 1] == ',')
        line.size--;
    if (!is_value(line)) {
        parser->comma = parser->comma ?: COMMA_SEPARATES;
    } else if (parser->comma == COMMA_IS_DECIMAL || line.data[line.size - 1] == 's') {
        row->cells[0] = line;
        row->count = 1;
    } else {
        return source_fail(parser->table.source,
                           "the comma may be a decimal mark, or come before a weight; put "
                           "duration_s or duration_s,weight on the line above the first entry");
    }
    return true;
}

static bool normalize(struct table *table, struct span *number, enum table_quantity quantity)
{
    const char *doubt = table_normalize_number(table, number, quantity);
    return !doubt || source_fail(table->source, "%s ('%.*s')", doubt, SPAN_BRIEF(*number));
}

/* Adds the current entry, its duration with a decimal point, a unit and no exponent. */
static bool take_entry(struct parser *parser, struct distribution *distribution)
{
    struct table *table = &parser->table;
    struct span cell = scan_trim(csv_cell(&table->row, parser->duration)), number = number_of(cell);
    struct span unit = scan_trim(span_skip(cell, number.size));
    struct span weight = csv_cell(&table->row, parser->weight);
    double value = 0;
    if (csv_width(&table->row) > parser->width)
        return source_fail(table->source, "the line has too many cells; name the columns, as in "
                                          "id,duration_ms,weight, or put # before a title");
    if (!normalize(table, &number, TABLE_FRACTIONAL))
        return false;
    if (!decimal_parse_real(number, &value))
        return source_fail(table->source, "'%.*s' is not a duration, such as 500ms, 30s or 2m",
                           SPAN_BRIEF(cell));
    if (!unit.size && !parser->unit)
        return source_fail(table->source,
                           "'%.*s' has no unit, and none is taken from the text above it; head the "
                           "column as in duration_ms or duration_s,weight, or write 5ms",
                           SPAN_BRIEF(cell));
    AUTO(buf_free) struct buf text = {0};
    if (span_find(number, 'e') < number.size || span_find(number, 'E') < number.size)
        buf_printf(&text, "%.15f", value);
    else
        buf_add(&text, number);
    buf_add(&text, unit.size ? unit : (struct span){parser->unit, strcspn(parser->unit, " ")});
    return normalize(table, &weight,
                     table->row.separator == ';' ? TABLE_WHOLE : TABLE_FRACTIONAL) &&
           (add_choice(distribution, buf_span(&text), weight, table->source->error) ||
            source_error_at(table->source));
}

/* Adds each entry of the file to `distribution`. */
static bool read_file(const char *path, struct distribution *distribution, struct error *error)
{
    AUTO(source_close) struct source source = {.size_limit = FILE_SIZE_MAX};
    struct parser parser = {.table.source = &source, .weight = 1, .width = 2, .unit = "s"};
    bool found =
        source_open(&source, path, error) && table_find_start(&parser.table, is_start, &parser);
    if (found && !parser.has_header) {
        source_put_back(&source);
        source.line = parser.doubtful_line;
    }
    if (source.line && !parser.has_header)
        source_fail(&source, "this is neither an entry nor a header that says which column has the "
                             "weights; write duration_ms,weight, or # before a title");
    /* Each line has its own separator, since an entry without a weight shows none. */
    for (size_t count = 0; found && table_find_start(&parser.table, is_any, NULL); count++) {
        struct span first = parser.table.row.cells[0];
        bool is_underline =
            !count && (span_starts_with(first, "---") || span_starts_with(first, "==="));
        if (count == ROWS_MAX)
            source_fail(&source, "there are more rows than the limit of %d", ROWS_MAX);
        else if (!is_underline && (is_value(first) || !take_header(&parser)) && find_cells(&parser))
            take_entry(&parser, distribution);
    }
    table_free(&parser.table);
    return !source.failed;
}

static bool parse(struct distribution *distribution, const char *text, struct error *error)
{
    struct span rest = span_of(text);
    struct span name = rest;
    span_split(&rest, ':', &name);
    if (strspn(text, "0123456789."))
        return parse_list(distribution, span_of(text), error);
    if (span_is(name, "fixed"))
        return parse_modes(distribution, rest, 1, error);
    if (span_is(name, "bimodal"))
        return parse_modes(distribution, rest.size ? rest : span_of("100us,500us"), 2, error);
    if (span_is(name, "trimodal"))
        return parse_modes(distribution, rest.size ? rest : span_of("100us,250us,500us"), 3, error);
    if (span_is(name, "file") && rest.size)
        return read_file(rest.data, distribution, error);
    if (span_is(name, "exp"))
        *distribution = (struct distribution){.family = EXPONENTIAL};
    else if (span_is(name, "pareto"))
        *distribution = (struct distribution){.family = PARETO, .shape = 1.5};
    else if (span_is(name, "lognormal"))
        *distribution = (struct distribution){.family = LOGNORMAL, .shape = 1};
    else
        return error_input(error,
                           "'%s' is not a distribution; use a duration, a list such as "
                           "1ms=9,20ms=1, bimodal, trimodal, exp:MEAN, pareto:MEAN[,SHAPE], "
                           "lognormal:MEAN[,SIGMA] or file:PATH",
                           text);
    return parse_parameters(distribution, rest, error);
}

struct distribution *distribution_parse(const char *text, struct error *error)
{
    struct distribution *distribution = mem_new(struct distribution);
    if (parse(distribution, text, error) &&
        (distribution->family != DISCRETE || distribution->count ||
         error_input(error, "'%s' has no duration with a weight above 0", text)))
        return distribution;
    distribution_destroy(distribution);
    return NULL;
}

void distribution_destroy(struct distribution *distribution)
{
    if (distribution)
        free(distribution->choices);
    free(distribution);
}

static int64_t choose(const struct distribution *distribution, double unit)
{
    double weight = unit * total_weight(distribution);
    size_t first = 0;
    for (size_t count = distribution->count; count > 1; count -= count / 2)
        first +=
            count / 2 * (distribution->choices[first + count / 2 - 1].cumulative_weight <= weight);
    return distribution->choices[first].duration;
}

int64_t distribution_draw(const struct distribution *distribution, struct random *random)
{
    if (distribution->family == DISCRETE)
        return choose(distribution, random_unit(random));
    double draw = exponential_draw(random);
    if (distribution->family == PARETO)
        draw = exp(draw / distribution->shape);
    else if (distribution->family == LOGNORMAL) /* by Box and Muller's transform */
        draw = exp(distribution->shape * sqrt(2 * draw) * cos(2 * M_PI * random_unit(random)));
    double ns = distribution->scale * draw + 0.5;
    return ns < 1 ? 1 : (int64_t)(ns < longest ? ns : longest);
}

bool distribution_can_be_zero(const struct distribution *distribution)
{
    for (size_t i = 0; i < distribution->count; i++)
        if (!distribution->choices[i].duration)
            return true;
    return false;
}

const char *distribution_path(const char *text)
{
    return span_starts_with(span_of(text), "file:") ? text + strlen("file:") : NULL;
}
