/* Opens, recovers and closes the files that record a job's tasks: the results directory, the
 * journal and the job log. Each is optional. */
#pragma once

#include "falcon/submit/output/joblog.h"
#include "falcon/submit/output/journal.h"
#include "falcon/submit/output/provenance.h"

/* A path is NULL for none. */
struct records_options {
    const char *results_directory;
    struct provenance provenance; /* for the results */
    bool is_first_version;        /* 0.1.0 started the job, and kept no record of running tasks */
    const char *journal_path;
    const char *log_start_path; /* with a journal: keeps where this job's lines in the log start */
    const char *log_path;
    enum joblog_mode log_mode;
};

/* Set the members up to `context`, and start the rest from {0}. */
struct records {
    const struct records_options *options;
    void (*on_recovered)(void *context, const struct task_record *task); /* from the journal */
    void *context;

    struct journal journal;
    struct joblog log;
    off_t journal_start; /* their sizes before this run added any task */
    off_t log_start;
};

/* Checks that the log and the results can be written, without changing what they hold. */
bool records_check(const struct records_options *options, struct error *error);

/* Returns whether opening would empty a log, while the results directory holds a first task. */
bool records_would_replace_both(const struct records_options *options);

/* Fills the two histories with the tasks that are done already. For a detached job's own tasks the
 * journal is authoritative, and any line that the log lacks is added to it. */
bool records_open(struct records *records, struct history *journaled, struct history *logged,
                  struct error *error);

/* Removes this run's tasks from the log and the journal, so that resuming runs them again. Nothing
 * may be added afterwards. */
bool records_retract(const struct records *records, struct error *error);

/* Call it even if opening failed. Returns false if a sync fails. */
bool records_close(struct records *records, struct error *error);
