#include "values.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "ocs/read/read.h"
#include "ocs/report/picture.h"

bool values_set_rate(void *target, const char *value, struct error *error)
{
    const double *rate = target;
    return options_set_positive(target, value, error) &&
           ((*rate >= 1 && *rate <= 1e15) ||
            error_input(error, "it must be from 1 to 1000T bits a second"));
}

bool values_set_packet_rate(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target == 0 || values_set_rate(target, value, error));
}

bool values_set_delay(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target <= 3600 * SECOND ||
            error_input(error, "it must be at most an hour"));
}

bool values_set_day(void *target, const char *value, struct error *error)
{
    return values_set_delay(target, value, error) &&
           (*(int64_t *)target > 0 || error_input(error, "it must be above 0"));
}

bool values_set_switches(void *target, const char *value, struct error *error)
{
    uint64_t switches = 0;
    bool valid = number_parse(value, 1, OPTICS_SWITCHES_MAX, &switches, error);
    *(uint32_t *)target = (uint32_t)switches;
    return valid;
}

bool values_set_reconfigure(void *target, const char *value, struct error *error)
{
    unsigned choice = 0;
    bool valid = options_choose((const char *[]){"all", "changed", NULL}, value, &choice, error);
    *(enum optics_reconfigure *)target =
        choice ? OPTICS_RECONFIGURE_CHANGED : OPTICS_RECONFIGURE_ALL;
    return valid;
}

bool values_set_unit(void *target, const char *value, struct error *error)
{
    char *name = NULL;
    bool has_number = strspn(value, "0123456789.") > 0;
    double amount = has_number ? strtod(value, &name) : 1;
    const char *unit = has_number ? name : value;
    AUTO_FREE char *one = mem_printf("1%s", unit);
    uint64_t bytes = 0;
    bool is_bit = strcmp(unit, "bit") == 0;
    bool is_size = is_bit || (*value && *unit != '.' && number_parse_size(one, &bytes, error));
    *(double *)target = amount * (is_bit ? 0.125 : (double)bytes);
    return (is_size && amount > 0 && *(double *)target <= 1e18) ||
           error_input(error, "'%s' is not a size above 0, such as MB, 1500, 4KiB or bit", value);
}

static bool take_bits(struct span *rest, uint32_t max, uint32_t *bits)
{
    scan_text(rest, "/");
    return scan_number(rest, max, bits);
}

bool values_set_prefix(void *target, const char *value, struct error *error)
{
    struct read_prefix *prefix = target;
    struct span rest = span_of(value);
    *prefix = (struct read_prefix){.is_given = true, .ipv6 = 64};
    return (take_bits(&rest, 32, &prefix->ipv4) &&
            (!scan_text(&rest, ",") || take_bits(&rest, 128, &prefix->ipv6)) && !rest.size) ||
           error_input(error, "'%s' is not the bits for IPv4, and perhaps IPv6, as in 24 or 32,48",
                       value);
}

bool values_set_range(void *target, const char *value, struct error *error)
{
    struct span rest = span_of(value);
    uint32_t first = 0;
    bool valid = scan_number(&rest, INT32_MAX, &first);
    uint32_t last = first;
    if (scan_text(&rest, ":"))
        valid = valid && scan_number(&rest, INT32_MAX, &last);
    *(struct timeline_range *)target = (struct timeline_range){first, (size_t)last + 1};
    return (valid && !rest.size && first <= last) ||
           error_input(error, "'%s' is not FIRST:LAST, such as 0:49", value);
}

bool values_set_power(void *target, const char *value, struct error *error)
{
    size_t size = strlen(value);
    bool has_unit = size > 1 && value[size - 1] == 'W';
    bool is_milli = has_unit && value[size - 2] == 'm';
    AUTO_FREE char *number = mem_strndup(value, size - has_unit - is_milli);
    bool valid = !strchr(number, '%') && number_parse_real(number, target, error);
    if (is_milli)
        *(double *)target /= 1000;
    return valid || error_input(error, "'%s' is not a power, such as 12.5, 240mW or 1kW", value);
}

bool values_set_ratio(void *target, const char *value, struct error *error)
{
    const double *ratio = target;
    const char *colon = strchr(value, ':');
    size_t size = colon && strcmp(colon, ":1") == 0 ? (size_t)(colon - value) : strlen(value);
    AUTO_FREE char *number = mem_strndup(value, size);
    return (number_parse_real(number, target, error) && *ratio >= 1 && *ratio <= 1e6) ||
           error_input(error, "'%s' is not a ratio from 1 to a million, such as 40 or 40:1", value);
}
