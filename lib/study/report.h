/* Writes the results of several runs, and the recommendation of advice.h, as text tables, as JSON
 * or as a page of HTML. */
#pragma once

#include "study/advice.h"

/* Appends a report. `warnings` is a list of words, each a sentence, which only the page shows. */
typedef void report_writer(struct buf *out, const struct advice *advice, struct span warnings);

/* Writes the tables and the answers, for a terminal. */
report_writer report_write_text;

/* Writes the same as a "trace-report/1" document. */
report_writer report_write_json;

/* Writes the answers, and then charts and tables. A chart that would have no data is left out. */
report_writer report_write_html;
