/* A fast lower bound by gradient descent, for where thousands of arcs are overloaded at once and
 * the simplex method would take minutes. Flows move, in fractions, until the sum of the squared
 * overloads is least. Every flow is then on the route whose overloads have the least sum, so the
 * overloads are good weights for a dual bound. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/proof.h"

/* Raises `proof` and the split's phases as far as the descent can, and leaves the split's flows as
 * they are. Returns whether the bound rose. */
bool descent_raise_bound(struct split *split, struct proof *proof);
