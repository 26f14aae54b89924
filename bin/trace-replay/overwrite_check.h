/* Refuses an output that would replace an input. An output of NULL or "-" replaces none, and an
 * input of "-" is whatever file stdin reads. */
#pragma once

#include "io/output.h"
#include "sim/scenario.h"

/* Fails if `output` is one of the files that the scenario reads. */
bool overwrite_check_scenario(const struct scenario *scenario, const char *output,
                              struct error *error);

/* Opens `output`, unless it is `input` or a file of the scenario. Each of those may be NULL. */
struct output *overwrite_check_open(const char *output, const char *input,
                                    const struct scenario *scenario, struct error *error);

/* Exits if an output would replace one of `inputs`, or another output. */
void overwrite_check_all(const char *const *outputs, size_t count, char **inputs);
