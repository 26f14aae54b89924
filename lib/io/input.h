/* Reads the bytes of a file or of stdin. Gzipped data is decompressed, and text is converted to
 * UTF-8 from the encoding that its byte order mark states. */
#pragma once

#include <stdint.h>

#include "base/buf.h"
#include "base/error.h"

/* The outcome of asking an input for its next item. */
enum input_status {
    INPUT_ITEM,
    INPUT_WAIT, /* nothing has come yet: ask again when the descriptor is readable */
    INPUT_END,
    INPUT_ERROR,
};

struct input;

/* Opens `path`, where "-" is stdin. Returns NULL on failure. */
struct input *input_open(const char *path, struct error *error);
void input_close(struct input *input);

/* Returns a descriptor for `path`, where "-" is stdin, or -1 on failure. */
int input_open_fd(const char *path, struct error *error);

/* Takes over `fd`. */
struct input *input_from_fd(int fd, const char *name);

/* Declares that the input is text. Call it before any read; a peek may come first. */
void input_expect_text(struct input *input);
struct input *input_open_text(const char *path, struct error *error);
bool input_is_text(const struct input *input);

/* These return what messages call the input: its path, or "stdin". */
const char *input_name_of(const char *path);
const char *input_name(const struct input *input);

int input_fd(const struct input *input);

/* Appends the next bytes to `out`. It never waits for the writer of a pipe. */
enum input_status input_read(struct input *input, struct buf *out, struct error *error);

/* Returns the first `size` bytes, unconverted, and leaves them to be read. It returns fewer only at
 * the end or at an error, which input_read() then reports. */
struct span input_peek(struct input *input, size_t size);

/* Like input_peek(), but appends those bytes to `out` as UTF-8 text. */
void input_peek_text(struct input *input, size_t size, struct buf *out);

/* Whether the end of the file was reached. An error then means that gzip data is cut short. */
bool input_has_ended(const struct input *input);
bool input_is_gzipped(const struct input *input);

/* Returns the share of the file that has been read, or 0 if its size is unknown. */
double input_share_read(const struct input *input);
