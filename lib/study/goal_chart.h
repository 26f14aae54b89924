/* Draws the figure that the goal limits against the size or load, with the goal, the answer and a
 * batch log's own machine marked. The advice must have an axis. */
#pragma once

#include "study/advice.h"

/* Appends a chart that reaches from the log's own machine to a little past the answer. */
void goal_chart_draw(struct buf *out, const struct advice *advice, const struct advice_case *one);

/* Appends a chart of just the sizes next to the answer, if there are enough of them. */
void goal_chart_draw_neighbours(struct buf *out, const struct advice *advice,
                                const struct advice_case *one);
