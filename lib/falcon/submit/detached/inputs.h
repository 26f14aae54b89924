/* Keeps copies of a detached job's input files, which the job reads again if it is continued. */
#pragma once

#include "falcon/submit/detached/store.h"
#include "falcon/submit/input/task_source.h"

/* Copies stdin to its end. */
bool inputs_store_stdin(const struct stored_job *job, const struct task_source_options *tasks,
                        struct error *error);

/* Returns whether the job has started: it has copied all its input files, or has a journal. */
bool inputs_are_taken(const struct stored_job *job, const struct task_source_options *tasks);

/* Copies the input files, unless the job has started before. */
bool inputs_take(const struct stored_job *job, const struct task_source_options *tasks,
                 struct error *error);

/* Opens a copy; the context is the job. A job that version 0.1.0 started has copied only stdin, and
 * gets its other files as they are now. */
task_source_opener inputs_open;
