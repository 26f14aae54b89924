/* No output may replace an input. An output of NULL or "-" replaces none, and an input of "-" is
 * whatever stdin reads. */
#pragma once

#include "sim/scenario.h"

/* `input` may be NULL. */
bool guard_input(const char *input, const char *output, struct error *error);

/* The same for each file that a scenario reads. */
bool overwrite_check_scenario(const struct scenario *scenario, const char *output,
                              struct error *error);

/* Exits if an output would replace one of `inputs`, or another output. */
void overwrite_check_all(const char *const *outputs, size_t count, char **inputs);
