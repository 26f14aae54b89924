#include "study/result_path.h"

#include <string.h>

#include "base/mem.h"

static bool ends_with(struct span text, const char *end)
{
    return text.size >= strlen(end) && span_is(span_skip(text, text.size - strlen(end)), end);
}

static const struct suffix {
    const char *text;
    enum unit unit;
    bool is_shown; /* result_path_name() keeps it */
} suffixes[] = {
    {"_per_s", UNIT_PLAIN, true}, {"_s", UNIT_SECONDS, false}, {"_bps", UNIT_PLAIN, false},
    {"_w", UNIT_WATTS, false},    {"_j", UNIT_JOULES, false},  {"_c", UNIT_CELSIUS, false},
    {"_bytes", UNIT_BYTES, true}, {"", UNIT_PLAIN, true},
};

static const struct suffix *suffix_of(struct span key)
{
    const struct suffix *suffix = suffixes;
    while (*suffix->text && !ends_with(key, suffix->text))
        suffix++;
    return suffix;
}

enum unit result_path_unit(struct span key)
{
    static const char *const shares[] = {"utilization", "load",     "offered_load", "locality",
                                         "fairness",    "overload", "target",       "tolerance"};
    for (size_t i = 0; i < ARRAY_LENGTH(shares); i++)
        if (span_is(key, shares[i]))
            return UNIT_SHARE;
    return suffix_of(key)->unit;
}

char *result_path_name(const char *path, char separator)
{
    struct buf name = {0};
    for (struct span rest = span_of(path), key; span_split(&rest, '.', &key);) {
        if (span_is(key, "*"))
            continue;
        key.size -= suffix_of(key)->is_shown ? 0 : strlen(suffix_of(key)->text);
        if (name.size)
            buf_add_byte(&name, separator);
        for (size_t i = 0; i < key.size; i++)
            buf_add_byte(&name, key.data[i] == '_' ? separator : key.data[i]);
    }
    return buf_text(&name);
}

json_t *result_path_find(json_t *result, const char *path, enum unit *unit)
{
    enum unit implied = UNIT_PLAIN;
    for (struct span rest = span_of(path), key; result && span_split(&rest, '.', &key);) {
        json_t *member = json_object_getn(result, key.data, key.size);
        AUTO_FREE char *longer = member ? NULL : mem_printf("%.*s_s", (int)key.size, key.data);
        result = member ?: json_object_get(result, longer);
        enum unit own = unit ? result_path_unit(member ? key : span_of(longer)) : UNIT_PLAIN;
        implied = own == UNIT_PLAIN ? implied : own;
    }
    if (result && unit)
        *unit = implied;
    return result;
}
