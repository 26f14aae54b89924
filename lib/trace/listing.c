#include "trace/listing.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/csv.h"
#include "base/input.h"
#include "base/scan.h"
#include "base/text.h"

enum { FILE_SIZE_MAX = 64 << 20 };

struct listing {
    listing_taker *take;
    void *context;
    size_t titles;
    bool has_begun;
    bool has_weights_first;
    struct buf cells[2];
};

/* A duration that was mistyped still has a digit in it. */
static bool is_title(struct span line, struct span first_cell)
{
    bool has_digit = false;
    for (size_t i = 0; i < first_cell.size; i++)
        has_digit |= isdigit((unsigned char)first_cell.data[i]) != 0;
    return !has_digit || text_is_prompt(line);
}

/* A comma is the decimal mark if something else parts the cells, or if it is in quotes. */
static size_t first_cell_size(struct span line)
{
    const char *separators = " \t,;=";
    if (span_find(line, ';') < line.size || span_find(line, '\t') < line.size)
        separators = " \t;";
    size_t size = line.data[0] == '"' ? 1 + span_find(span_skip(line, 1), '"') : 0;
    while (size < line.size && !strchr(separators, line.data[size]))
        size++;
    return size;
}

static bool replace_comma(struct buf *room, struct span *cell, bool may_group, struct error *error)
{
    size_t comma = span_find(*cell, ',');
    if (comma == cell->size)
        return true;
    if (may_group && text_may_group_digits(*cell, ','))
        return error_input(error, "the comma in '%.*s' may be for decimals or for thousands",
                           SPAN_BRIEF(*cell));
    room->size = 0;
    buf_add(room, *cell);
    room->data[comma] = '.';
    *cell = buf_span(room);
    return true;
}

static bool parse_line(struct listing *listing, struct span line, struct error *error)
{
    line = scan_trim(line);
    if (!line.size || line.data[0] == '#')
        return true;
    size_t size = first_cell_size(line);
    struct span rest = span_skip(line, size);
    bool has_semicolon = scan_text(&rest, ";");
    if (!has_semicolon && !scan_text(&rest, ","))
        scan_text(&rest, "=");
    struct span cells[] = {text_unquote((struct span){line.data, MIN(size, line.size)}),
                           text_unquote(rest)};
    if (!listing->has_begun && is_title(line, cells[0]) && listing->titles++ < TEXT_TITLES_MAX) {
        listing->has_weights_first =
            csv_is_called(cells[0], "weight") || csv_is_called(cells[0], "count");
        return true;
    }
    listing->has_begun = true;
    return replace_comma(&listing->cells[0], &cells[0], !has_semicolon, error) &&
           replace_comma(&listing->cells[1], &cells[1], !has_semicolon, error) &&
           listing->take(listing->context, cells[listing->has_weights_first],
                         cells[!listing->has_weights_first], error);
}

bool listing_read(const char *path, listing_taker *take, void *context, struct error *error)
{
    struct buf text = {0};
    struct listing listing = {.take = take, .context = context};
    bool valid = input_read_text(path, FILE_SIZE_MAX, &text, error);
    size_t number = 1;
    for (struct span rest = buf_span(&text), line; valid && span_split(&rest, '\n', &line);
         number++)
        valid = parse_line(&listing, line, error) ||
                error_context(error, "%s:%zu", input_name_of(path), number);
    buf_free(&listing.cells[0]);
    buf_free(&listing.cells[1]);
    buf_free(&text);
    return valid;
}
