/* Recognises the JSON results of falcon-submit before their first line is read. A line holds a
 * task's whole output, and so needs a higher limit than that of other formats. */
#pragma once

#include "io/input.h"

enum { FALCON_RESULT_SIZE_MAX = 1 << 30 };

/* Looks at the start of `input`, and leaves it to be read. */
bool falcon_results_are_in(struct input *input);
