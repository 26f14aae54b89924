/* Checks a new job's command line for what GNU parallel or bash would take in another way. A job
 * that is continued is not checked again. See falcon-migration(7). */
#pragma once

#include "settings.h"

/* Exits on what cannot have been meant. At a terminal, it points out what may not have been. */
void pitfalls_check(const struct settings *settings);

/* Fails if COMMAND needs bash, and this host's /bin/sh is another shell. */
bool pitfalls_check_own_shell(const struct settings *settings, struct error *error);
