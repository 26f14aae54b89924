/* Prepares a job and runs it in this process, whether in the foreground or detached. */
#pragma once

#include "falcon/submit/detached/store_files.h"
#include "settings.h"

struct run {
    struct settings *settings;
    const struct stored_job *job; /* NULL in the foreground */
    char *state_dir;
    char *directory;
    struct task_source *tasks;
    struct job_outcome outcome;
};

/* Does what can fail before any task runs: finds the switch and the key, takes the --unique name,
 * and checks that the jobs of --after exist. It opens the input unless one of them must be waited
 * for. */
bool run_prepare(struct run *run, struct error *error);
void run_free(struct run *run);

/* Counts a detached job's tasks, and writes its status file. */
void run_publish(struct run *run);

/* Waits for the jobs of --after, opens the input, and runs the tasks. Reports any error, and
 * returns the exit status. After a signal, the process dies by that signal. */
enum status run_tasks(struct run *run);
