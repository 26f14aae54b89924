/* Prints what a detached job would have printed in the foreground. */
#pragma once

#include "falcon/submit/detached/store.h"

/* Prints the output of the job's tasks, and then that of its runner. Fails if the journal has fewer
 * than `tasks`. A closed pipe fails too, and sets `*signal_number` to SIGPIPE. */
bool replay_job(const struct stored_job *job, uint64_t tasks, int *signal_number,
                struct error *error);
