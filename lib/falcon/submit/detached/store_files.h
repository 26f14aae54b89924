/* Reads and writes the files in a detached job's directory that say how it was submitted, and what
 * became of it. falcon-state(5) gives their formats. */
#pragma once

#include "falcon/submit/detached/store.h"
#include "falcon/submit/output/collector.h"

enum store_state {
    STORE_WAITING, /* for other jobs */
    STORE_RUNNING,
    STORE_INTERRUPTED,
    /* A job in one of the states below has ended. */
    STORE_SUCCEEDED,
    STORE_FAILED,
    STORE_ABORTED, /* by bad input or its surroundings */
    STORE_CANCELLED,
};

extern const char *const store_state_names[];

/* All that is needed to start the job again. The buffers are lists of words. */
struct store_submission {
    struct buf arguments;
    struct buf environment;
    struct buf directory;
    mode_t umask;
    bool has_first_syntax; /* as in struct template_options */
    struct collector_options output;
};

bool store_save_submission(const struct stored_job *job, const struct store_submission *submission,
                           struct error *error);
bool store_load_submission(const struct stored_job *job, struct store_submission *submission,
                           struct error *error);
void store_free_submission(struct store_submission *submission);

/* What --status shows. */
struct store_report {
    enum store_state state;
    enum status status; /* once it has ended */
    uint64_t finished;
    uint64_t failed;
    int64_t submitted_s; /* since 1970 */
    int64_t ended_s;
    char *host;
    char *command;
};

static inline bool store_has_ended(const struct store_report *report)
{
    return report->state >= STORE_SUCCEEDED;
}

/* The second does not count the tasks of a job that has not ended. */
bool store_read_report(const struct stored_job *job, struct store_report *report,
                       struct error *error);
bool store_read_state(const struct stored_job *job, struct store_report *report,
                      struct error *error);
void store_free_report(struct store_report *report);

/* Shows `visit` each entry of the job's journal, if it has one. */
typedef void store_entry_visitor(void *context, const struct journal_entry *entry);
bool store_scan_journal(const struct stored_job *job, store_entry_visitor *visit, void *context,
                        struct error *error);

/* The entries of a journal, and the open file for journal_read(). Start from {.fd = -1}. */
struct store_index {
    int fd; /* -1 if the job has no journal */
    struct journal_entry *entries;
    size_t count;
};

/* The entries are in order of finishing, unless `by_seq`. */
bool store_index_journal(const struct stored_job *job, bool by_seq, struct store_index *index,
                         struct error *error);
void store_free_index(struct store_index *index);

/* These need the job's lock. They record its end, drop the torn records of its journal, and drop
 * the records of its failed tasks. */
bool store_end(const struct stored_job *job, enum store_state state, enum status status,
               struct error *error);
bool store_repair_journal(const struct stored_job *job, struct error *error);
bool store_forget_failures(const struct stored_job *job, struct error *error);

/* Makes an empty file, which store_has() then finds. "has-switch" records that the job has used a
 * switch that is not private. "cancel" tells its runner, which may be on another host, to stop. */
bool store_mark(const struct stored_job *job, const char *name, struct error *error);
