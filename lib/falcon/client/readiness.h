/* One descriptor that is readable whenever a loop's owner has work to do: when the loop has an
 * event, and when a deadline has come. It lets another event loop drive this one. */
#pragma once

#include "net/loop.h"

struct readiness;

/* The descriptor starts as readable. Returns NULL on failure. */
struct readiness *readiness_create(struct loop *loop, struct error *error);
void readiness_destroy(struct readiness *readiness);

int readiness_fd(const struct readiness *readiness);

/* Makes the descriptor readable by `deadline`, or by the loop's own if that is sooner. It may also
 * become readable at a deadline that was set before. */
void readiness_set(struct readiness *readiness, int64_t deadline);
