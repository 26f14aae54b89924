/* Turns the arguments of falcon_open() into a job's options: its switch and key, its worker, and
 * the directory and environment that its commands inherit. */
#pragma once

#include "falcon/client/dispatch.h"
#include "falcon/falcon.h"

/* Start from {0}. `options` points into the other members. */
struct setup {
    struct dispatch_options options; /* `busy_poll_ns` is negative unless it was given */
    char *state_dir;
    bool is_state_dir_temporary;
    char *programs;
    char *directory; /* NULL if the current directory is unknown */
    struct buf environment;
    struct buf worker_argv;
    struct buf worker_data;
};

/* `options` and `worker` may be NULL. Call setup_free() even after a failure. */
bool setup_read(struct setup *setup, const char *const *options, const struct falcon_worker *worker,
                struct error *error);
void setup_free(struct setup *setup);
