/* Prepares a cgroup that has been delegated to the executor to hold its tasks' cgroups.
 *
 * A cgroup that has processes cannot have children with memory limits. So its processes move into a
 * child, and each executor keeps its tasks' cgroups in another:
 *
 *     DELEGATED/falcon.main/       the executors, and the tasks that ask for no memory
 *     DELEGATED/falcon.PID/N/      a task that does */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct delegation_place {
    const char *mount;   /* normally /sys/fs/cgroup */
    const char *process; /* normally /proc/self */
    pid_t family;        /* this process and its descendants are the executor's own */
};

struct delegation {
    char *path; /* of falcon.PID; NULL if no cgroup is delegated */
    int fd;     /* it is locked while the executor or its watchdog lives */
};

/* Changes nothing if no cgroup is delegated, which is no error. */
bool delegation_open(struct delegation *delegation, const struct delegation_place *place,
                     struct error *error);
void delegation_close(struct delegation *delegation);

/* Kills the tasks below a delegation's `path`, and removes it. The last executor thereby leaves the
 * delegated cgroup as the first has found it. It may take a moment. */
void delegation_undo(const char *path);
