/* Prints what a detached job would have printed in the foreground. */
#pragma once

#include "falcon/submit/detached/store.h"

/* Its tasks' output, and then its runner's own. Fails if the journal has fewer than `tasks`. */
bool replay_job(const struct stored_job *job, uint64_t tasks, struct error *error);
