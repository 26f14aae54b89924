/* A source of values: words of the command line, ranges of numbers, or the lines of a file. */
#pragma once

#include "io/lines.h"
#include "io/spool.h"

struct values_range {
    uint64_t first, step, count;
    int width;
};

struct values {
    enum { VALUES_WORDS, VALUES_RANGE, VALUES_LINES, VALUES_KEPT_LINES } kind;
    char *name;     /* what messages call the source */
    uint64_t count; /* unknown for VALUES_LINES */
    uint64_t index;

    char *const *words;

    struct values_range *ranges;
    size_t range;         /* the current one */
    uint64_t range_start; /* the index of its first number */

    struct lines *lines;
    char ending; /* of the last line, as in struct lines */
    bool allows_nul;
    bool cuts_long_lines;
    bool is_within_cut_line;
    struct spool *kept;
    uint64_t kept_offset;
};

/* `words` must outlive the source. */
struct values values_of_words(char *const *words, size_t count);

/* `list` has numbers and FIRST-LAST[:STEP], with commas between them. Leading zeros in FIRST give
 * the width. Call values_free() even if this fails. */
bool values_of_range(struct values *values, const char *list, struct error *error);

/* Takes the input over. With a `pool` the lines are kept there, for values_rewind(). */
struct values values_of_lines(struct input *input, char delimiter, struct spool_pool *pool);

/* Allows lines of up to `limit` bytes. A longer one is then no error, and gives only its first
 * `limit` + 1 bytes. */
void values_cut_lines_at(struct values *values, size_t limit);

/* Gives up values_rewind(), for a source that will be read only once after all. */
void values_keep_no_lines(struct values *values);

void values_free(struct values *values);

/* Replaces the contents of `value` with the next value. */
enum input_status values_next(struct values *values, struct buf *value, struct error *error);

/* Starts again from the first value. Lines that have not been read by then are left out. */
void values_rewind(struct values *values);

/* Returns how many values there are, or 0 if it is too early to say. */
uint64_t values_estimate(struct values *values);
