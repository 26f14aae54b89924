#include "sim/option.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/number.h"

bool sim_option_set_period(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target > 0 || error_input(error, "it must be above 0"));
}

bool sim_option_set_rate(void *target, const char *value, struct error *error)
{
    return options_set_positive(target, value, error) &&
           (*(double *)target >= 1 || error_input(error, "it must be at least 1"));
}

static bool set_moment(void *target, const char *text, struct error *error)
{
    struct sim_moment *moment = target;
    *moment = (struct sim_moment){0};
    return strchr(text, '%') ? options_set_share(&moment->share, text, error)
                             : sim_option_set_period(&moment->at, text, error);
}

bool sim_option_set(const struct sim_option *option, void *value, const char *text,
                    struct error *error)
{
    static options_setter *const setters[] = {[SIM_FLAG] = options_set_flag,
                                              [SIM_U16] = options_set_u16_positive,
                                              [SIM_U32] = options_set_u32_positive,
                                              [SIM_REAL] = options_set_positive,
                                              [SIM_TIME] = options_set_duration,
                                              [SIM_INPUT] = options_set_text,
                                              [SIM_MOMENT] = set_moment};
    if (option->choices && !option->set)
        return options_choose(option->choices, text, value, error);
    return (option->set ?: setters[option->type])(value, text, error);
}

void sim_option_preset(const struct sim_option *option, void *value)
{
    struct error error;
    bool valid = !option->preset || sim_option_set(option, value, option->preset, &error);
    assert(valid);
}

static struct result_value value_of(const struct sim_option *option, const void *at)
{
    const struct sim_moment *moment = at;
    if (option->choices)
        return (struct result_value){.type = RESULT_TEXT,
                                     .text = option->choices[*(const unsigned *)at]};
    switch (option->type) {
    case SIM_FLAG:
        return (struct result_value){.type = RESULT_FLAG, .whole = *(const bool *)at};
    case SIM_U16:
        return (struct result_value){.type = RESULT_WHOLE, .whole = *(const uint16_t *)at};
    case SIM_U32:
        return (struct result_value){.type = RESULT_WHOLE, .whole = *(const uint32_t *)at};
    case SIM_REAL:
        /* A real number is written with too few digits for a size. */
        if (option->unit && strcmp(option->unit, "_bytes") == 0)
            return (struct result_value){.type = RESULT_WHOLE,
                                         .whole = (int64_t) * (const double *)at};
        return (struct result_value){.type = RESULT_REAL, .real = *(const double *)at};
    case SIM_TIME:
        return (struct result_value){.type = RESULT_REAL,
                                     .real = clock_seconds(*(const int64_t *)at)};
    case SIM_MOMENT:
        return (struct result_value){.type = RESULT_REAL, .real = clock_seconds(moment->at)};
    default:
        return (struct result_value){.type = RESULT_TEXT,
                                     .text = ((const struct sim_input *)at)->text ?: ""};
    }
}

bool sim_option_is_preset(const struct sim_option *option, const void *value)
{
    union sim_option_value preset = {0};
    sim_option_preset(option, &preset);
    struct result_value a = value_of(option, value), b = value_of(option, &preset);
    return a.whole == b.whole && a.real == b.real && strcmp(a.text ?: "", b.text ?: "") == 0;
}

void sim_option_record(const struct sim_option *option, const void *value,
                       struct result_values *settings)
{
    char key[128];
    bool is_time = option->type == SIM_TIME || option->type == SIM_MOMENT;
    snprintf(key, sizeof key, "%s%s", option->name, is_time ? "_s" : option->unit ?: "");
    for (char *dash = key; (dash = strchr(dash, '-'));)
        *dash = '_';
    result_values_add(settings, key, value_of(option, value));
}
