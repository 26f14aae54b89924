/* Writes a trace in our own format, which reads back as the same tasks. */
#pragma once

#include "io/output.h"
#include "trace/trace.h"

enum write_form { WRITE_JSONL, WRITE_CSV };

/* `progress` may be NULL. */
bool write_trace(struct trace *trace, enum write_form form, struct output *output,
                 progress_reporter *progress, struct error *error);
