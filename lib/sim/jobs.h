/* The jobs that have tasks ready or running, and how fairly they are served. */
#pragma once

#include "base/idmap.h"
#include "sim/fairness.h"
#include "sim/scheduler.h"

struct jobs {
    struct sim *sim;
    bool keeps_lists;
    bool are_tasks;  /* each job is one task of one cpu, so that counting those is enough */
    size_t own_size; /* of a job's `own` */
    struct idmap by_id;
    struct job_list spares;
    struct fairness fairness;
    int64_t changed;
};

void jobs_start(struct jobs *jobs, struct sim *sim, bool keeps_lists, size_t own_size);
void jobs_free(struct jobs *jobs);

/* Call these when a task is ready, starts, is killed, and has finished. */
void jobs_add(struct jobs *jobs, struct task *task);
void jobs_note_start(struct jobs *jobs, struct task *task);
void jobs_note_kill(struct jobs *jobs, struct task *task);
void jobs_remove(struct jobs *jobs, struct task *task);

/* Accounts for fairness up to now. Call it before the number of slots changes. */
void jobs_catch_up(struct jobs *jobs);
