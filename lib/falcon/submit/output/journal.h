/* The finished tasks of a detached job, each with its command, result and output, in one file that
 * is only ever added to. falcon-state(5) gives the format. */
#pragma once

#include <sys/types.h>

#include "falcon/submit/output/task_output.h"

struct journal;

typedef bool journal_visitor(void *context, const struct task *task, struct error *error);

/* Opens it for adding, or makes it. Drops all from the first record that is not whole, which a
 * crash may have left. `visit`, unless NULL, sees the tasks before that, without their output. They
 * are on the disk by then. */
struct journal *journal_open(const char *path, journal_visitor *visit, void *context,
                             struct error *error);

/* Makes a journal with no first line in an empty file, and takes the descriptor over. */
struct journal *journal_from(int fd, const char *name);

/* Returns the offset of the next record. */
off_t journal_size(const struct journal *journal);

/* The record is with the kernel on return. On failure the file is as it was. */
bool journal_add(struct journal *journal, const struct task *task, struct error *error);

/* Brings the records to the disk. Another thread may add records meanwhile. */
bool journal_sync(const struct journal *journal, struct error *error);

/* These free the journal, which may be NULL. The first syncs it, and returns false if that fails.
 */
bool journal_close(struct journal *journal, struct error *error);
void journal_destroy(struct journal *journal);

/* Replaces a journal that is not open by one without its failed tasks, atomically. */
bool journal_drop_failures(const char *path, struct error *error);

/* Whether the file starts as a journal of a version that this reads, or is too short to tell.
 * Gives where its first record is. */
bool journal_check_start(int fd, off_t *offset, struct error *error);

/* What a record's head tells. */
struct journal_entry {
    off_t offset;
    uint64_t seq;
    bool failed;
};

/* Reads only the head at `*offset`, and moves that past the record. False if the file, of `size`
 * bytes, has no further one. */
bool journal_next_entry(int fd, off_t size, off_t *offset, struct journal_entry *entry);

/* Reads a record that was skimmed. Its output is kept only if there is a `pool`. Without a task,
 * the error is STATUS_BAD_INPUT if the record is damaged. */
struct task *journal_read(int fd, off_t offset, struct spool_pool *pool, struct error *error);
