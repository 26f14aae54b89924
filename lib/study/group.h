/* Groups the runs of a study that agree in some settings, and summarises what they measured. */
#pragma once

#include "study/study.h"

/* The groups are in order of first appearance, and none is empty. */
struct groups {
    struct study_group *groups;
    size_t count;
};

struct groups group_split(const struct study_group *runs, study_set settings);
void group_free(struct groups *groups);

/* Returns the runs that agree with `model` in `settings`. The caller frees the result's `runs`. */
struct study_group group_like(const struct study_group *runs, const struct study_run *model,
                              study_set settings);

size_t group_overloaded(const struct study_group *runs);

/* Quartiles are interpolated between the two nearest values. All are NAN if there is none. */
struct group_quartiles {
    double p25;
    double p50;
    double p75;
};

/* Ignores NANs, and reorders the values. */
struct group_quartiles group_quartiles_of(double *values, size_t count);

/* These take a RESULT_FIGURE(). The second tells whether it is above `least` in any run. */
struct group_quartiles group_measure(const struct study_group *runs, size_t figure);
bool group_any_above(const struct study_group *runs, size_t figure, double least);
