/* Writes a schedule as ocs-schedule/1. See ocs-formats(5). */
#pragma once

#include "base/output.h"
#include "ocs/schedule.h"

/* `labels` are those of the ports, or NULL. */
void writer_put_schedule(struct output *output, const struct schedule *schedule, const char *algo,
                         char *const *labels);
