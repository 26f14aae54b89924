/* Settings and runs of a study, as a user names them. */
#pragma once

#include "study/study.h"

/* Adds to `*set` those that `words` name, each as in "scheduler,steal". */
bool filter_settings(const struct study *study, struct span words, study_set *set,
                     struct error *error);

/* Keeps only the results that meet all `conditions`, which are words as in "nodes=8,16". Fails if
 * none is left. */
bool filter_runs(struct result_list *results, struct span conditions, struct error *error);
