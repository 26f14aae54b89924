/* Reads the bytes that --pipe cuts, in large pieces. A regular file is not copied first, as it may
 * be huge. It is read as far as it reached when it was opened, and any change to that part is an
 * error. */
#pragma once

#include <sys/stat.h>

#include "io/input.h"

struct block_input {
    struct input *input;
    bool decodes; /* gzip and UTF-16, if the first bytes turn out to be either */

    /* For a regular file. */
    bool is_regular;
    struct stat status; /* as last seen */
    struct buf ending;  /* its last bytes when it was opened */
};

/* Takes the input over. */
struct block_input block_input_open(struct input *input, bool decodes);
void block_input_close(struct block_input *source);

/* Appends the next bytes, which are at most `limit` unless they were decoded. It never waits for
 * the writer of a pipe. */
enum input_status block_input_read(struct block_input *source, size_t limit, struct buf *out,
                                   struct error *error);

/* Returns the share of a regular file that has been read, less `unused` bytes, or else 0. */
double block_input_share(const struct block_input *source, size_t unused);

/* Appends a warning if the first bytes of an input that is not decoded are gzip's or UTF-16's. */
void block_input_warn_of_encoding(const struct block_input *source, struct span start,
                                  struct buf *warning);
