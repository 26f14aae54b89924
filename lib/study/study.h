/* A study: a list of results, and the settings that they were run with. A setting is an option as a
 * result records it. Runs that agree in some settings can be grouped and summarised. */
#pragma once

#include "sim/option.h"
#include "study/result_list.h"
#include "study/result_path.h"

/* A set of settings, with a bit for each. All the options together are some 50. */
typedef uint64_t study_set;
enum { STUDY_SETTINGS_MAX = 64 };

enum study_role {
    STUDY_TRACE,  /* which workload it is */
    STUDY_CHOICE, /* a candidate, such as the scheduler */
    STUDY_LOAD,   /* the load on the cluster, or an assumption about it */
    STUDY_SEED,
    STUDY_ROLES,
};

struct study_setting {
    char *key;  /* as in a result */
    char *name; /* as an option */
    enum unit unit;
    bool is_option_of_trace;
    const struct sim_option *option; /* or NULL, if it is not of a scenario */
};

struct study_value {
    char *text;    /* "" if it was not given */
    double number; /* or NAN */
    json_t *json;  /* borrowed, or NULL */
    bool is_default;
};

struct study_run {
    const struct result_json *result;
    struct study_value *values; /* by setting */
};

struct study_group {
    const struct study_run **runs;
    size_t count;
};

struct study {
    json_t *defaults;
    struct study_setting settings[STUDY_SETTINGS_MAX];
    size_t setting_count;
    study_set varying;
    study_set roles[STUDY_ROLES];
    struct study_run *runs;
    struct study_group all;
};

/* There must be at least one result, and the list must outlive the study. */
struct study *study_create(const struct result_list *results, struct error *error);
void study_destroy(struct study *study);

/* Returns the set of just the setting with that name or key, or 0. */
study_set study_find(const struct study *study, struct span name);

/* Returns the settings that were given to every run with the same value. */
study_set study_common(const struct study *study);

/* Returns whether the tasks of each run came together, and not at some rate. */
bool study_is_of_batches(const struct study *study);

/* These take a set that has exactly one setting. */
const struct study_setting *study_setting(const struct study *study, study_set one);
const struct study_value *study_value(const struct study_run *run, study_set one);

/* Takes the first setting off `rest`, or returns 0. */
study_set study_next(study_set *rest);

/* Returns the run's values of those settings, in words. The caller frees the text. */
char *study_label(const struct study *study, const struct study_run *run, study_set settings);

/* Adds to `*set` the settings that `words` name, each word as in "scheduler,steal". */
bool study_find_all(const struct study *study, struct span words, study_set *set,
                    struct error *error);

/* Keeps only the results that meet all `conditions`, which are words as in "nodes=8,16". Fails if
 * none is left. */
bool study_filter(struct result_list *results, struct span conditions, struct error *error);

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

/* Returns what any of the runs asked for or assumed, so that all are compared by the same figures.
 */
struct basis group_basis(const struct study_group *runs);
