/* Writes a program's data to stdout, or to a file that is replaced atomically. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct output;

/* `path` is NULL or "-" for stdout. A file keeps its mode and owner, a symbolic link is followed,
 * and a device or pipe is written in place. If the program ends first,
 * even by a signal, the old file stays and nothing is left beside it. */
struct output *output_open(const char *path, struct error *error);

/* Gives the file mode 0600, whatever the old one had. */
void output_make_private(struct output *output);

/* Returns the buffer to append to. Each call first writes the buffer out if it is large, so call it
 * again for each record. A failure is kept for output_finish(). */
struct buf *output_buffer(struct output *output);

/* Puts the data in place if `complete`, and drops it if not. Frees `output`, which may be NULL if
 * not `complete`. Returns whether the data is in place. */
bool output_finish(struct output *output, bool complete, struct error *error);

/* Has `clean_up` called whenever unfinished files are removed: at a closed pipe, a fatal signal or
 * an exit. It must be safe in a signal handler. NULL cancels the call. */
void output_at_death(void (*clean_up)(void));
