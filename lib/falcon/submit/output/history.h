/* What a job log or a journal says of each task. Does no I/O. */
#pragma once

#include "falcon/core/task.h"

#define HISTORY_HEADING "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand"

struct history_entry {
    uint64_t seq;
    uint64_t offset;       /* where in its file it is */
    uint64_t command : 63; /* its digest */
    uint64_t succeeded : 1;
};

/* Start from {.name = what messages call it}. */
struct history {
    const char *name;
    bool reruns_failures;
    bool has_crlf; /* a heading ends with CRLF, so any line may */
    struct history_entry *entries;
    size_t count;
    size_t next; /* the first entry that has not been asked of */
    uint64_t last_seq;
};

void history_add_task(struct history *history, const struct task *task);

/* Takes a whole line without its newline. A heading may come anywhere, as logs are appended to. */
bool history_add_line(struct history *history, struct span line, uint64_t offset,
                      struct error *error);

/* Puts the entries in order of seq, as all below need them. */
void history_sort(struct history *history);

/* Whether its last entry for the task is at `offset` or later, and has the task's outcome. */
bool history_lists(const struct history *history, const struct task *task, uint64_t offset);

/* Forgets the entries from `offset` on. */
void history_forget_from(struct history *history, uint64_t offset);

uint64_t history_count_failures(const struct history *history);

/* The later, the more it weighs. */
enum history_advice {
    HISTORY_RUN,
    HISTORY_SKIP,
    HISTORY_SKIP_FAILED,
    HISTORY_CHANGED, /* it has another command for this number; `error` says so */
};

/* Ask of every task, in order. Its last entry counts. Commands that differ only in how they are
 * quoted are the same, as GNU parallel quotes in its own way. */
enum history_advice history_advise(struct history *history, const struct task *task,
                                   struct error *error);

/* Whether it lists no task beyond those that were asked of. If it does and `error` is not NULL,
 * that says the input has become shorter. */
bool history_is_exhausted(const struct history *history, struct error *error);
