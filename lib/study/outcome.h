/* The outcome of one run: a result, as trace-results(5) describes it. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"
#include "plot/unit.h"

/* Parses and checks a line. */
json_t *outcome_parse(struct span line, struct error *error);

/* Fails if one who holds `count` results may read no more. */
bool outcome_check_room(size_t count, struct error *error);

/* Appends the results in a file, or "-", to the array `results`. */
bool outcome_read(const char *path, json_t *results, struct error *error);

/* What `path` leads to, as in "wait_s.p99", or NULL. A key's "_s" may be left out. */
json_t *outcome_find(json_t *result, const char *path, enum unit *unit);

/* The number there, or NAN. */
double outcome_value(json_t *result, const char *path);

/* The unit that a key's name implies. */
enum unit outcome_unit(struct span key);

/* A key without its unit, or a path as words. The caller frees it. */
char *outcome_name(const char *path, char separator);
