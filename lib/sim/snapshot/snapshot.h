/* A cluster at one instant, with its running and waiting tasks. See trace-formats(5). */
#pragma once

#include <jansson.h>

#include "sim/scenario.h"
#include "sim/task.h"

#define SNAPSHOT_FORMAT "trace-snapshot/1"

enum snapshot_status {
    SNAPSHOT_RUNS_ON,
    SNAPSHOT_PLACED,
    /* The rest are the reasons why a task waits. */
    SNAPSHOT_FITS_NO_NODE,
    SNAPSHOT_SEVERAL_CPUS,
    SNAPSHOT_NO_ROOM,
    SNAPSHOT_ASLEEP,
    SNAPSHOT_HELD,
    SNAPSHOT_KILLED,
};

struct snapshot_task {
    struct task task;
    char *name;      /* one line of UTF-8 */
    json_t *given;   /* its object in the input, without `node` and `ran_s` */
    json_t *command; /* the members that falcon-submit takes, or NULL if it has no command */
    bool was_running;
    uint32_t old_node;
    int64_t age; /* how long it has run, or else waited */
    enum snapshot_status status;
};

struct snapshot {
    const char *name;
    struct scenario scenario;    /* settled */
    struct result *result;       /* its settings, and after snapshot_place() its counters */
    struct cluster *own_cluster; /* if the snapshot describes it */
    bool *asleep;                /* by node */
    struct snapshot_task *tasks;
    size_t count;

    /* snapshot_place() sets these, and each task's status. */
    bool *asleep_after;
    double power_w, cooling_w, peak_inlet_c;
};

/* Checks a line of a task file as falcon-submit would, so that no job stops halfway through the
 * placed tasks. */
typedef bool snapshot_command_checker(json_t *line, struct error *error);

/* Reads a snapshot document, or JSON Lines of waiting tasks. If the file describes no cluster, that
 * of `asked` is used. Returns NULL on failure. */
struct snapshot *snapshot_read(const char *path, const struct scenario *asked,
                               snapshot_command_checker *check_command, struct error *error);
void snapshot_destroy(struct snapshot *snapshot);

struct cluster_name snapshot_node_name(const struct snapshot *snapshot, uint32_t node);

/* A killed task may also have been placed anew. */
static inline bool snapshot_is_killed(const struct snapshot_task *task)
{
    return task->was_running && task->status != SNAPSHOT_RUNS_ON;
}

static inline bool snapshot_is_left(const struct snapshot_task *task)
{
    return task->status > SNAPSHOT_PLACED;
}
