/* Parses and checks the command line of falcon-submit. */
#pragma once

#include "falcon/submit/detached/store_files.h"
#include "falcon/submit/job.h"
#include "jobs_option.h"

enum action {
    ACTION_RUN,
    ACTION_DETACH,
    ACTION_CONTINUE,
    ACTION_LIST,
    ACTION_STATUS,
    ACTION_WAIT,
    ACTION_FOLLOW,
    ACTION_CANCEL,
    ACTION_PRUNE
};

struct settings {
    enum action action;
    const char *job_id; /* that the action is for, or NULL */
    int64_t prune_age_ns;
    struct buf arguments; /* words: the command line */
    struct buf after;     /* words: the ids of jobs */
    struct task_source_options tasks;
    struct job_options job;
    struct jobs_option jobs;
    struct buf env_changes; /* words */
    struct buf worker;      /* words: its command */
    bool has_worker;
    const char *named_switch;
    const char *unique_name;
    bool reads_stdin;
    bool local;
    bool dry_run;
    bool json;
    bool summary;
    bool per_task;
};

/* Exits on bad usage. The settings last until the next call. */
struct settings *settings_parse(int argc, char **argv);

/* The same for a stored job's command line. The settings point into `submission`. */
struct settings *settings_parse_stored(const struct store_submission *submission);

/* Does that only for the job's tasks, without regard to this host's files and variables. */
struct task_source_options settings_parse_tasks(const struct store_submission *submission);
