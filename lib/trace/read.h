/* Reads a trace in any of the formats of trace-formats(5). */
#pragma once

#include "trace/trace.h"

struct read_options {
    const char *format;  /* or NULL, to recognise it */
    const char *columns; /* of a sacct log with no header, or NULL */
    bool strict;         /* refuses a row that would be left out, and a name that means nothing */
    trace_progress *progress; /* or NULL */
};

/* "-" is stdin. All of the file is read before this returns. */
struct trace *read_trace(const char *path, const struct read_options *options, struct error *error);
