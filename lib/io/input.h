/* The bytes of a file or of stdin, gunzipped if they need it. Reading never blocks. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* What asking a stream for its next item gave. */
enum input_status {
    INPUT_ITEM,
    INPUT_WAIT, /* nothing yet: ask again when its descriptor is readable */
    INPUT_END,
    INPUT_ERROR,
};

struct input;

/* "-" is stdin. */
struct input *input_open(const char *path, struct error *error);
void input_close(struct input *input);

/* The two halves of input_open(). The first returns a descriptor or -1, and the second takes it. */
int input_open_fd(const char *path, struct error *error);
struct input *input_from_stream(int fd, const char *name);

/* Makes the input yield text as base/recoder.h has it. Call it once, before anything is read; a
 * peek may come first. */
void input_expect_text(struct input *input);
struct input *input_open_text(const char *path, struct error *error);

/* What messages call the input: its path, or "stdin". */
const char *input_name_of(const char *path);
const char *input_name(const struct input *input);
int input_fd(const struct input *input);

/* Appends some bytes to `out`. */
enum input_status input_read(struct input *input, struct buf *out, struct error *error);

/* The next `size` bytes, which stay to be read. Waits if it must. There are fewer only before the
 * end or an error, which input_read() will then meet again. There are never more, or what is judged
 * by them would depend on how a pipe's writer was scheduled. */
struct span input_peek(struct input *input, size_t size);

/* Whether the end of the file was reached. An error is then one of gzip data that is cut short. */
bool input_has_ended(const struct input *input);

/* Whether the bytes read so far were gzipped. */
bool input_is_gzipped(const struct input *input);

/* The share of the file that has been read, or 0 if its size is unknown. */
double input_share_read(const struct input *input);

/* Reads all of a text file of at most `limit` bytes, waiting if it must. */
bool input_read_text(const char *path, size_t limit, struct buf *out, struct error *error);
