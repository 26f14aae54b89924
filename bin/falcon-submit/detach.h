/* --detach and --continue, which run a job in the background. */
#pragma once

#include "settings.h"

/* The calling process exits once the job has started, and this returns in the job's own process.
 * Reports any error, and returns the exit status. */
enum status detach_job(struct settings *settings);
