/* Jobs in the background. Each function reports its errors, and returns the exit status. */
#pragma once

#include "settings.h"

/* --detach and --continue. The caller's process exits once the job is under way, and this returns
 * in the job's own. */
enum status batch_detach(struct settings *settings);

/* --list, --status, --wait, --cancel and --prune. */
enum status batch_manage(const struct settings *settings);
