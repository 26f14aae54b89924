/* Decides the limits of a job's batches, and keeps them for a later run of the same job. */
#pragma once

#include "run.h"

/* Sets the limits in the settings: those of an earlier run if there was one, or else today's. */
bool batches_decide(const struct run *run, struct error *error);

/* Writes the limits beside the job log, if the batches depend on the slots. */
bool batches_keep_with_log(const struct settings *settings, struct error *error);
