/* Writes a trace in the native format, as JSON Lines or CSV. It reads back as the same tasks. */
#pragma once

#include "io/output.h"
#include "trace/trace.h"

enum trace_write_form { TRACE_WRITE_JSONL, TRACE_WRITE_CSV };

/* Returns false if the trace cannot be read to its end. `progress` may be NULL. */
bool trace_write(struct trace *trace, enum trace_write_form form, struct output *output,
                 progress_reporter *progress, struct error *error);
