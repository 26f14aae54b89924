/* Turns the fields of one row of a sacct log into a task. */
#pragma once

#include "trace/formats/batch/sacct_layout.h"
#include "trace/formats/reader.h"

/* Adds the task, or counts the row as left out. */
void sacct_job_add(struct reader *reader, const struct sacct_layout *layout,
                   const struct span fields[SACCT_FIELD_COUNT]);
