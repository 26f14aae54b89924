/* Writes a study as one page of HTML: the answer, and the charts and tables that it can fill. */
#pragma once

#include "study/advice.h"

/* `warnings` is a list of words, each a sentence to show under the answer. */
void overview_write(struct buf *out, const struct advice *advice, struct span warnings);
