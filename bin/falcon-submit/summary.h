/* Prints what --summary asks for. */
#pragma once

#include "falcon/submit/job.h"

void summary_print(const struct job_outcome *outcome, const struct sizing *sizing, bool as_json);
