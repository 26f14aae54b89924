/* All that a job keeps on disk as its tasks run: results, a journal and a log, each if asked for.
 */
#pragma once

#include "falcon/submit/output/joblog.h"

/* A path is NULL for none. */
struct records_options {
    const char *results_directory;
    const char *journal_path;
    const char *log_start_path; /* with a journal: keeps where this job's lines in the log start */
    const char *log_path;
    enum joblog_mode log_mode;
};

/* Start from the options. */
struct records {
    const struct records_options *options;
    struct journal *journal;
    struct joblog *log;
};

/* Whether the log and the results could be written, as far as can be told without disturbing them.
 */
bool records_check(const struct records_options *options, struct error *error);

/* Fills the two histories with the tasks that are done already. Of a job's own tasks the journal is
 * the judge, and the log gets any line that it lacks. */
bool records_open(struct records *records, struct history *journaled, struct history *logged,
                  struct error *error);

/* Call even if opening failed. False if not all could be brought to the disk. */
bool records_close(struct records *records, struct error *error);

bool records_start(const struct records *records, const struct task *task, struct error *error);
bool records_add_output(const struct records *records, const struct task *task, int fd,
                        struct span data, struct error *error);

/* Writes the task's result. Its record in the journal and its line in the log come from
 * commit_add(). */
bool records_finish(const struct records *records, const struct task *task, struct error *error);
