#include "ocs/read/coverage.h"

#include <sys/param.h>

enum { SPAN_MAX = 1 << 30 };

static bool overlaps(struct coverage_range gap, struct coverage_range range)
{
    return gap.size && (range.start - gap.start < gap.size || gap.start - range.start < range.size);
}

bool coverage_has(const struct coverage *coverage, struct coverage_range range)
{
    for (int i = 0; i < COVERAGE_GAPS; i++)
        if (overlaps(coverage->gaps[i], range))
            return false;
    uint32_t behind = coverage->end - range.start;
    return behind <= coverage->size && range.size <= behind;
}

/* Returns the bytes from `start` up to `end`, or none if `end` comes first. */
static struct coverage_range between(uint32_t start, uint32_t end)
{
    return (struct coverage_range){start, end - start <= INT32_MAX ? end - start : 0};
}

static void add_gap(struct coverage *coverage, struct coverage_range gap)
{
    struct coverage_range *smallest = coverage->gaps;
    for (int i = 1; i < COVERAGE_GAPS; i++)
        smallest = coverage->gaps[i].size < smallest->size ? &coverage->gaps[i] : smallest;
    if (gap.size > smallest->size)
        *smallest = gap;
}

bool coverage_add(struct coverage *coverage, struct coverage_range range)
{
    uint32_t end = range.start + range.size;
    if (!coverage->size)
        coverage->end = range.start;
    for (int i = 0; i < COVERAGE_GAPS; i++) {
        struct coverage_range gap = coverage->gaps[i];
        if (overlaps(gap, range)) {
            coverage->gaps[i] = between(gap.start, range.start);
            add_gap(coverage, between(end, gap.start + gap.size));
        }
    }
    add_gap(coverage, between(coverage->end, range.start));
    add_gap(coverage, between(end, coverage->end - coverage->size));
    uint32_t ahead = between(coverage->end, end).size;
    coverage->end += ahead;
    coverage->size = MIN(MAX(coverage->size + ahead, coverage->end - range.start), SPAN_MAX);
    return ahead > 0;
}
