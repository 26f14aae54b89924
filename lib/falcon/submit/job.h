/* The main loop of falcon-submit: it reads tasks, dispatches them, and prints and logs their
 * results. */
#pragma once

#include "falcon/client/dispatch.h"
#include "falcon/submit/cores.h"
#include "falcon/submit/halt.h"
#include "falcon/submit/input/task_source.h"
#include "falcon/submit/output/collector.h"
#include "falcon/submit/output/records.h"
#include "falcon/submit/publisher.h"
#include "falcon/submit/sizing.h"

struct job_options {
    struct dispatch_options dispatch;
    struct collector_options output;
    struct halt halt;
    struct cores_options cores; /* sharing needs a `cancel_path` */
    struct records_options records;
    struct publisher *publisher; /* of a detached job's status, or NULL */
    struct sizing *sizing;       /* it is given each finished task; or NULL */
    const char *cancel_path;     /* the job ends once this file exists; or NULL */
    bool outlasts_tasks; /* wait for cancelled tasks to end, as the job holds a lock for them */
    int cpu;             /* for the thread that talks to the switch, or CPU_ANY */
    bool show_progress;  /* on stderr, which is a terminal */
};

struct job_outcome {
    int signal_number; /* the signal that ended the job, and should end the program; or 0 */
    bool cancelled;
    uint64_t tasks;
    uint64_t failed;
    uint64_t not_run; /* those of the failed that were skipped because of a predecessor */
    uint64_t skipped; /* the tasks that the log had already */
    uint64_t skipped_failures;
    int64_t elapsed_ns;
    int64_t wait_p50_ns;
    int64_t wait_p99_ns;
};

/* Runs the job, and catches signals from here on. After bad input, the tasks before it still
 * finish. */
bool job_run(const struct job_options *options, struct task_source *tasks,
             struct job_outcome *outcome, struct error *error);
