/* Any bytes, as a text file. What is read must not depend on the pieces in which they arrive, and
 * whatever is escaped must read back, or be fit to show. */
#include "fuzz.h"

#include <string.h>

#include "io/csv.h"
#include "io/escape.h"
#include "io/json_lines.h"
#include "io/recoder.h"

static bool are_same(struct span a, struct span b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static bool recode(struct span bytes, size_t step, struct buf *out)
{
    struct recoder recoder = {0};
    struct error error;
    bool valid = true;
    for (; valid && bytes.size; bytes = span_skip(bytes, step)) {
        buf_add(&recoder.in, (struct span){bytes.data, step < bytes.size ? step : bytes.size});
        valid = recoder_run(&recoder, false, out, &error);
    }
    for (size_t before = SIZE_MAX; valid && before != out->size;) {
        before = out->size;
        valid = recoder_run(&recoder, true, out, &error);
    }
    recoder_free(&recoder);
    return valid;
}

static void check_pieces(struct span bytes)
{
    struct buf whole = {0};
    struct buf pieces = {0};
    bool valid = recode(bytes, SIZE_MAX, &whole);
    REQUIRE(valid == recode(bytes, 1 + bytes.size % 7, &pieces));
    REQUIRE(!valid || are_same(buf_span(&whole), buf_span(&pieces)));
    buf_free(&whole);
    buf_free(&pieces);
}

static void check_cell(struct span bytes)
{
    struct buf row = {0};
    struct csv csv = {.separator = ','};
    csv_write_cell(&row, bytes);
    REQUIRE(csv_split(&csv, buf_span(&row)) && csv.count == 1 && are_same(csv.cells[0], bytes));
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
