/* Refuses a job before it starts, if it demands a feature that its switch lacks. */
#pragma once

#include "run.h"

/* Looks at the options, and at each line of a regular task file if the input has been taken. What
 * cannot be known now, such as of a switch that is slow to answer, is found as the job runs. */
bool demands_check(const struct run *run, struct error *error);
