/* Checks the options that go with --pipe. */
#pragma once

#include "settings.h"

/* Moves the options that describe blocks into `settings->tasks.blocks`. Exits on bad usage. */
void pipe_settings_take(struct settings *settings);
