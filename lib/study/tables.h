/* Writes the results of several runs, and the recommendation of advice.h, as text tables or as
 * JSON. */
#pragma once

#include "io/text_table.h"
#include "study/advice.h"

/* A table whose columns depend on the results. Start from {0}. */
struct tables_sheet {
    struct text_table table;
    char layout[STUDY_SETTINGS_MAX + 16];
    struct buf row; /* the row that is being built */
};

/* Makes a table with a row for each run. */
void tables_of_runs(struct tables_sheet *sheet, const struct study *study);

/* The next three return false, and make no table, if it would say nothing. This one has the
 * quartiles of the p50 and p99 slowdown (tracemed and tracetail) over each scenario's traces. */
bool tables_over_traces(struct tables_sheet *sheet, const struct study *study);

/* Each candidate's fairness and costs at the answer's size or load, without columns of zeros. */
bool tables_of_costs(struct tables_sheet *sheet, const struct advice *advice,
                     const struct advice_case *one);

/* Each candidate's best size or load. It needs an axis, and several candidates. */
bool tables_of_picks(struct tables_sheet *sheet, const struct advice *advice,
                     const struct advice_case *one);

/* Appends all those tables and the answers, for a terminal. */
void tables_write(struct buf *out, const struct advice *advice);

/* Appends the same as a "trace-report/1" document. */
void tables_write_json(struct buf *out, const struct advice *advice);
