/* Distributions of durations, as in "exp:250us". See trace-replay(1). */
#pragma once

#include "base/error.h"
#include "base/random.h"

struct distribution;

struct distribution *distribution_parse(const char *text, struct error *error);
void distribution_destroy(struct distribution *distribution);

/* The file that `text` names, or NULL. */
const char *distribution_path(const char *text);

/* In nanoseconds. */
int64_t distribution_draw(const struct distribution *distribution, struct random *random);

/* Only a duration that is listed can be 0. One from a curve is at least a nanosecond. */
bool distribution_can_be_zero(const struct distribution *distribution);
