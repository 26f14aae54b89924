/* Splits an input into lines as they arrive, in bounded memory. A line of text ends with LF, CRLF
 * or CR. A byte order mark is removed from the start of any line, since joining two files can put
 * one there. */
#pragma once

#include "io/input.h"

/* Twice the default limit of Linux on a whole command line. */
enum { LINES_LENGTH_MAX = 4 << 20 };

struct lines {
    struct input *input;
    uint64_t number; /* of the last line, from 1 */
    char ending;     /* of the last line: the delimiter, '\r' for a CR alone, or 0 for none */

    char delimiter;
    size_t limit;
    struct buf data;
    size_t start;           /* where the next line starts in `data` */
    size_t searched;        /* this much of that line is known to hold no line end */
    size_t clear;           /* no CR that ends a line lies between `start` and here */
    enum input_status last; /* what the input said last; an end or an error is final */
    struct error failure;
};

/* Opens the text file `path`, where "-" is stdin. Returns NULL on failure. */
struct lines *lines_open_text(const char *path, struct error *error);

/* Takes over an open input, of text or of bytes. Its lines end with
 * `delimiter`, which the last one may lack. */
struct lines *lines_from(struct input *input, char delimiter);
void lines_close(struct lines *lines);

/* Gives the next line, without its end. The line is valid until the next call of any kind. */
enum input_status lines_next(struct lines *lines, struct span *line, struct error *error);

/* Like lines_next(), but waits for the writer of a pipe, and so never returns INPUT_WAIT. */
enum input_status lines_await(struct lines *lines, struct span *line, struct error *error);

/* Allows lines of up to `length` bytes, in place of LINES_LENGTH_MAX. Under `ulimit -v` a line gets
 * at most a quarter of the memory, to leave room for what is made of it. Returns the new limit. */
size_t lines_set_limit(struct lines *lines, size_t length);

/* Puts the name of the input and the number of the last line before `error`. Returns false. */
bool lines_error_at(const struct lines *lines, struct error *error);

/* Reads ahead, and returns how many lines there will be in all, or 0 if that is not yet known. */
uint64_t lines_estimate(struct lines *lines);

/* Appends a whole text file of at most `limit` bytes to `out`, with LF for each line end. */
bool lines_read_text(const char *path, size_t limit, struct buf *out, struct error *error);
