/* Reads a trace in any of the formats of trace-formats(5). */
#pragma once

#include <float.h>

#include "trace/trace.h"

struct trace_read_options {
    const char *format;  /* or NULL, to recognise it */
    const char *columns; /* of a sacct log with no header, or NULL */
    bool strict;         /* refuses a row that would be left out, and a name that means nothing */
    progress_reporter *progress; /* or NULL */

    /* The rows of our own two formats are measurements, which need neither times nor a job. */
    bool are_samples;
};

/* What a sample's cpus or memory of 0 is read as, since in a row 0 means that there is none. */
#define READ_MEASURED_ZERO DBL_MIN

/* "-" is stdin. All of the file is read before this returns. */
struct trace *trace_read(const char *path, const struct trace_read_options *options,
                         struct error *error);
