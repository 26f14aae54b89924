/* Writes to stdout and stderr from a thread of its own, in the order given, so that a slow reader
 * never keeps the submitter from answering its executors. */
#pragma once

#include "falcon/submit/output/render.h"
#include "falcon/submit/output/sink.h"
#include "net/loop.h"

struct printer;

/* The printer wakes `loop` when it has caught up or has failed. Returns NULL on failure. */
struct printer *printer_create(struct loop *loop, enum sink_mode mode, struct error *error);

/* Waits for all to be written. */
void printer_destroy(struct printer *printer);

/* Queues output as render_spool() formats it, and takes over `bytes`, which may be NULL. */
void printer_add(struct printer *printer, int fd, enum render_form form, struct span label,
                 struct spool *bytes);

/* Queues a copy of `text`, to be written as it is. */
void printer_add_text(struct printer *printer, int fd, struct span text);

/* Returns a position that stands for all that has been added so far. Positions count from 1. */
uint64_t printer_mark(struct printer *printer);

/* Returns the last position up to which all has arrived, in the sense of sink_delivered(). */
uint64_t printer_delivered(struct printer *printer, bool trusts_reader);

/* Returns whether stdout or stderr is a regular file. */
bool printer_has_file(const struct printer *printer);

/* These call sink_sync() and sink_check() for stdout and stderr. Any thread may call them. */
bool printer_sync(const struct printer *printer, bool is_first, struct error *error);
bool printer_check(const struct printer *printer, struct error *error);

/* Adds "program: text" for stderr. */
error_warner printer_warn;

/* Keeps a line at the foot of the terminal on stderr. An empty one removes it. */
void printer_set_status(struct printer *printer, const char *status);

/* Hands what has been added to the thread. */
void printer_flush(struct printer *printer);

/* Returns whether more than `bytes` wait to be written. */
bool printer_is_behind(struct printer *printer, uint64_t bytes);

/* Returns whether writing has failed, after which nothing more is written. A closed pipe sets
 * `*signal_number` to SIGPIPE. */
bool printer_has_failed(struct printer *printer, int *signal_number, struct error *error);
