/* Edge colouring of regular bipartite multigraphs, with as many colours as their degree. */
#pragma once

#include <stdint.h>

#include "base/random.h"

/* Each side has `nodes` nodes. Edge I joins left node I / `degree` to right node `right[I]`, and
 * every right node has `degree` edges too. Gives each edge a colour below `degree`, so that the
 * edges of a node all have different colours. */
void colouring_solve(const uint32_t *right, uint32_t nodes, uint32_t degree, uint16_t *colours,
                     struct random *random);
