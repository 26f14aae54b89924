/* Parses a probability distribution of durations, such as "exp:250us", and draws from it. The
 * syntax is in trace-replay(1). */
#pragma once

#include "base/error.h"
#include "base/random.h"

struct distribution;

struct distribution *distribution_parse(const char *text, struct error *error);
void distribution_destroy(struct distribution *distribution);

/* Returns the path in a `text` such as "file:PATH", or NULL. */
const char *distribution_path(const char *text);

/* Returns a random duration, in nanoseconds. */
int64_t distribution_draw(const struct distribution *distribution, struct random *random);

/* Returns whether 0 can be drawn. A continuous distribution gives at least a nanosecond. */
bool distribution_can_be_zero(const struct distribution *distribution);
