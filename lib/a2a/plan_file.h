/* Reads and writes plans in the format a2a-plan/1: JSON Lines, with a head and then a line for each
 * phase. See a2a-formats(5). */
#pragma once

#include "a2a/plan.h"
#include "io/output.h"

void plan_file_write(const struct plan *plan, const struct fabric *fabric, struct output *output);

/* Gives a plan whose indexes are all in range, and its fabric. What is not JSON of the right shape
 * is bad input; what is, and cannot be a plan, is STATUS_NO. */
struct plan *plan_file_read(const char *path, struct fabric **fabric, struct error *error);
