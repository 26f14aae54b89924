#include "base/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

bool number_parse(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                  struct error *error)
{
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno || number < min || number > max)
        return error_input(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                           min, max);
    *value = number;
    return true;
}

bool number_parse_real(const char *text, double *value, struct error *error)
{
    static const struct {
        const char *name;
        double times, over;
    } units[] = {{"", 1, 1},    {"%", 1, 100}, {"k", 1e3, 1}, {"K", 1e3, 1},
                 {"M", 1e6, 1}, {"G", 1e9, 1}, {"T", 1e12, 1}};
    char *unit = NULL;
    double amount = strtod(text, &unit);
    bool plain = unit > text && strspn(text, "0123456789.") > 0 &&
                 unit <= text + strspn(text, "0123456789.eE+-");
    for (size_t i = 0; plain && i < ARRAY_LENGTH(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && amount * units[i].times <= 1e18) {
            *value = amount * units[i].times / units[i].over;
            return true;
        }
    }
    return error_input(error, "'%s' is not a number from 0 up, such as 0.5, 80%% or 10G", text);
}

/* A list of units ends with {0}. */
struct unit {
    const char *name;
    double size;
};

/* Parses digits and one of `units`, and rounds the product. That may be up to 10^18, which in
 * nanoseconds is some 30 years, so that adding it to a clock cannot overflow. */
static bool parse_with_unit(const char *text, const struct unit *units, uint64_t *value)
{
    char *end = NULL;
    double amount = strtod(text, &end);
    bool plain = end > text && end == text + strspn(text, "0123456789.");
    for (; plain && units->name; units++) {
        if (strcmp(end, units->name) == 0 && amount * units->size <= 1e18) {
            *value = (uint64_t)(amount * units->size + 0.5);
            return true;
        }
    }
    return false;
}

bool number_parse_duration(const char *text, int64_t *ns, struct error *error)
{
    static const struct unit units[] = {{"ns", 1},     {"us", 1e3},    {"ms", 1e6},
                                        {"", 1e9},     {"s", 1e9},     {"m", 6e10},
                                        {"h", 3.6e12}, {"d", 8.64e13}, {0}};
    return parse_with_unit(text, units, (uint64_t *)ns) ||
           error_input(error, "'%s' is not a duration, such as 500ms, 30s or 2m", text);
}

bool number_parse_size(const char *text, uint64_t *bytes, struct error *error)
{
    static const struct unit units[] = {{"", 1},         {"B", 1},        {"kB", 1e3},
                                        {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                                        {"TB", 1e12},    {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                        {"GiB", 0x1p30}, {"TiB", 0x1p40}, {0}};
    return parse_with_unit(text, units, bytes) ||
           error_input(error, "'%s' is not a size, such as 1500, 64KB or 1MiB", text);
}

bool number_parse_memory(const char *text, uint64_t *bytes, struct error *error)
{
    static const struct unit units[] = {{"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30},
                                        {"T", 0x1p40}, {"k", 0x1p10}, {"m", 0x1p20},
                                        {"g", 0x1p30}, {"t", 0x1p40}, {0}};
    return parse_with_unit(text, units, bytes) || number_parse_size(text, bytes, error);
}
