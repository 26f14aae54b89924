/* An index of the tasks that a job log or a journal lists, from which a resumed job learns which
 * tasks to skip. Its only I/O is to resolve the links in a task's directory. */
#pragma once

#include "falcon/core/task.h"

#define HISTORY_HEADING "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand"

/* This follows a logged command in which {%} stands for the slot, and is not plain text. */
#define HISTORY_SLOT_COMMENT " # with a slot"

struct history_entry {
    uint64_t seq;
    uint64_t offset;       /* where the entry is in its file */
    int64_t started_ms;    /* since 1970; 0 for a journal */
    uint64_t command : 62; /* a hash of the command */
    uint64_t succeeded : 1;
    uint64_t was_skipped : 1; /* because of a predecessor */
};

/* Start from {.name = what messages call it}. */
struct history {
    const char *name;
    bool reruns_failures;
    bool has_crlf; /* a heading ends with CRLF, so any line may */
    struct history_entry *entries;
    size_t count;
    size_t next; /* the first entry that history_advise() has not reached */
    uint64_t last_seq;
    const struct history_entry *matched; /* the entry behind the last advice to skip */
};

void history_add_task(struct history *history, const struct task_record *task);

/* Takes a whole line without its newline. A heading may come anywhere, as logs are appended to. */
bool history_add_line(struct history *history, struct span line, uint64_t offset,
                      struct error *error);

/* Sorts the entries by seq, which all the functions below require. */
void history_sort(struct history *history);

/* Returns whether the task's last entry is at `offset` or later, and has the task's outcome. */
bool history_lists(const struct history *history, const struct task_record *task, uint64_t offset);

/* Forgets the entries from `offset` on. */
void history_forget_from(struct history *history, uint64_t offset);

/* The failures include the skips. */
uint64_t history_count_failures(const struct history *history);
uint64_t history_count_skips(const struct history *history);

/* Where a log and a journal disagree, the greater value wins. */
enum history_advice {
    HISTORY_RUN,
    HISTORY_SKIP,
    HISTORY_SKIP_FAILED,
    HISTORY_CHANGED, /* the entry has another command; `error` says so */
};

/* Returns whether to run a task, going by its last entry. Call it for every task, in order.
 * Commands that differ only in their quoting are the same, as GNU parallel quotes in its own
 * way. */
enum history_advice history_advise(struct history *history, const struct task_record *task,
                                   struct error *error);

/* Returns whether history_advise() has reached every entry, after which it need not be called. */
static inline bool history_is_exhausted(const struct history *history)
{
    return history->next == history->count;
}

/* Call it at the end of the input. Fails if that has become shorter. */
bool history_check_end(const struct history *history, struct error *error);

/* Appends the task's command as a job log has it. */
void history_write_command(const struct task_record *task, struct buf *out);
