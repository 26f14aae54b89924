/* Paths such as "wait_s.p99", by which users name values in results. A path may lead to a key that
 * a user added, so it is looked up in the JSON. The end of a key gives its unit. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "plot/unit.h"

/* Returns what `path` leads to, or NULL. A key's "_s" may be left out. `unit` may be NULL. */
json_t *result_path_find(json_t *result, const char *path, enum unit *unit);

/* Returns the unit that a key's name implies. */
enum unit result_path_unit(struct span key);

/* Returns a key without its unit, or a path as words. The caller frees the text. */
char *result_path_name(const char *path, char separator);
