/* The lines of an input, as they arrive, in bounded memory. */
#pragma once

#include "io/input.h"

/* Twice what Linux lets a whole command line be, by default. */
enum { LINES_LENGTH_MAX = 4 << 20 };

struct lines;

/* "-" is stdin. Lines end with `delimiter`, which the last one may lack. */
struct lines *lines_open(const char *path, char delimiter, struct error *error);

/* The same for lines of text, in the sense of input_expect_text(). */
struct lines *lines_open_text(const char *path, struct error *error);

/* The same for an input that is open, which it takes over. */
struct lines *lines_from(struct input *input, char delimiter);
void lines_close(struct lines *lines);

const struct input *lines_input(const struct lines *lines);

/* Gives the next line, without its delimiter. It is valid until the next call of any kind. */
enum input_status lines_next(struct lines *lines, struct span *line, struct error *error);

/* The same, but it waits and never yields INPUT_WAIT. */
enum input_status lines_await(struct lines *lines, struct span *line, struct error *error);

/* Allows lines of up to `length` bytes, and not LINES_LENGTH_MAX. */
void lines_set_limit(struct lines *lines, size_t length);

/* The number of the line last given, from 1. */
uint64_t lines_number(const struct lines *lines);

/* Puts the name of the input and the number of the last line before `error`. Returns false. */
bool lines_error_at(const struct lines *lines, struct error *error);

/* How many lines there will be in all, or 0 if it is too early to say. Reads ahead to find out. */
uint64_t lines_estimate(struct lines *lines);
