/* Fabrics for tests: random ones, and small ones from a line of text. */
#pragma once

#include "a2a/planner_context.h"
#include "fabric/fabric.h"

/* Unequal leaves, bundles, hosts on a spine, cables between leaves, leaves without hosts, a switch
 * cabled to itself, and failures. Its hosts may be cut off. Levels are left to be found. */
struct fabric *fabrics_two_levels(uint64_t *seed);

/* Any graph at all, connected as it was built. */
struct fabric *fabrics_any(uint64_t *seed);

/* Takes `count` live cables down, at random from `first` up to `end`. */
void fabrics_fail(struct fabric *fabric, uint32_t first, uint32_t end, uint32_t count,
                  uint64_t *seed);

/* Switches are letters. "a2 b3 s-ab" has two hosts on a, three on b, and s cabled to both. */
struct fabric *fabrics_from_text(const char *text);

error_warner fabrics_ignore_warning;

/* Any warning fails the test. */
struct planner_context fabrics_context(uint64_t seed);
