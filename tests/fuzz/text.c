/* Any bytes, as a text file. What is read must not depend on the pieces in which they arrive, and
 * whatever is escaped must read back, or be fit to show. */
#include "fuzz.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io/csv.h"
#include "io/escape.h"
#include "io/json_lines.h"
#include "io/lines.h"

/* Each piece is written only once the reader waits for it. */
static bool read_lines(struct span bytes, size_t step, struct buf *out)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct input *input = input_from_stream(ends[0], "fuzz");
    input_expect_text(input);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {size ? (const char *)data : "", size};
    check_pieces(bytes);
    check_cell(bytes);
    check_name(bytes);
    check_objects(bytes);
    return 0;
}
