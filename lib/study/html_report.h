/* Writes the report of report.h as a page of HTML: the answers, and then charts and tables. A chart
 * that would have no data is left out. */
#pragma once

#include "study/report.h"

report_writer html_report_write;
