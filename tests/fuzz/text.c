/* Any bytes, as a text file. What is read must not depend on the pieces in which they arrive, the
 * JSON scanner must agree with jansson, and whatever is escaped must read back or be fit to show.
 */
#include "fuzz.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io/csv.h"
#include "io/escape.h"
#include "io/json_lines.h"
#include "io/table.h"

/* Each piece is written only once the reader waits for it. */
static bool read_lines(struct span bytes, size_t step, struct buf *out)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct input *input = input_from_fd(ends[0], "fuzz");
    input->is_text = true;
    struct lines *lines = lines_from(input, '\n');
    struct error error;
    enum input_status status = INPUT_WAIT;
    for (struct span line; status == INPUT_WAIT || status == INPUT_ITEM;) {
        if ((status = lines_next(lines, &line, &error)) == INPUT_ITEM) {
            buf_add(out, line);
            buf_add_byte(out, '\n');
        } else if (status == INPUT_WAIT && bytes.size) {
            REQUIRE(write(ends[1], bytes.data, step < bytes.size ? step : bytes.size) > 0);
            bytes = span_skip(bytes, step);
        } else {
            shutdown(ends[1], SHUT_WR);
        }
    }
    close(ends[1]);
    lines_close(lines);
    return status == INPUT_END;
}

static void check_pieces(struct span bytes)
{
    struct buf whole = {0};
    struct buf pieces = {0};
    bool valid = read_lines(bytes, 4096, &whole);
    REQUIRE(valid == read_lines(bytes, 1 + bytes.size % 7, &pieces));
    REQUIRE(!valid || span_equal(buf_span(&whole), buf_span(&pieces)));
    buf_free(&whole);
    buf_free(&pieces);
}

static void check_cell(struct span bytes)
{
    struct buf row = {0};
    struct csv csv = {.separator = ','};
    csv_write_cell(&row, bytes);
    REQUIRE(csv_split(&csv, buf_span(&row)) && csv.count == 1 && span_equal(csv.cells[0], bytes));
    csv_free(&csv);
    buf_free(&row);
}

static void check_name(struct span bytes)
{
    char *name = escape_to_show(bytes);
    REQUIRE(strlen(name) == bytes.size && escape_is_utf8(span_of(name)));
    REQUIRE(!strpbrk(name, "\n\r\t\033") && !strstr(name, "\xc2\x9b"));
    free(name);
}

static void check_objects(struct span rest)
{
    struct json_lines seq = {.limit = 100};
    size_t room = rest.size;
    for (struct span line, object; span_split(&rest, '\n', &line);)
        for (json_lines_feed(&seq, line); json_lines_next(&seq, &object);)
            REQUIRE(object.size && room--);
    json_lines_free(&seq);
}

static void start_source(struct source *source, struct span bytes, struct error *error)
{
    int fd = -1;
    AUTO_FREE char *path = fuzz_file(bytes, &fd);
    REQUIRE(source_open(source, path, error));
    close(fd);
}

enum { NAME, TIME };
static const struct table_column columns[] = {
    [NAME] = {"name", false, false}, [TIME] = {"time_s t", true, true}, {0}};

static bool is_start(const struct table *table, void *context)
{
    return table_is_header(table, columns) || table_is_number(csv_cell(&table->row, TIME));
}

static void check_table(struct span bytes)
{
    struct error error;
    AUTO(source_close) struct source source = {0};
    AUTO(table_free) struct table table = {.source = &source, .row.limit = 8};
    table.has_hash_rows = bytes.size % 2;
    start_source(&source, bytes, &error);
    if (!table_find_start(&table, is_start, NULL))
        return;
    if (table_is_header(&table, columns)) {
        table_take_header(&table, columns);
    } else {
        table_assume_header(&table, columns, 2);
        source_put_back(&source);
    }
    for (uint64_t line = 0; table_next_row(&table); line = source.line) {
        REQUIRE(source.line > line && table.row.count < table.row.limit);
        for (size_t i = 0; i < table.row.count; i++) {
            struct span cell = table.row.cells[i];
            bool is_number = table_is_number(cell);
            if (!table_normalize_number(&table, &cell, i % 2 ? TABLE_FRACTIONAL : TABLE_WHOLE))
                REQUIRE(is_number ? span_find(cell, ',') == cell.size
                                  : span_equal(cell, table.row.cells[i]));
        }
    }
}

static bool take_integers(struct json_scan *scan, const json_t *expected)
{
    int32_t values[8];
    struct json_integers list = {values, ARRAY_LENGTH(values), 0};
    if (!json_scan_integers(scan, &list))
        return false;
    for (size_t i = 0; i < json_array_size(expected); i++) {
        const json_t *item = json_array_get(expected, i);
        json_int_t value = json_integer_value(item);
        bool fits = json_is_integer(item) && value > -1000000000 && value < 1000000000;
        REQUIRE(i < list.count && values[i] == (fits ? value : JSON_SCAN_NO_INTEGER));
    }
    return true;
}

/* The scanner may take more than jansson does, but must read alike whatever jansson takes. */
static void check_scanner(struct span bytes)
{
    enum { SKIP, TREE, INTEGERS, WAY_COUNT };
    json_auto_t *expected = json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, NULL);
    bool is_valid = expected && span_find(bytes, '\0') == bytes.size;
    for (int way = SKIP; way < WAY_COUNT; way++) {
        struct error error;
        AUTO(source_close) struct source source = {0};
        AUTO(json_scan_free) struct json_scan scan = {.source = &source};
        start_source(&source, bytes, &error);
        json_auto_t *tree = way == TREE ? json_scan_tree(&scan, SIZE_MAX) : NULL;
        bool taken = way == SKIP       ? json_scan_skip(&scan)
                     : way == INTEGERS ? take_integers(&scan, is_valid ? expected : NULL)
                                       : tree != NULL;
        REQUIRE(taken || source.failed);
        if (is_valid && taken)
            REQUIRE(json_scan_is_at_end(&scan) && (!tree || json_equal(tree, expected)));
        else if (is_valid && (way != INTEGERS || json_is_array(expected)))
            REQUIRE(strstr(error.text, "limit"));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {size ? (const char *)data : "", size};
    check_pieces(bytes);
    check_cell(bytes);
    check_name(bytes);
    check_objects(bytes);
    check_table(bytes);
    check_scanner(bytes);
    return 0;
}
