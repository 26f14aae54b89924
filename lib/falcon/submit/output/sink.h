/* Writes to stdout or stderr, and tracks how many of the bytes have reached their destination. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

enum sink_mode {
    SINK_UNLOGGED,
    SINK_LOGGED,  /* a later run may add to this output, so no line is left half written */
    SINK_RESUMED, /* the same, and an earlier run may have been killed within a line */
};

/* One thread writes to a sink, and any thread may ask about it or sync it. */
struct sink {
    int fd;
    enum sink_mode mode;
    bool is_file;
    bool is_pipe;
    off_t torn_size; /* the file's size, if it ends within a line that needs ending; or 0 */
    _Atomic uint64_t written;
};

void sink_init(struct sink *sink, int fd, enum sink_mode mode);

/* Writes all of `bytes`, and waits if it must. A failure leaves errno set. */
bool sink_write(struct sink *sink, struct span bytes, struct error *error);

/* Returns how many bytes have arrived. Those in a pipe have arrived once its reader has taken
 * them, or with `trusts_reader`, as long as it has a reader. */
uint64_t sink_delivered(const struct sink *sink, bool trusts_reader);

/* Reports a write error that the file system has put off until close(), as NFS does. */
bool sink_check(const struct sink *sink, struct error *error);

/* Syncs a regular file to the disk, and with `is_first` also its directory entry. */
bool sink_sync(const struct sink *sink, bool is_first, struct error *error);
