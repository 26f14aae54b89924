#include "study/outcome.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "io/json_document.h"
#include "io/json_lines.h"
#include "io/lines.h"

/* Twice the largest sweep. */
enum { RESULTS_MAX = 200000 };

static bool ends_with(struct span text, const char *end)
{
    return text.size >= strlen(end) && span_is(span_skip(text, text.size - strlen(end)), end);
}

static const struct suffix {
    const char *text;
    enum unit unit;
    bool is_said; /* in a name */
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

enum unit outcome_unit(struct span key)
{
    static const char *const shares[] = {"utilization", "load",     "offered_load", "locality",
                                         "fairness",    "overload", "target",       "tolerance"};
    for (size_t i = 0; i < ARRAY_LENGTH(shares); i++)
        if (span_is(key, shares[i]))
            return UNIT_SHARE;
    return suffix_of(key)->unit;
}

char *outcome_name(const char *path, char separator)
{
    struct buf name = {0};
    for (struct span rest = span_of(path), key; span_split(&rest, '.', &key);) {
        if (span_is(key, "*"))
            continue;
        key.size -= suffix_of(key)->is_said ? 0 : strlen(suffix_of(key)->text);
        if (name.size)
            buf_add_byte(&name, separator);
        for (size_t i = 0; i < key.size; i++)
            buf_add_byte(&name, key.data[i] == '_' ? separator : key.data[i]);
    }
    return buf_text(&name);
}

json_t *outcome_find(json_t *result, const char *path, enum unit *unit)
{
    enum unit implied = UNIT_PLAIN;
    for (struct span rest = span_of(path), key; result && span_split(&rest, '.', &key);) {
        json_t *member = json_object_getn(result, key.data, key.size);
        char *longer = member ? NULL : mem_printf("%.*s_s", (int)key.size, key.data);
        result = member ?: json_object_get(result, longer);
        enum unit own = unit ? outcome_unit(member ? key : span_of(longer)) : UNIT_PLAIN;
        implied = own == UNIT_PLAIN ? implied : own;
        free(longer);
    }
    if (result && unit)
        *unit = implied;
    return result;
}

double outcome_value(json_t *result, const char *path)
{
    const json_t *value = outcome_find(result, path, NULL);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Only what every report relies on is required. Any other value that is missing shows as such. */
static bool check_members(json_t *result, struct error *error)
{
    enum { TEXT = 1 << JSON_STRING, NUMBER = 1 << JSON_INTEGER | 1 << JSON_REAL };
    enum { ABSENT = 1 << JSON_NULL, OBJECT = 1 << JSON_OBJECT };
    static const struct {
        const char *path;
        unsigned types;
        const char *expected;
    } members[] = {
        {"format", TEXT, "\"trace-result/1\""},
        {"trace", TEXT, "a string"},
        {"scheduler", TEXT, "a string"},
        {"tasks", NUMBER, "a number"},
        {"wait_s.p50", NUMBER, "a number"},
        {"wait_s.p99", NUMBER, "a number"},
        {"slowdown.p50", NUMBER, "a number"},
        {"slowdown.p99", NUMBER, "a number"},
        {"nodes", NUMBER | ABSENT, "a number"},
        {"slots", NUMBER | ABSENT, "a number"},
        {"utilization", NUMBER | ABSENT, "a number"},
        {"overloaded", 1 << JSON_TRUE | 1 << JSON_FALSE | ABSENT, "true or false"},
        {"settings", OBJECT | ABSENT, "an object"},
        {"trace_options", OBJECT | ABSENT, "an object"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++) {
        const json_t *member = outcome_find(result, members[i].path, NULL);
        if (!(members[i].types & (member ? 1U << json_typeof(member) : ABSENT)))
            return error_input(error, "`%s` must be %s", members[i].path, members[i].expected);
    }
    return true;
}

json_t *outcome_parse(struct span line, struct error *error)
{
    int number = 0;
    json_t *result = json_document_parse(line, &number, error);
    if (result && !json_document_check_format(result, "trace-result/1", error)) {
        json_decref(result);
        return NULL;
    }
    if (result && check_members(result, error))
        return result;
    struct error cause = *error;
    error_input(error, "%s; each line must be a result of `sweep`, `sim --json` or `live --json`",
                cause.text);
    json_decref(result);
    return NULL;
}

bool outcome_check_room(size_t count, struct error *error)
{
    return count < RESULTS_MAX ||
           error_input(error, "there are more results than the limit of %d", RESULTS_MAX);
}

static bool add_result(void *results, struct span object, struct error *error)
{
    json_t *result =
        outcome_check_room(json_array_size(results), error) ? outcome_parse(object, error) : NULL;
    return result && json_array_append_new(results, result) == 0;
}

bool outcome_read(const char *path, json_t *results, struct error *error)
{
    return json_lines_read(path, LINES_LENGTH_MAX, add_result, results, error);
}
