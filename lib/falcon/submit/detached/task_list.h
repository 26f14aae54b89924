/* Goes through all of a detached job's tasks in order of seq, whether they have finished, run, or
 * have not even been read by the runner. It holds 24 bytes for each finished task. */
#pragma once

#include "falcon/submit/detached/job_status.h"
#include "falcon/submit/input/task_source.h"

enum task_list_state {
    TASK_LIST_WAITING,
    TASK_LIST_RUNNING,
    TASK_LIST_SUCCEEDED,
    TASK_LIST_FAILED,
    TASK_LIST_SKIPPED, /* for a predecessor, or for the job log */
};

extern const char *const task_list_state_names[];

/* It is valid during the visit. */
struct task_list_item {
    enum task_list_state state;
    const struct task_record *task;
    bool has_result;
    const struct status_file_run *run; /* NULL unless it runs */
    const char *reason;                /* why it waits, has failed or was skipped; or empty */
};

/* Returns false to stop the listing. */
typedef bool task_list_visitor(void *context, const struct task_list_item *item);

/* `options` are those of the job's command line, with the directory where it was submitted. If the
 * input cannot be read, the finished tasks are still listed before this fails. */
bool task_list_each(const struct stored_job *job, const struct job_status *status,
                    const struct task_source_options *options, task_list_visitor *visit,
                    void *context, struct error *error);
