/* The input of the Hawk and Eagle simulators: a line for each job, with its tasks' durations. */
#include <math.h>

#include "base/decimal.h"
#include "base/scan.h"
#include "trace/formats/reader.h"

enum { SUBMIT, COUNT, MEAN, HEAD_SIZE };
enum { SWF_FIELDS = 18 };

/* Takes the first three words off `rest`. Returns whether as many durations follow as they say. */
static bool take_head(struct span *rest, struct span head[HEAD_SIZE])
{
    int64_t count = 0;
    for (size_t i = 0; i < HEAD_SIZE; i++)
        if (!scan_word(rest, &head[i]))
            return false;
    return decimal_parse_whole(head[COUNT], &count) && count > 0 &&
           (uint64_t)count == reader_words(*rest, NULL, 0);
}

/* Whether the stated mean is that of the durations, but for rounding. */
static bool has_mean(struct span durations, struct span stated)
{
    double sum = 0, count = 0, number = 0;
    for (struct span word; scan_word(&durations, &word) && decimal_parse_real(word, &number);
         count++)
        sum += number;
    return decimal_parse_real(stated, &number) && fabs(sum - number * count) <= count + sum / 100;
}

/* No number is negative, whereas most lines of SWF have a -1. A line that could be either must also
 * have the right mean. A row below half a header belongs to some other table, even if its numbers
 * happen to fit. */
static bool recognise(struct reader *reader)
{
    struct span head[HEAD_SIZE], line = reader->source.text;
    double number = 0;
    if (reader->near_miss || reader->table.row.separator != CSV_BLANKS)
        return false;
    for (struct span rest = line, word; scan_word(&rest, &word);)
        if (!decimal_parse_real(word, &number) || number < 0)
            return false;
    bool may_be_swf = reader_words(line, NULL, 0) == SWF_FIELDS;
    return take_head(&line, head) && (!may_be_swf || has_mean(line, head[MEAN]));
}

static bool check_durations(struct reader *reader, struct span rest)
{
    int64_t duration = 0;
    for (struct span word; scan_word(&rest, &word);)
        if (!reader_time(reader, word, 9, &duration) ||
            (duration < 0 && !reader_skip(reader, "the duration is negative")))
            return false;
    return true;
}

static void read_all(struct reader *reader)
{
    while (reader_next_line(reader)) {
        struct span head[HEAD_SIZE];
        struct span rest = reader->source.text;
        struct row row = {.job = reader_name_by_line(reader, "")};
        if (!take_head(&rest, head))
            reader_skip(reader, "the line does not have as many durations as it says");
        else if (reader_time(reader, head[SUBMIT], 9, &row.submit) && check_durations(reader, rest))
            for (struct span word;
                 scan_word(&rest, &word) && decimal_parse(word, 9, &row.duration);)
                reader_add(reader, &row);
    }
}

const struct reader_format format_hawk = {"hawk", "rows of submit count mean duration...",
                                          recognise, read_all, .rules.starts_at_zero = true};
