/* Reads the bytes of a file or of stdin. Gzipped data is decompressed, and text is converted to
 * UTF-8 from the encoding that its byte order mark states. */
#pragma once

#include <iconv.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* The outcome of asking an input for its next item. */
enum input_status {
    INPUT_ITEM,
    INPUT_WAIT, /* nothing has come yet: ask again when the descriptor is readable */
    INPUT_END,
    INPUT_ERROR,
};

struct input {
    char *name; /* for messages */
    int fd;
    bool is_text; /* the caller may set this before any read, also after a peek */
    bool ended;   /* the file is read to its end, so an error means that gzip data is cut short */

    off_t start, size;           /* of a regular file */
    struct z_stream_s *inflater; /* NULL unless gzipped; gzread() would ignore what follows */
    struct buf packed;           /* its input */
    bool is_drained;             /* it has given all that it can without more input */
    struct buf raw;              /* read, and not yet given */
    bool has_begun;
    const char *encoding; /* NULL until it is known */
    iconv_t converter;    /* NULL for UTF-8 */
};

/* These open `path`, where "-" is stdin, as bytes or as text. They return NULL on failure. */
struct input *input_open(const char *path, struct error *error);
struct input *input_open_text(const char *path, struct error *error);
void input_close(struct input *input);

/* Returns a descriptor for `path`, where "-" is stdin, or -1 on failure. */
int input_open_fd(const char *path, struct error *error);

/* Takes over `fd`. */
struct input *input_from_fd(int fd, const char *name);

/* Returns what messages call an input: its path, or "stdin". */
const char *input_name_of(const char *path);

/* Appends the next bytes to `out`. It never waits for the writer of a pipe. */
enum input_status input_read(struct input *input, struct buf *out, struct error *error);

/* Returns the first `size` bytes, unconverted, and leaves them to be read. It returns fewer only at
 * the end or at an error, which input_read() then reports. */
struct span input_peek(struct input *input, size_t size);

/* Like input_peek(), but appends those bytes to `out` as UTF-8 text. */
void input_peek_text(struct input *input, size_t size, struct buf *out);

/* Returns the share of the file that has been read, or 0 if its size is unknown. */
double input_share_read(const struct input *input);
