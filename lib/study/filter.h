/* Settings and runs of a study, as a user names them. */
#pragma once

#include "study/study.h"

/* Adds to `*set` those that `words` name, each as in "scheduler,steal". */
bool filter_settings(const struct study *study, struct span words, study_set *set,
                     struct error *error);

/* A study of the runs that meet all `conditions`, which are words as in "nodes=8,16". */
struct study *filter_runs(const struct study *study, struct span conditions, struct error *error);
