/* A source of values: words of the command line, a range of numbers, or the lines of a file. */
#pragma once

#include "io/input.h"
#include "io/spool.h"

struct values;

/* `words` must outlive the source. */
struct values *values_of_words(char *const *words, size_t count);

/* `range` is FIRST-LAST[:STEP], or one number. Leading zeros in FIRST give the width. */
struct values *values_of_range(const char *range, struct error *error);

/* Takes the input over. With a `pool` the lines are kept there, for values_rewind(). */
struct values *values_of_lines(struct input *input, char delimiter, struct spool_pool *pool);

void values_destroy(struct values *values);

/* Returns what messages call the source. */
const char *values_name(const struct values *values);

/* Returns the descriptor to wait on after INPUT_WAIT. */
int values_fd(const struct values *values);

/* Replaces the contents of `value` with the next value. */
enum input_status values_next(struct values *values, struct buf *value, struct error *error);

/* Starts again from the first value. Call it only after INPUT_END. */
void values_rewind(struct values *values);

/* Returns how many values there are, or 0 if it is too early to say. */
uint64_t values_estimate(struct values *values);
