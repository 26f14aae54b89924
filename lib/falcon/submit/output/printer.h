/* Writes to stdout and stderr from a thread of its own, in the order given, so that a slow reader
 * never keeps the submitter from answering its executors. */
#pragma once

#include "falcon/submit/output/render.h"
#include "net/loop.h"

struct printer;

/* Wakes `loop` when it has caught up or has failed. */
struct printer *printer_create(struct loop *loop, struct error *error);

/* Waits for all to be written. */
void printer_destroy(struct printer *printer);

/* Takes over `bytes`, which may be NULL. See render_spool(). */
void printer_add(struct printer *printer, int fd, enum render_form form, struct span label,
                 struct spool *bytes);

/* Adds "program: text" for stderr. */
error_warner printer_warn;

/* Keeps a line at the foot of the terminal on stderr. An empty one removes it. */
void printer_set_status(struct printer *printer, const char *status);

/* Hands what has been added to the thread. */
void printer_flush(struct printer *printer);

/* Whether more than `bytes` wait to be written. */
bool printer_is_behind(struct printer *printer, uint64_t bytes);

/* Whether writing has failed, after which nothing more is written. A closed pipe sets
 * `*signal_number` to SIGPIPE. */
bool printer_has_failed(struct printer *printer, int *signal_number, struct error *error);
