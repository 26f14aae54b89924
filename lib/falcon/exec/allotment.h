/* What a sized command or worker has for as long as its process lives: its binding, the locks on
 * that, and its cgroup. Nothing is prepared before the first of them needs it. */
#pragma once

#include "falcon/exec/delegation.h"
#include "falcon/exec/host_locks.h"
#include "falcon/exec/task_cgroup.h"

/* Set the first group of members, and start the rest from {0}. */
struct allotments {
    const struct inventory *inventory;
    bool is_private;
    error_warner *warn;

    struct binding_table *table;
    struct host_locks *locks;
    bool has_told_of_locks;

    bool has_sought_delegation;
    bool has_warned_of_memory;
    struct delegation delegation;
    uint64_t cgroups_made;
    struct buf emptying; /* words: the cgroups whose killed processes had yet to exit */
};

struct allotment {
    struct allotments *all;
    struct binding binding;
    struct task_cgroup cgroup;
};

/* Call it once the watchdog has stopped, which removes the cgroups. */
void allotments_free(struct allotments *all);

bool allotments_have_gpus_taken(const struct allotments *all);

/* A task is handed back because of BINDING_LOCKED. Tells the other executors, and warns once. */
void allotments_tell_of_locks(struct allotments *all);

/* Sets `*taken` with BINDING_TAKEN. */
enum binding_outcome allotment_take(struct allotments *all, const struct amounts *needs,
                                    struct allotment **taken);

/* Kills what is left in the cgroup, and sets `*allotment`, which may be NULL, to NULL. */
void allotment_release(struct allotment **allotment);
