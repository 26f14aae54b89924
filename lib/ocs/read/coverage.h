/* Which bytes of some content have been seen. Positions wrap around, as TCP's sequence numbers do.
 * Only the largest gaps are remembered, and the others pass for seen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { COVERAGE_GAPS = 4 };

struct coverage_range {
    uint32_t start, size;
};

/* All zeros is an empty one. */
struct coverage {
    uint32_t end, size; /* from the first byte that was seen to the last */
    struct coverage_range gaps[COVERAGE_GAPS];
};

bool coverage_has(const struct coverage *coverage, struct coverage_range range);

/* Returns whether the range ends after all that came before it. */
bool coverage_add(struct coverage *coverage, struct coverage_range range);
