/* The cgroup that limits the memory of one command or worker, and measures what it uses. */
#pragma once

#include "falcon/proto/message.h"

/* Start from {0}. */
struct task_cgroup {
    char *path; /* NULL if there is none */
    uint64_t limit_bytes;
    uint64_t peak_bytes;
};

/* Makes a cgroup whose processes cannot swap, and are all killed if they exceed the limit. */
bool task_cgroup_create(struct task_cgroup *cgroup, const char *path, uint64_t limit_bytes,
                        struct error *error);

/* Returns a descriptor to which a process writes "0" to enter the cgroup, or -1. */
int task_cgroup_open_entrance(const struct task_cgroup *cgroup);

/* Notes how much memory its processes have now. The kernel's own memory.peak would count the page
 * cache, with which a task that only reads a large file reaches any limit. */
void task_cgroup_sample(struct task_cgroup *cgroup);

/* Corrects the result of its first process: the usage, and the cause if it ran out of memory. */
void task_cgroup_judge(const struct task_cgroup *cgroup, struct message *result);
