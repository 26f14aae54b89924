/* Puts the recommendation of advice.h into words. */
#pragma once

#include "study/advice.h"

/* Returns the answer for one case, as a line of several sentences. The caller frees it. */
char *answer_write(const struct advice *advice, const struct advice_case *one);

/* Returns a resource's name, as in "GPUs". */
const char *answer_name_resource(enum result_resource resource);
