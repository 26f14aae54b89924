/* Writes the results of several runs, and the recommendation of advice.h, as text tables or as
 * JSON. html_report.h puts the same tables on a page. */
#pragma once

#include "io/text_table.h"
#include "study/advice.h"

/* A table whose columns depend on the results. Start from {0}. */
struct report_sheet {
    struct text_table table;
    char layout[STUDY_SETTINGS_MAX + 16];
    struct buf row; /* the row that is being built */
};

/* Makes a table with a row for each run. */
void report_table_of_runs(struct report_sheet *sheet, const struct advice *advice);

/* The next three return false, and make no table, if it would say nothing. This one has the
 * quartiles of the p50 and p99 slowdown (tracemed and tracetail) over each scenario's traces. */
bool report_table_over_traces(struct report_sheet *sheet, const struct study *study);

/* Each candidate's fairness and costs at the answer's size or load, without columns of zeros. */
bool report_table_of_costs(struct report_sheet *sheet, const struct advice *advice,
                           const struct advice_case *one);

/* Returns the footnote of that table, or NULL if it needs none. */
const char *report_note_on_costs(const struct advice_case *one);

/* Each candidate's best size or load. It needs an axis, and several candidates. */
bool report_table_of_picks(struct report_sheet *sheet, const struct advice *advice,
                           const struct advice_case *one);

/* Appends a report. `warnings` is a list of words, each a sentence, which only HTML shows. */
typedef void report_writer(struct buf *out, const struct advice *advice, struct span warnings);

/* Writes the tables and the answers, for a terminal. */
report_writer report_write_text;

/* Writes the same as a "trace-report/1" document. */
report_writer report_write_json;
