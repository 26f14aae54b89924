/* A private switch and executor for one job: falcon-swctl and falcon-exec, run from the directory
 * of this program. They stop when this program does, however it ends. */
#pragma once

#include "base/buf.h"
#include "falcon/client/state_dir.h"
#include "net/loop.h"

struct local;

/* Returns once the switch answers. With 0 `slots`, the executor has its default number.
 * `plugins` is a list of words, and must last. */
struct local *local_start(struct loop *loop, uint16_t slots, struct span plugins,
                          struct error *error);

/* Returns once both have gone, and the executor's tasks with them. */
void local_stop(struct local *local);

struct state_dir_switch local_switch(const struct local *local);

/* False once either has died. But an executor with plug-ins, which may crash it, is started again
 * if it has lived until `last_start`, when a task last started. */
bool local_check(struct local *local, int64_t last_start, struct error *error);
