/* Starts a private switch and executor for a local job, by running falcon-swctl and falcon-exec.
 * They stop when this program does, however it ends. */
#pragma once

#include "base/buf.h"
#include "falcon/proto/amounts.h"
#include "net/address.h"
#include "net/loop.h"

struct local;

struct local_places {
    const char *programs;  /* their directory, or NULL for that of this program */
    const char *state_dir; /* which has the key, or NULL for the default */
};

struct local_executor {
    uint16_t slots;              /* or 0 for one for each of its cpus */
    struct span plugins;         /* words: paths */
    const struct amounts *named; /* the named resources that it has */
};

/* Returns once the switch listens at `address`, or NULL on failure. What `places` and `executor`
 * point to must outlive the result. */
struct local *local_start(struct loop *loop, struct local_places places,
                          struct local_executor executor, struct address *address,
                          struct error *error);

/* Tells the executor to end. Call it before closing the job's connections, or the executor may
 * report one that is reset in its handshake. */
void local_dismiss(struct local *local);

/* Returns once both have gone, and the executor's tasks with them. */
void local_stop(struct local *local);

/* Returns false once either has died. Plug-ins may crash an executor, so one that has them is
 * restarted, provided that it had started a task: `last_start` is when a task last started. */
bool local_check(struct local *local, int64_t last_start, struct error *error);
