/* Tells what a file is from its start, and hands it to that kind's reader. */
#include "ocs/read/read.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/json_lines.h"
#include "io/text.h"
#include "net/capture.h"
#include "ocs/read/flow_list.h"

enum {
    GLANCE_SIZE = 64 * 1024,
    TITLES_MAX = 5, /* lines of words above a table */
};

const char *const read_kind_names[] = {"matrix", "flat", "flows", "coflow", "capture", NULL};

struct layout {
    bool (*read)(struct builder *builder);
    char separator;
    size_t titles;
};

static bool is_json(struct span line)
{
    return scan_text(&line, "{") || scan_text(&line, "[");
}

/* Two numbers, and then a line with a reducer, unless there are to be none. */
static bool is_coflow(struct span rest)
{
    struct span line;
    uint32_t ports = 0;
    uint32_t count = 0;
    if (!cursor_glance(&rest, &line) || !scan_number(&line, UINT32_MAX, &ports) ||
        !scan_number(&line, UINT32_MAX, &count) || scan_trim(line).size)
        return false;
    return cursor_glance(&rest, &line) ? span_find(line, ':') < line.size : ports && !count;
}

static bool may_be_title(struct span line)
{
    if (text_is_underline(line) || scan_text(&line, "//") || scan_text(&line, "```"))
        return true;
    scan_text(&line, "\"");
    return text_starts_title(line);
}

/* A matrix may have ports called sender and receiver. The next row then starts with a label. */
static bool heads_matrix(const struct csv *row, struct span rest)
{
    struct span label = csv_cell(row, 1);
    struct span line;
    if (csv_cell(row, 0).size || !label.size || !cursor_glance(&rest, &line))
        return false;
    struct csv next = {.separator = row->separator};
    cursor_split(&next, line);
    struct span first = csv_cell(&next, 0);
    bool is_labelled = first.size == label.size && memcmp(first.data, label.data, label.size) == 0;
    csv_free(&next);
    return is_labelled;
}

static bool is_labelled_row(const struct csv *row)
{
    size_t amounts = 0;
    for (size_t i = 1; i < row->count; i++)
        amounts += row->cells[i].size && isdigit((unsigned char)row->cells[i].data[0]);
    return amounts > 1;
}

/* A table starts at the header of a flow list, or else at the first line that has separators and
 * no underline below it. */
static struct layout find_table(struct span rest)
{
    struct layout layout = {builder_from_matrix_text, SOURCE_BLANKS, 0};
    struct csv row = {0};
    struct span line;
    bool follows_row = false;
    for (size_t titles = 0; titles <= TITLES_MAX && cursor_glance(&rest, &line); titles++) {
        if (text_is_underline(line) && !follows_row)
            layout = (struct layout){builder_from_matrix_text, SOURCE_BLANKS, titles + 1};
        row.separator = cursor_guess_separator(line);
        cursor_split(&row, line);
        /* A first line of words may hold a date, as in "Traffic of 3 March 2024". */
        follows_row |= is_labelled_row(&row) && (titles > 0 || row.separator != SOURCE_BLANKS);
        if (flow_list_is_header(&row) && !heads_matrix(&row, rest)) {
            layout = (struct layout){builder_from_list_text, row.separator, titles};
            break;
        }
        if (layout.separator == SOURCE_BLANKS && row.separator != SOURCE_BLANKS &&
            csv_width(&row) > 1)
            layout = (struct layout){builder_from_matrix_text, row.separator, titles};
        if (!may_be_title(line) && csv_width(&row))
            break;
    }
    csv_free(&row);
    return layout;
}

/* Below words, which may be a header, a bracket alone proves nothing: it may start a name. */
static bool is_surely_json(struct span line)
{
    line = scan_trim(line);
    return json_lines_opens(line) || span_starts_with(line, "{\"") || span_starts_with(line, "[[");
}

static struct layout recognise(struct span start, enum read_kind kind)
{
    struct span rest = start;
    struct span line;
    if (kind == READ_COFLOW || (kind == READ_ANY && is_coflow(start)))
        return (struct layout){builder_from_coflows, SOURCE_BLANKS, 0};
    struct layout layout = find_table(start);
    size_t most = layout.read == builder_from_list_text ? layout.titles : TITLES_MAX;
    for (size_t titles = 0; titles <= most && cursor_glance(&rest, &line); titles++) {
        if (titles ? is_surely_json(line) : is_json(line))
            return (struct layout){builder_from_json, SOURCE_BLANKS, titles};
        if (!may_be_title(line) || !text_is_above_json(line))
            break;
        if (kind == READ_ANY && is_coflow(rest))
            return (struct layout){builder_from_coflows, SOURCE_BLANKS, titles + 1};
    }
    if (kind != READ_ANY)
        layout.read = kind == READ_FLOWS ? builder_from_list_text : builder_from_matrix_text;
    return layout;
}

static bool check_is_text(struct cursor *source, struct span start)
{
    return span_find(start, '\0') == start.size ||
           cursor_fail(source, "this is neither text nor a capture; of compressed files, "
                               "only gzip is read");
}

static bool read_text(struct builder *builder, struct input *input)
{
    struct span start = input_peek(input, GLANCE_SIZE);
    struct cursor *source = &builder->source;
    struct layout layout = recognise(start, source->options->kind);
    check_is_text(source, start);
    cursor_start(source, input);
    source->row.separator = layout.separator;
    for (size_t i = 0; i < layout.titles && cursor_next_line(source); i++)
        if (may_be_title(source->text) && !text_is_underline(source->text))
            cursor_warn(source, "took this line for a title, and skipped it");
    return !source->failed && layout.read(builder);
}

static bool is_capture(struct input *input, enum read_kind kind)
{
    struct span start = input_peek(input, GLANCE_SIZE);
    return kind == READ_ANY ? capture_recognise(start) : kind == READ_CAPTURE && start.size;
}

struct input *read_open(const char *path, const struct read_options *options, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input && !is_capture(input, options->kind))
        input_expect_text(input);
    return input;
}

static bool read_any(struct builder *builder, struct input *input)
{
    const struct read_options *options = builder->source.options;
    if (options->map && !address_map_read_map(&builder->address_map, &builder->ports, options,
                                              builder->source.error)) {
        input_close(input);
        return false;
    }
    bool done = is_capture(input, options->kind) ? builder_from_capture(builder, input)
                                                 : read_text(builder, input);
    builder->source.line = 0;
    return done;
}

static struct builder begin(const struct input *input, const struct read_options *options,
                            struct error *error)
{
    return (struct builder){
        .source = {.name = mem_strdup(input_name(input)), .options = options, .error = error},
        .kind = READ_ANY,
        .flows = flows_create(0),
    };
}

static void end(struct builder *builder)
{
    cursor_free(&builder->source);
    ports_free(&builder->ports);
    address_map_free(&builder->address_map);
    flows_destroy(builder->flows);
    demand_destroy(builder->sum);
}

struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error)
{
    struct builder builder = begin(input, options, error);
    struct demand *demand = read_any(&builder, input) ? builder_take_demand(&builder) : NULL;
    end(&builder);
    return demand;
}

struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error)
{
    struct builder builder = begin(input, options, error);
    builder.wants_flows = true;
    struct flows *flows = read_any(&builder, input) ? builder_take_flows(&builder) : NULL;
    end(&builder);
    return flows;
}
