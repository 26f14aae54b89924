/* Prints a detached job's output as it comes: finished tasks from its journal, running ones from
 * the runner's copies, and the runner's own messages. It polls, as the job may be on another host.
 */
#pragma once

#include "falcon/submit/detached/replay.h"
#include "falcon/submit/detached/store_files.h"

/* Returns once the job has no runner and all has been printed. It replaces the contents of
 * `report`, whose state is then that of a job that has ended or was interrupted. */
bool follow_job(struct replay *replay, struct store_report *report, struct error *error);
