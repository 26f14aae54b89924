/* Reads a trace in any of the formats of trace-formats(5), and recognises the format by
 * content. */
#pragma once

#include <float.h>

#include "trace/trace.h"

struct trace_read_options {
    const char *format;    /* or NULL, to recognise it */
    const char *columns;   /* of a sacct log with no header, or NULL */
    const char *map;       /* KEY=COLUMN[:UNIT],... for a table of any columns, or NULL */
    const char *partition; /* keeps only the tasks of this one, or of a list with commas; or NULL */
    bool strict;           /* refuses a row that would be left out, and a name that means nothing */
    progress_reporter *progress; /* or NULL */

    /* The rows of the two native formats are samples of usage, which need no times and no
     * job. */
    bool are_samples;
};

/* A sample's cpus or memory of 0 is stored as this, since 0 in a row means that it is absent. */
#define READ_MEASURED_ZERO DBL_MIN

/* Reads the whole file, where "-" is stdin. Returns NULL on failure. */
struct trace *trace_read(const char *path, const struct trace_read_options *options,
                         struct error *error);
