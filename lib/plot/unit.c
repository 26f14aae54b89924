#include "plot/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct multiple {
    double size;
    const char *suffix;
};

/* Each unit's multiples, from the largest down. One of size 0 ends the list. */
static const struct multiple multiples[][8] = {
    [UNIT_PLAIN] = {{1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1e3, "k"}, {1, ""}},
    [UNIT_SECONDS] = {{86400, " d"},
                      {3600, " h"},
                      {60, " min"},
                      {1, " s"},
                      {1e-3, " ms"},
                      {1e-6, " us"},
                      {1e-9, " ns"}},
    [UNIT_SHARE] = {{0.01, "%"}},
    [UNIT_BYTES] =
        {{1e15, " PB"}, {1e12, " TB"}, {1e9, " GB"}, {1e6, " MB"}, {1e3, " KB"}, {1, " B"}},
    [UNIT_WATTS] = {{1e6, " MW"}, {1e3, " kW"}, {1, " W"}},
    [UNIT_JOULES] = {{3.6e12, " GWh"}, {3.6e9, " MWh"}, {3.6e6, " kWh"}, {3600, " Wh"}, {1, " J"}},
    [UNIT_CELSIUS] = {{1, " C"}},
};

static double rounded(double value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

/* Rounding comes first, or 999.9 us would be written as 1000 us. */
static const struct multiple *multiple_of(double value, enum unit unit, int digits)
{
    const struct multiple *multiple = multiples[unit];
    while (multiple[1].size > 0 && rounded(fabs(value) / multiple->size, digits) < 1)
        multiple++;
    return multiple;
}

double unit_multiple(double value, enum unit unit)
{
    return multiple_of(value, unit, 3)->size;
}

struct unit_text unit_format_like(double value, double like, enum unit unit, int digits)
{
    if (!isfinite(value))
        return (struct unit_text){"-"};
    if (value == 0 && unit != UNIT_SHARE)
        return (struct unit_text){"0"};
    const struct multiple *multiple = multiple_of(like, unit, digits);
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%.10g%s", rounded(value / multiple->size, digits),
             multiple->suffix);
    return result;
}

struct unit_text unit_format_to(double value, enum unit unit, int digits)
{
    return unit_format_like(value, value, unit, digits);
}

struct unit_text unit_format(double value, enum unit unit)
{
    return unit_format_to(value, unit, 3);
}
