#include "jobs_option.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "net/cpu.h"

static const char digits[] = "0123456789";

static bool is_percentage(const char *value)
{
    size_t size = strspn(value, digits);
    if (size && value[size] == '.')
        size += 1 + strspn(value + size + 1, digits);
    return size && strcmp(value + size, "%") == 0;
}

/* A share is rounded up, as GNU parallel rounds it. */
bool jobs_option_set(void *target, const char *value, struct error *error)
{
    struct jobs_option *option = target;
    double cores = cpu_count();
    double tasks = 0;
    uint64_t number = 0;
    if (is_percentage(value) && strtod(value, NULL) > 0) {
        tasks = cores * strtod(value, NULL) / 100;
    } else if ((value[0] == '+' || value[0] == '-') &&
               number_parse(value + 1, 0, UINT16_MAX, &number, error)) {
        tasks = cores + strtod(value, NULL);
    } else if (strcmp(value, "0") == 0) {
        return error_input(error, "0 would start every task at once; give a number, such as 500, "
                                  "or on a cluster leave -j out for every free slot");
    } else if (number_parse(value, 1, UINT16_MAX, &number, error)) {
        *option = (struct jobs_option){(uint16_t)number, JOBS_NUMBER};
        return true;
    } else {
        return error_input(error,
                           "'%s' is not a whole number from 1 to 65535, a share of the cores such "
                           "as 50%%, or a difference from them such as -1",
                           value);
    }
    *option = (struct jobs_option){(uint16_t)fmin(fmax(ceil(tasks), 1), UINT16_MAX),
                                   tasks < cores ? JOBS_BELOW_CORES : JOBS_ALL_CORES};
    return true;
}

bool jobs_option_on_cluster(struct jobs_option option, uint16_t *limit, struct error *error)
{
    *limit = option.kind == JOBS_NUMBER ? option.on_host : 0;
    return option.kind != JOBS_BELOW_CORES ||
           error_input(error, "-j cannot count from the cores of a cluster, as executors come and "
                              "go; give a number of tasks, or add --local");
}
