#include "base/decimal.h"

#include <math.h>
#include <stdio.h>

#include "base/mem.h"

enum {
    DIGITS_MAX = 19,     /* that always fit in 64 bits */
    EXPONENT_MAX = 9999, /* far beyond a double */
};

static const uint64_t powers[DIGITS_MAX + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};

/* `digits` times 10^`exponent`. Digits that do not fit are cut off. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool negative;
};

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *take_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at + (at < end && (*at == '-' || *at == '+'));
}

static inline const char *take_digits(const char *at, const char *end, struct decimal *number)
{
    for (; at < end && is_digit(*at); at++) {
        if (number->digits < powers[DIGITS_MAX - 1])
            number->digits = number->digits * 10 + (uint64_t)(*at - '0');
        else
            number->exponent++;
    }
    return at;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
    struct decimal power = {0};
    const char *first = take_sign(at + 1, end, &power.negative);
    if ((*at != 'e' && *at != 'E') || first == end || take_digits(first, end, &power) != end)
        return false;
    int64_t size = power.digits < EXPONENT_MAX ? (int64_t)power.digits : EXPONENT_MAX;
    *exponent = power.negative ? -size : size;
    return true;
}

static inline __attribute__((always_inline)) bool take_apart(struct span text,
                                                             struct decimal *number)
{
    *number = (struct decimal){0};
    if (!text.size)
        return false;
    const char *end = text.data + text.size;
    const char *first = take_sign(text.data, end, &number->negative);
    const char *at = take_digits(first, end, number);
    bool has_point = at < end && *at == '.';
    if (has_point) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, number);
        number->exponent -= at - fraction;
    }
    int64_t exponent = 0;
    if (at - first == has_point || (at < end && !parse_exponent(at, end, &exponent)))
        return false;
    number->exponent += exponent;
    return true;
}

static inline bool round_to_whole(struct decimal number, int64_t *value)
{
    uint64_t size = 0;
    if (number.digits && number.exponent >= 0) {
        if (number.exponent > DIGITS_MAX ||
            __builtin_mul_overflow(number.digits, powers[number.exponent], &size))
            return false;
    } else if (number.digits && number.exponent >= -DIGITS_MAX) {
        size = (number.digits + powers[-number.exponent] / 2) / powers[-number.exponent];
    }
    if (size > INT64_MAX)
        return false;
    *value = number.negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static inline const char *take_few_digits(const char *at, const char *end, uint64_t *digits)
{
    for (uint64_t digit; at < end && (digit = (uint8_t)*at - (uint64_t)'0') <= 9; at++)
        *digits = *digits * 10 + digit;
    return at;
}

const char *decimal_take_plain(const char *at, const char *end, int scale, int64_t *value)
{
    uint64_t digits = 0;
    const char *point = take_few_digits(at, end, &digits);
    const char *stop = point;
    int64_t places = 0;
    if (point < end && *point == '.') {
        stop = take_few_digits(point + 1, end, &digits);
        places = stop - point - 1;
    }
    if (point == at || places > scale || point - at + scale > DIGITS_MAX)
        return NULL;
    digits *= powers[scale - places];
    *value = (int64_t)digits;
    return digits <= INT64_MAX ? stop : NULL;
}

bool decimal_parse(struct span text, int scale, int64_t *value)
{
    if (text.size &&
        decimal_take_plain(text.data, text.data + text.size, scale, value) == text.data + text.size)
        return true;
    struct decimal number;
    if (!take_apart(text, &number))
        return false;
    number.exponent += scale;
    return round_to_whole(number, value);
}

bool decimal_parse_whole(struct span text, int64_t *value)
{
    struct decimal number;
    if (!take_apart(text, &number))
        return false;
    if (number.digits && number.exponent < 0 &&
        (number.exponent < -DIGITS_MAX || number.digits % powers[-number.exponent]))
        return false;
    return round_to_whole(number, value);
}

bool decimal_parse_real(struct span text, double *value)
{
    struct decimal number;
    if (!take_apart(text, &number))
        return false;
    /* Both operands are then exact, so the quotient is rounded once, as by strtod(). */
    if (number.digits < UINT64_C(1) << 53 && number.exponent <= 0 &&
        number.exponent >= -DIGITS_MAX) {
        double size = (double)number.digits / (double)powers[-number.exponent];
        *value = number.negative ? -size : size;
        return true;
    }
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    *value = strtod(copy, NULL);
    return isfinite(*value);
}

void decimal_write(struct buf *out, int64_t value, int scale)
{
    uint64_t digits = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; scale && digits % 10 == 0; scale--)
        digits /= 10;
    char text[DIGITS_MAX + sizeof "-0."];
    char *end = text + sizeof text;
    char *at = end;
    for (int place = 0; digits || place <= scale; place++, digits /= 10) {
        if (place && place == scale)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (value < 0)
        *--at = '-';
    buf_add(out, (struct span){at, (size_t)(end - at)});
}

void decimal_write_real(struct buf *out, double value)
{
    if (fabs(value) < 1e15 && value == trunc(value)) {
        decimal_write(out, (int64_t)value, 0);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    buf_add_text(out, text);
}
