/* The requests to IBM's Cloud Object Storage, as SNIA publishes them. */
#include "base/clock.h"
#include "base/decimal.h"
#include "base/scan.h"
#include "trace/formats/reader.h"

enum { TIME, OPERATION, OBJECT, SIZE, FIRST, LAST, FIELD_COUNT };

/* The trace has no durations. A request is given a fixed time, and its bytes at 100 MB/s. */
#define FIXED_TIME (10 * MILLISECOND)
enum { NS_PER_BYTE = 10 };

/* A damaged request matches too, so that it is counted and does not pass for a title. */
static bool recognise(struct reader *reader)
{
    for (struct span rest = reader->source.text, word; scan_word(&rest, &word);)
        if (span_starts_with(word, "REST."))
            return reader->table.row.separator == CSV_BLANKS;
    return false;
}

/* The last byte of a range is part of it, so an empty one is from 0 to -1. */
static bool count_bytes(const struct span *fields, size_t count, int64_t *bytes)
{
    const int64_t most = TRACE_TIME_MAX / NS_PER_BYTE;
    int64_t first = 0;
    int64_t last = 0;
    if (count > SIZE && (!decimal_parse_whole(fields[SIZE], bytes) || *bytes < 0 || *bytes > most))
        return false;
    if (count < FIELD_COUNT)
        return true;
    if (!decimal_parse_whole(fields[FIRST], &first) || !decimal_parse_whole(fields[LAST], &last) ||
        first < 0 || last < first - 1 || last > most)
        return false;
    *bytes = last - first + 1;
    return true;
}

static bool parse(struct reader *reader, struct row *row)
{
    struct span fields[FIELD_COUNT];
    size_t count = reader_words(reader->source.text, fields, FIELD_COUNT);
    int64_t bytes = 0;
    if ((count != SIZE && count != FIRST && count != FIELD_COUNT) ||
        !span_starts_with(fields[OPERATION], "REST."))
        return reader_skip(reader, "the line is not `ms REST.VERB.OBJECT id [size [first last]]`");
    if (!reader_time(reader, fields[TIME], 6, &row->submit))
        return false;
    if (!count_bytes(fields, count, &bytes))
        return reader_skip(reader, "the size or the range of bytes is not valid");
    if (span_is(fields[OPERATION], "REST.HEAD.OBJECT") ||
        span_is(fields[OPERATION], "REST.DELETE.OBJECT"))
        bytes = 0;
    row->job = reader_name_by_line(reader, "");
    row->object = fields[OBJECT];
    row->input_bytes = (uint64_t)bytes;
    row->duration = FIXED_TIME + bytes * NS_PER_BYTE;
    return true;
}

static void read_all(struct reader *reader)
{
    for (struct row row = {0}; reader_next_line(reader);)
        if (parse(reader, &row))
            reader_add(reader, &row);
}

const struct reader_format format_ibm_cos = {"ibm-cos", "rows of ms REST.VERB.OBJECT id", recognise,
                                             read_all, .rules.starts_at_zero = true};
