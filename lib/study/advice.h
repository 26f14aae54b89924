/* Recommends the scheduler, and the smallest cluster or highest load, that meets a goal. */
#pragma once

#include "base/options.h"
#include "study/study.h"

struct advice_goal {
    char path[64]; /* in a result; empty if none was given */
    size_t figure; /* the same, as a RESULT_FIGURE() */
    double limit;
    enum unit unit;
};

/* Reads "wait=10m" or "slowdown.p90=1.5" into a struct advice_goal. */
options_setter advice_set_goal;

/* A candidate, such as a scheduler, at the size or load where it does best. */
struct advice_pick {
    const struct study_run *run;
    size_t run_count; /* `value` is their median */
    double value;
    double cost; /* the slots, or else the load negated; lower is better */
    bool overloaded;
    bool met;
};

/* A case is a set of runs that can be compared, such as those of one trace. */
struct advice_case {
    const struct study_group *runs;
    char *name;                /* empty if it is the only one */
    struct advice_pick *picks; /* the best first */
    size_t pick_count;
    char *answer;
    struct study_group at_answer; /* the runs at the size or load of the best pick */
};

struct advice {
    const struct study *study;
    struct advice_goal goal;
    char *goal_name;
    study_set axis;          /* the setting that varies the size or the load, or 0 */
    study_set choices;       /* the settings that tell candidates apart */
    study_set case_settings; /* the settings that tell cases apart */
    struct groups groups;
    struct advice_case *cases; /* one for each group */
    bool met;                  /* in every case */
};

/* The default goal is a p99 slowdown of 2. If that is missed for a batch with dependencies,
 * it is a longest response within a tenth of the best. Else, if it is missed and tasks read
 * from storage, it is a p99 wait as long as the mean task. */
struct advice *advice_create(const struct study *study, const struct advice_goal *goal);
void advice_destroy(struct advice *advice);

/* Returns whether the axis is the number of nodes, or of their slots. */
bool advice_is_about_size(const struct advice *advice);
