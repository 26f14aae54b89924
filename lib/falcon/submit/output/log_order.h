/* Decides when a finished task may be written to the job log or the journal: only after its output
 * has been written and, if that went to a file, synced. One sync serves all the tasks that wait for
 * it (group commit). The module does no I/O and reads no clock.
 *
 * The caller numbers its output with positions that only grow, such as counts of bytes. It adds an
 * entry for each task, reports how far the output has been written, runs the syncs that
 * log_order_start_sync() asks for, and logs the entries that log_order_take() returns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

/* The caller embeds an entry in its own record, and sets all members but the link. */
struct log_order_entry {
    uint64_t position; /* where the task's output ends, or 0 if none of it remains to be written */
    bool needs_sync;   /* the output is in a file, where a power cut could lose it */
    size_t size;       /* the memory that the record holds, in bytes */
    STAILQ_ENTRY(log_order_entry) link;
};

STAILQ_HEAD(log_order_queue, log_order_entry);

struct log_order {
    /* An entry passes through these queues in turn, and skips those that do not apply to it. */
    struct log_order_queue unwritten, unsynced, syncing, ready;
    uint64_t written;
    size_t size; /* of all entries */
    int64_t synced_at;
    unsigned syncs;
    bool is_syncing;
    bool is_log_dirty; /* an entry has been taken since the last sync started */
    bool is_closing;
};

void log_order_init(struct log_order *order, int64_t now);

/* Adds an entry. Entries are logged in the order in which they are added. */
void log_order_add(struct log_order *order, struct log_order_entry *entry);

/* Reports that all output up to `position` has been written. */
void log_order_set_written(struct log_order *order, uint64_t position);

/* Returns when the next sync is due, or NEVER if none is needed or one is under way. Syncs are a
 * second apart, and closer at the start of a job, at its end, or when many entries wait. */
int64_t log_order_deadline(const struct log_order *order);

/* Returns true if a sync is due. The caller then syncs the output and the log, and calls
 * log_order_end_sync() if that has succeeded. The sync covers only what was written before it. */
bool log_order_start_sync(struct log_order *order, int64_t now);
void log_order_end_sync(struct log_order *order);

/* Returns the next entry that may be logged, or NULL. The caller logs it before the next sync. */
struct log_order_entry *log_order_take(struct log_order *order);

/* Makes every further sync due at once, because the job is ending. */
void log_order_close(struct log_order *order);

/* Returns whether an entry waits for its output to be written. */
bool log_order_awaits_output(const struct log_order *order);

/* Returns whether the entries hold so much memory that no more tasks should start. */
bool log_order_is_full(const struct log_order *order);

/* Removes and returns any entry, to be freed without being logged. Returns NULL if none is left. */
struct log_order_entry *log_order_discard(struct log_order *order);
