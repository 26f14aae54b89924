/* Recommends the scheduler, and the smallest cluster or highest load, that meets a goal. */
#pragma once

#include "base/options.h"
#include "study/demand.h"
#include "study/study.h"

struct advice_goal {
    char path[64]; /* in a result; empty if none was given */
    size_t figure; /* the same, as a RESULT_FIGURE() */
    double limit;
    enum unit unit;
    const char *text; /* as it is typed, or NULL if no search can have it */
};

/* The default for batch logs. Their slowdowns follow the jobs of a few seconds, for which nobody
 * buys nodes. */
struct advice_goal advice_goal_of_logs(void);

/* Reads "wait=10m" or "slowdown.p90=1.5" into a struct advice_goal. */
options_setter advice_set_goal;

/* Returns the goal's statistic of `waits`, or NAN if the goal is not on waits. */
double advice_goal_among(const struct advice_goal *goal, const struct result_distribution *waits);

/* Returns whether runs that differ only in their seeds meet a goal. There must be at least one. */
bool advice_is_met_by(const struct advice_goal *goal, const struct result_list *results);

/* A result of a search states under this key its goal, and the fewest nodes that the trace fits. */
#define ADVICE_SEARCH_KEY "search"
json_t *advice_search_to_json(const struct advice_goal *goal, uint32_t least_nodes);

/* A candidate, such as a scheduler, at one size or load. */
struct advice_pick {
    const struct study_run *run;
    size_t run_count; /* `value` is their median */
    double value;
    double cost;  /* the slots, or else the load negated; lower is better */
    double unfit; /* how many jobs were left out, as they fit no node */
    bool overloaded;
    bool met;
    bool is_unconfirmed; /* it meets the goal, and a neighbour just above it does not */
    bool is_searched;
    bool is_least; /* a search found that the trace fits no smaller cluster */
};

/* A candidate at each size or load that it ran with, by rising cost. */
struct advice_steps {
    struct advice_pick *each;
    size_t count;
};

/* A case is a set of runs that can be compared, such as those of one trace. */
struct advice_case {
    const struct study_group *runs;
    char *name;                /* empty if it is the only one */
    struct advice_pick *picks; /* each candidate where it does best; the best first */
    size_t pick_count;
    struct advice_steps steps;       /* of the best candidate */
    const struct advice_pick *below; /* the step that costs next less than the best pick, or NULL */
    const struct advice_pick *today; /* the step on a batch log's own machine, or NULL */
    struct groups traces;            /* the runs of the best candidate, by trace */
    struct study_group at_answer;    /* the runs at the size or load of the best pick */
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

/* Without a goal, it takes that of the last result, if that is of a search. Otherwise the default
 * is advice_goal_of_logs() if all are of batch logs, and else a p99 slowdown of 2. If that is
 * missed for a batch with dependencies, it is a longest response within a tenth of the best. Else,
 * if it is missed and tasks read from storage, it is a p99 wait as long as the mean task. */
struct advice *advice_create(const struct study *study, const struct advice_goal *goal);
void advice_destroy(struct advice *advice);

/* These return whether the axis is the number of nodes, or either that or their slots. */
bool advice_is_about_nodes(const struct advice *advice);
bool advice_is_about_size(const struct advice *advice);

/* The runs must be of one candidate. The caller frees `each`. */
struct advice_steps advice_list_steps(const struct advice *advice, const struct study_group *runs);

/* Returns the figures that hold the baseline of a case, or NULL if it is of no batch log, or of
 * several. */
const struct result_figures *advice_baseline(const struct advice_case *one);

/* Returns what tells a run's baseline from the others, in words. The caller frees them. */
char *advice_name_trace(const struct advice *advice, const struct study_run *run);

/* Returns the resources that bind just below the answer's size, or none if that is unknown. */
struct demand_binding advice_binding(const struct advice *advice, const struct advice_case *one);

/* Returns the share of work that --more-load added to a case, or 0. */
double advice_more_load(const struct advice *advice, const struct advice_case *one);
