/* What a result's figures of energy, power and heat rest on. Every simulation computes them, but
 * from default watts and temperatures unless the cluster's description gives its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct cluster;

/* The figures fall into groups, each of which rests on the same keys of a description. */
enum basis_group {
    BASIS_POWER = 1, /* computing energy, and peak power */
    BASIS_COOLING = 2,
    BASIS_INLET = 4,
    BASIS_ALL = 7,
};

/* Both members are sets of groups. */
struct basis {
    unsigned asked_for; /* by the choice of scheduler, or by keys in the description */
    unsigned assumed;   /* at least one default went into these */
};

/* `topics` are the groups that the scheduler is about. `has_slept` is whether any node did. */
struct basis basis_of(const struct cluster *cluster, unsigned topics, bool has_slept);

/* Takes a RESULT_FIGURE(), and returns its group, or 0 if it has none. */
unsigned basis_group_of(size_t figure);

/* Returns whether tables and pages show a figure. JSON has all of them. */
static inline bool basis_shows(struct basis basis, size_t figure)
{
    return !(basis_group_of(figure) & ~basis.asked_for);
}

static inline bool basis_assumes(struct basis basis, size_t figure)
{
    return basis_group_of(figure) & basis.assumed;
}
