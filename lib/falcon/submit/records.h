/* All that a job keeps on disk as its tasks run: results, a journal and a log, each if asked for.
 */
#pragma once

#include "falcon/submit/joblog.h"

/* A path is NULL for none. */
struct records_options {
    const char *results_directory;
    const char *journal_path;
    const char *log_path;
    enum joblog_mode log_mode;
};

/* Start from the options. */
struct records {
    const struct records_options *options;
    struct journal *journal;
    struct joblog *log;
};

/* Fills the two histories with the tasks that are done already. */
bool records_open(struct records *records, struct history *journaled, struct history *logged,
                  struct error *error);

/* Call even if opening failed. False if not all could be brought to the disk. */
bool records_close(struct records *records, struct error *error);

bool records_start(const struct records *records, const struct task *task, struct error *error);
bool records_add_output(const struct records *records, const struct task *task, int fd,
                        struct span data, struct error *error);
bool records_finish(const struct records *records, const struct task *task, struct error *error);
