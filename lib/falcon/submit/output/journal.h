/* The journal, an append-only file with the command, result and output of each finished task of a
 * detached job. falcon-state(5) gives the format. */
#pragma once

#include <sys/types.h>

#include "falcon/submit/output/task_output.h"

/* For an empty file that needs no first line, set `path` and `fd` in place of journal_open(). */
struct journal {
    const char *path; /* borrowed; NULL unless the journal is open */
    int fd;
    off_t size; /* of its whole records */
    struct buf unwritten;
    unsigned long check; /* the CRC-32 of the record that is being written */
};

typedef bool journal_visitor(void *context, const struct task_record *task, struct error *error);

/* Opens the journal for appending, or makes it. A crash may have left a torn record, which is
 * dropped with all that follows. `visit`, unless it is NULL, gets each remaining task without its
 * output, once the task is synced to the disk. */
bool journal_open(struct journal *journal, const char *path, journal_visitor *visit, void *context,
                  struct error *error);

/* Appends the task's record, without buffering it. On failure the file is as it was. */
bool journal_add(struct journal *journal, const struct task_record *task, struct error *error);

/* Syncs the journal to the disk. Another thread may add records meanwhile. */
bool journal_sync(const struct journal *journal, struct error *error);

/* These close the journal, if it is open. The first syncs it, and so can fail. */
bool journal_close(struct journal *journal, struct error *error);
void journal_free(struct journal *journal);

/* Replaces a journal that is not open by one without its failed tasks, atomically. */
bool journal_drop_failures(const char *path, struct error *error);

/* Returns whether the file starts as a journal that can be read, or is too short to tell. Sets
 * `*offset` to its first record. */
bool journal_check_start(int fd, off_t *offset, struct error *error);

/* The summary that a record's head gives. */
struct journal_entry {
    off_t offset;
    uint64_t seq;
    bool failed;
    bool was_skipped; /* because of a predecessor; it has failed too */
};

/* Reads only the head of the record at `*offset`, and moves that past the record. Returns false if
 * the file, of `size` bytes, has no further record. */
bool journal_next_entry(int fd, off_t size, off_t *offset, struct journal_entry *entry);

/* Reads the record at an entry's offset, and keeps its output only if there is a `pool`. Returns
 * NULL on failure, with STATUS_BAD_INPUT if the record is damaged. */
struct task_record *journal_read(int fd, off_t offset, struct spool_pool *pool,
                                 struct error *error);
