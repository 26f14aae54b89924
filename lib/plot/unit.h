/* Formats numbers with units for people to read: 250 us, 1.5 h, 2.3M, 80%. */
#pragma once

enum unit {
    UNIT_PLAIN,
    UNIT_SECONDS,
    UNIT_SHARE,
    UNIT_BYTES,
    UNIT_WATTS,
    UNIT_JOULES,
    UNIT_CELSIUS
};

/* Returned by value, so that `unit_format(...).text` can be an argument. */
struct unit_text {
    char text[32];
};

/* These round to three significant digits, or to `digits`. A NaN or an infinity becomes "-". */
struct unit_text unit_format(double value, enum unit unit);
struct unit_text unit_format_to(double value, enum unit unit, int digits);

/* Returns the size of the multiple in which `value` is written, such as 3600 for hours. */
double unit_multiple(double value, enum unit unit);

/* Writes `value` in the multiple that suits `like`, so that a row of numbers can share one. */
struct unit_text unit_format_like(double value, double like, enum unit unit, int digits);
