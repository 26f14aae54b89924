#include "jobs_option.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

static const char digits[] = "0123456789";

static bool is_percentage(const char *value)
{
    size_t size = strspn(value, digits);
    if (size && value[size] == '.')
        size += 1 + strspn(value + size + 1, digits);
    return size && strcmp(value + size, "%") == 0;
}

bool jobs_option_set(void *target, const char *value, struct error *error)
{
    struct jobs_option *option = target;
    if (is_percentage(value) && strtod(value, NULL) > 0) {
        *option = (struct jobs_option){.percent = strtod(value, NULL)};
        return true;
    }
    if (strcmp(value, "0") == 0)
        return error_input(error, "0 would start every task at once; give a number, such as 500, "
                                  "or on a cluster leave -j out for every free slot");
    bool has_sign = value[0] == '+' || value[0] == '-';
    uint64_t number = 0;
    if (!number_parse(value + has_sign, !has_sign, UINT16_MAX, &number, error))
        return error_input(error,
                           "'%s' is not a whole number from 1 to 65535, a share of the cores such "
                           "as 50%%, or a difference from them such as -1",
                           value);
    *option = (struct jobs_option){.percent = has_sign ? 100 : 0,
                                   .added = value[0] == '-' ? -(int)number : (int)number};
    return true;
}

uint16_t jobs_option_apply(struct jobs_option option, uint32_t cores)
{
    return (uint16_t)fmin(fmax(ceil(cores * option.percent / 100) + option.added, 1), UINT16_MAX);
}
