/* Distributions of durations, as in "exp:250us". See trace-replay(1). */
#pragma once

#include "base/error.h"
#include "base/random.h"

struct spread;

struct spread *spread_parse(const char *text, struct error *error);
void spread_destroy(struct spread *spread);

/* The file that `text` names, or NULL. */
const char *spread_path(const char *text);

/* In nanoseconds. */
int64_t spread_draw(const struct spread *spread, struct random *random);

/* Only a duration that is listed can be 0. One from a curve is at least a nanosecond. */
bool spread_can_be_zero(const struct spread *spread);
