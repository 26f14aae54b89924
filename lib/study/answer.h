/* Puts the recommendation of advice.h into words. */
#pragma once

#include "study/advice.h"

/* Returns the answer for one case, as a line of several sentences. The caller frees it. */
char *answer_write(const struct advice *advice, const struct advice_case *one);

/* Returns the names of the resources, as in "GPUs and cpus". The caller frees them. */
char *answer_name_resources(struct demand_binding binding);
