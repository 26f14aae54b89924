/* The JSON form of a result, "trace-result/1". One table gives the key of each figure, for both
 * writing and reading. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"
#include "sim/result.h"

#define RESULT_JSON_FORMAT "trace-result/1"

/* Appends the result as one line. */
void result_json_write(struct buf *out, const struct result *result);

/* These build parts of a result for other documents: the members from `format` to `seed`, the
 * scheduler's counters and own figures, and a list of values as an object. */
json_t *result_json_head(const struct result *result);
void result_json_add_own(json_t *document, const struct result *result);
json_t *result_json_values(const struct result_values *values);

/* A result that was read back. Users may add keys to a result and chart them, so the document is
 * kept beside the figures. The other two objects are part of it, or NULL. */
struct result_json {
    struct result_figures figures; /* without the CDFs, which only charts use */
    struct basis basis;
    bool overloaded;
    const char *scheduler;
    const char *id; /* or NULL */
    json_t *document;
    json_t *settings;
    json_t *trace_options;
};

/* Parses and checks one result. On success, the caller frees `document`. */
bool result_json_parse(struct span text, struct result_json *result, struct error *error);

/* Returns the members that a row of a "trace-report/1" repeats. */
json_t *result_json_brief(const struct result_json *result);
