/* Cohorts: the runs of a study that agree in some settings, and what they measured. */
#pragma once

#include "sim/study/study.h"

/* In the order in which they first appear. None is empty. */
struct cohorts {
    struct study_group *groups;
    size_t count;
};

struct cohorts cohort_split(const struct study_group *runs, study_set settings);
void cohort_free(struct cohorts *cohorts);

/* The runs that agree with `model`. The caller frees `runs`. */
struct study_group cohort_like(const struct study_group *runs, const struct study_run *model,
                               study_set settings);

size_t cohort_overloaded(const struct study_group *runs);

/* The quartiles lie between the two nearest values. All are NAN if there is none. */
struct cohort_spread {
    double p25;
    double p50;
    double p75;
};

/* Of the values that are numbers. It reorders them. */
struct cohort_spread cohort_spread_of(double *values, size_t count);

/* Of what `path` leads to in each result. */
struct cohort_spread cohort_measure(const struct study_group *runs, const char *path);

/* What `path` leads to in the first result that has it, or NULL. */
json_t *cohort_find(const struct study_group *runs, const char *path, enum unit *unit);

/* Whether the value at `path` is above `least` in any of them. */
bool cohort_any_above(const struct study_group *runs, const char *path, double least);
