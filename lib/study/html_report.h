/* Writes the HTML report of `trace-replay sweep` and `report`. It has the recommendation of
 * advice.h, followed by charts and tables of the results. A chart for which the results have no
 * data is left out. */
#pragma once

#include "study/advice.h"

/* `warnings` is a list of words, each a sentence to show under the answer. */
void html_report_write(struct buf *out, const struct advice *advice, struct span warnings);
