/* Reads the numeric members of a JSON object that a user wrote, by a table of keys and limits. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct json_field {
    const char *key;
    double *number; /* where it goes, or NULL if the caller reads it */
    double least;
    double most;
    bool is_whole;
};

/* `members` ends with {0}. One that is absent or null is left alone, and a key that is not among
 * them is an error, since it is likely misspelt. */
bool json_fields_read(json_t *object, const struct json_field *members, struct error *error);

/* Returns the member `key` of `object`, or NULL if it is absent or null. */
static inline json_t *json_fields_get(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}
