#include "sim/result.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"

const double result_cdf_percents[] = {0,  1,  2,  5,  10, 15, 20,   25,   30,    35,
                                      40, 45, 50, 55, 60, 65, 70,   75,   80,    85,
                                      90, 93, 95, 97, 98, 99, 99.5, 99.9, 99.99, 100};

void result_values_add(struct result_values *values, const char *key, struct result_value value)
{
    value.key = mem_strdup(key);
    *mem_append(values->each, values->count) = value;
}

void result_values_free(struct result_values *values)
{
    for (size_t i = 0; i < values->count; i++)
        free(values->each[i].key);
    free(values->each);
}

void result_clear_figures(struct result_figures *figures)
{
    for (size_t at = 0; at < sizeof *figures; at += sizeof(double))
        memcpy((char *)figures + at, &(double){NAN}, sizeof(double));
}

void result_destroy(struct result *result)
{
    if (!result)
        return;
    result_values_free(&result->settings);
    result_values_free(&result->counters);
    result_values_free(&result->own_figures);
    free(result->own_warning);
    free(result);
}
