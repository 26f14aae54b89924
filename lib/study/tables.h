/* A study in tables, and as JSON. */
#pragma once

#include "io/text_table.h"
#include "study/advice.h"

/* A table whose columns depend on the results. */
struct tables_sheet {
    struct text_table table;
    char layout[STUDY_SETTINGS_MAX + 16];
    struct buf row; /* the row that is being built */
};

/* A row for each run. */
void tables_of_runs(struct tables_sheet *sheet, const struct study *study);

/* The tracemed and tracetail of each scenario. False, and no table, unless traces share those. */
bool tables_over_traces(struct tables_sheet *sheet, const struct study *study);

/* Each candidate's fairness, energy and the like, at the answer's size or load. A column of zeros
 * is left out. False, and no table, if all are. */
bool tables_of_costs(struct tables_sheet *sheet, const struct advice *advice,
                     const struct advice_case *one);

/* The best of each candidate. False, and no table, unless there is an axis and a choice. */
bool tables_of_picks(struct tables_sheet *sheet, const struct advice *advice,
                     const struct advice_case *one);

/* All of them and the answers, for a terminal. */
void tables_write(struct buf *out, const struct advice *advice);

/* The same as a "trace-report/1". */
void tables_write_json(struct buf *out, const struct advice *advice);
