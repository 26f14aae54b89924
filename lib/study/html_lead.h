/* The first screen of the page of html_report.h: the answer, its key figures, the chart of the
 * goal, and how a batch log's recorded waits compare with the simulated ones. */
#pragma once

#include "study/advice.h"

/* Returns the page's title, which states the goal and the answer if they are about a size. The
 * caller frees it. */
char *html_lead_title(const struct advice *advice);

/* Appends a row of key figures, if the answer is about a size. */
void html_lead_add_facts(struct buf *out, const struct advice *advice,
                         const struct advice_case *one);

/* Appends a row with the size that each case needs, if they are few. */
void html_lead_add_cases(struct buf *out, const struct advice *advice);

/* Appends the baseline, beside the chart of the goal if `has_chart` is set. */
void html_lead_add_evidence(struct buf *out, const struct advice *advice,
                            const struct advice_case *one, bool has_chart);
