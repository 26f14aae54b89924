/* A source of values: words of the command line, a range of numbers, or the lines of a file. */
#pragma once

#include "io/lines.h"
#include "io/spool.h"

struct values {
    enum { VALUES_WORDS, VALUES_RANGE, VALUES_LINES, VALUES_KEPT_LINES } kind;
    char *name;     /* what messages call the source */
    uint64_t count; /* unknown for VALUES_LINES */
    uint64_t index;

    char *const *words;

    uint64_t first;
    uint64_t step;
    int width;

    struct lines *lines;
    bool allows_nul;
    bool cuts_long_lines;
    bool is_within_cut_line;
    struct spool *kept; /* each line after its length */
    uint64_t kept_offset;
};

/* `words` must outlive the source. */
struct values values_of_words(char *const *words, size_t count);

/* `range` is FIRST-LAST[:STEP], or one number. Leading zeros in FIRST give the width. Call
 * values_free() even if this fails. */
bool values_of_range(struct values *values, const char *range, struct error *error);

/* Takes the input over. With a `pool` the lines are kept there, for values_rewind(). */
struct values values_of_lines(struct input *input, char delimiter, struct spool_pool *pool);

/* Allows lines of up to `limit` bytes. A longer one is then no error, and gives only its first
 * `limit` + 1 bytes. */
void values_cut_lines_at(struct values *values, size_t limit);

void values_free(struct values *values);

/* Replaces the contents of `value` with the next value. */
enum input_status values_next(struct values *values, struct buf *value, struct error *error);

/* Starts again from the first value. Call it only after INPUT_END. */
void values_rewind(struct values *values);

/* Returns how many values there are, or 0 if it is too early to say. */
uint64_t values_estimate(struct values *values);
