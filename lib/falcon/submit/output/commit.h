/* Writes finished tasks to the journal and the log, in the order that log_order.h decides. Syncs
 * run in a thread, so that a slow disk never keeps the submitter from answering its executors. */
#pragma once

#include "falcon/submit/output/printer.h"
#include "falcon/submit/output/records.h"

struct commit;

/* Both arguments must outlive the result. */
struct commit *commit_create(struct records *records, struct printer *printer);

/* Forgets the tasks that have not been logged, so a resumed job runs them again. */
void commit_destroy(struct commit *commit);

/* Takes over a finished task. `has_printed` says that the printer was given something for it. If it
 * has no output to lose, and no other task waits, it is logged before this returns. */
void commit_add(struct commit *commit, struct task_record *task, bool has_printed);

/* Logs the tasks whose output is safe, and starts a sync if one is due. It lowers `*deadline` to
 * when it should be called again. */
void commit_advance(struct commit *commit, int64_t *deadline);

/* Returns false once a write or a sync has failed. Nothing is logged after that. */
bool commit_check(const struct commit *commit, struct error *error);

/* Returns whether so many tasks wait that no more should start. */
bool commit_is_full(const struct commit *commit);

/* Returns whether a task waits for its output to be written, or to be read from a pipe. */
bool commit_awaits_output(const struct commit *commit);

/* Syncs and logs every task whose output has arrived, in the sense of sink_delivered(). */
bool commit_finish(struct commit *commit, bool trusts_reader, struct error *error);
