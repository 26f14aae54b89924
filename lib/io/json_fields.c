#include "io/json_fields.h"

#include <math.h>
#include <string.h>

#include "base/buf.h"
#include "base/mem.h"

static bool refuse_key(const char *key, const struct json_field *members, struct error *error)
{
    AUTO(buf_free) struct buf known = {0};
    for (const struct json_field *member = members; member->key; member++)
        buf_printf(&known, "%s%s", known.size ? ", " : "", member->key);
    return error_input(error, "'%.60s' is not one of %s", key, buf_text(&known));
}

static bool read_number(const json_t *value, const struct json_field *member, struct error *error)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || number < member->least || number > member->most ||
        (member->is_whole && number != floor(number)))
        return error_input(error, "%s must be a %snumber from %.10g to %.10g", member->key,
                           member->is_whole ? "whole " : "", member->least, member->most);
    *member->number = number;
    return true;
}

bool json_fields_read(json_t *object, const struct json_field *members, struct error *error)
{
    if (!json_is_object(object))
        return error_input(error, "it must be an object");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (object, key, value) {
        const struct json_field *member = members;
        while (member->key && strcmp(member->key, key) != 0)
            member++;
        if (!member->key)
            return refuse_key(key, members, error);
        if (member->number && !json_is_null(value) && !read_number(value, member, error))
            return false;
    }
    return true;
}
