/* In the JSON that describes a cluster and its tasks, null is as good as leaving a key out. */
#pragma once

#include <jansson.h>

/* NULL if there is no such member, or it is null. */
static inline json_t *given_member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}
