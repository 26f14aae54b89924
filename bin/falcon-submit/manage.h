/* --list, --status, --wait, --follow, --cancel and --prune, which act on detached jobs. */
#pragma once

#include "settings.h"

/* Reports any error, and returns the exit status. */
enum status manage_jobs(const struct settings *settings);
