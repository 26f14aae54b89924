#include "falcon/submit/input/record_ends.h"

#include <string.h>

/* A quote counts only at the start of a cell, so that one such as 5" swallows no later lines. A
 * closing quote leads to the same state as a separator, which makes "" part of the quoted text.
 * Spaces and the bytes of a UTF-8 byte order mark may come before the opening quote. */
static bool ends_csv_record(struct record_ends *ends, char byte)
{
    if (ends->state == RECORD_IN_QUOTES) {
        ends->state = byte == '"' ? RECORD_CELL_START : RECORD_IN_QUOTES;
        return false;
    }
    if (byte == ends->delimiter || byte == ',' || byte == ';' || byte == '\t' || byte == '|')
        ends->state = RECORD_CELL_START;
    else if (byte == '"' && ends->state == RECORD_CELL_START)
        ends->state = RECORD_IN_QUOTES;
    else if (byte != ' ' && byte != '\xef' && byte != '\xbb' && byte != '\xbf')
        ends->state = RECORD_IN_CELL;
    return byte == ends->delimiter;
}

static size_t scan_csv(struct record_ends *ends, struct span bytes, uint64_t *count)
{
    struct record_ends own = *ends; /* the compiler keeps a copy in registers */
    size_t end = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if (!ends_csv_record(&own, bytes.data[i]))
            continue;
        end = i + 1;
        if (count && !--*count)
            break;
    }
    *ends = own;
    return end;
}

/* Short records are counted many at a time, in a loop that the compiler vectorizes. */
static size_t scan_counting(char delimiter, struct span bytes, uint64_t *count)
{
    enum { STRIDE = 128 };
    size_t at = 0;
    for (; *count > STRIDE && bytes.size - at >= STRIDE; at += STRIDE) {
        uint8_t found = 0;
        for (size_t i = 0; i < STRIDE; i++)
            found = (uint8_t)(found + (bytes.data[at + i] == delimiter));
        *count -= found;
    }
    for (const char *next; *count && (next = memchr(bytes.data + at, delimiter, bytes.size - at));
         --*count)
        at = (size_t)(next - bytes.data) + 1;
    return at;
}

size_t record_ends_scan(struct record_ends *ends, struct span bytes, uint64_t *count)
{
    if (ends->is_csv)
        return scan_csv(ends, bytes, count);
    if (count && bytes.size)
        bytes.size = scan_counting(ends->delimiter, bytes, count);
    size_t last = span_find_last(bytes, ends->delimiter);
    return last < bytes.size ? last + 1 : 0;
}
