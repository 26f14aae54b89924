/* Reads and writes plans in the formats a2a-plan/1 and /2: JSON Lines, with a head and then a line
 * for each phase. See a2a-formats(5). */
#pragma once

#include "a2a/plan.h"
#include "io/output.h"

void plan_file_write(const struct plan *plan, const struct fabric *fabric, struct output *output);

/* Returns a plan whose indexes are all in range, and sets its fabric. On failure it returns NULL,
 * with STATUS_BAD_INPUT if the JSON has the wrong shape, and STATUS_NO if its values cannot be a
 * plan. */
struct plan *plan_file_read(const char *path, struct fabric **fabric, struct error *error);
