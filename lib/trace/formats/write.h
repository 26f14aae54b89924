/* Writes a trace in our own format, which reads back as the same tasks. */
#pragma once

#include "io/output.h"
#include "trace/trace.h"

enum trace_write_form { TRACE_WRITE_JSONL, TRACE_WRITE_CSV };

/* `progress` may be NULL. */
bool trace_write(struct trace *trace, enum trace_write_form form, struct output *output,
                 progress_reporter *progress, struct error *error);
