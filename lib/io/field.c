#include "io/field.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/scan.h"

/* These limits make any time fit in nanoseconds. */
enum { YEAR_MAX = 2200, DAYS_MAX = 40000 };

static bool take_number(struct span *rest, uint32_t max, const char *end, int *value)
{
    uint32_t number = 0;
    bool taken = scan_number(rest, max, &number) && scan_text(rest, end);
    *value = (int)number;
    return taken;
}

static bool take_seconds(struct span *rest, int64_t limit, int64_t *ns)
{
    struct span number = {rest->data, 0};
    while (number.size < rest->size &&
           (isdigit((unsigned char)rest->data[number.size]) || rest->data[number.size] == '.'))
        number.size++;
    *rest = span_skip(*rest, number.size);
    return decimal_parse(number, 9, ns) && *ns < limit;
}

/* Parses nothing, Z, UTC, +01, +0100 or +01:00, into the minutes east of UTC. */
static bool parse_zone(struct span text, int *minutes)
{
    *minutes = 0;
    text = scan_trim(text);
    if (!text.size || span_is(text, "Z") || span_is(text, "UTC"))
        return true;
    int sign = scan_text(&text, "+") ? 1 : scan_text(&text, "-") ? -1 : 0;
    int hours = 0;
    if (!sign || text.size < 2 || !field_is_digits((struct span){text.data, 2}))
        return false;
    take_number(&(struct span){text.data, 2}, 99, "", &hours);
    text = span_skip(text, 2);
    scan_text(&text, ":");
    if (hours > 14 || (text.size && (text.size != 2 || !take_number(&text, 59, "", minutes))))
        return false;
    *minutes = sign * (60 * hours + *minutes);
    return !text.size;
}

static bool parse_date(struct span text, bool needs_seconds, int64_t *ns)
{
    const char *mark = text.size > 4 && text.data[4] == '/' ? "/" : "-";
    struct tm date = {0};
    int64_t seconds = 0;
    int zone = 0;
    if (!take_number(&text, YEAR_MAX, mark, &date.tm_year) ||
        !take_number(&text, 12, mark, &date.tm_mon) || !take_number(&text, 31, "", &date.tm_mday))
        return false;
    scan_text(&text, "T");
    if (!take_number(&text, 23, ":", &date.tm_hour) || !take_number(&text, 59, "", &date.tm_min) ||
        (scan_text(&text, ":") ? !take_seconds(&text, 61 * SECOND, &seconds) : needs_seconds) ||
        !parse_zone(text, &zone) || date.tm_year < 1970 || !date.tm_mon)
        return false;
    int day = date.tm_mday;
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *ns = (timegm(&date) - 60L * zone) * SECOND + seconds;
    return date.tm_mday == day; /* timegm() would move February 30 to March */
}

bool field_parse_date(struct span text, int64_t *ns)
{
    return parse_date(text, true, ns);
}

bool field_parse_coarse_date(struct span text, int64_t *ns)
{
    return parse_date(text, false, ns);
}

bool field_parse_clock(struct span text, int64_t *ns)
{
    size_t colons = 0;
    for (size_t i = 0; i < text.size; i++)
        colons += text.data[i] == ':';
    int days = 0;
    int hours = 0;
    int minutes = 0;
    /* 1-02:30 is refused, since sacct would mean minutes and seconds, and sbatch hours. */
    if (colons == 3
            ? !take_number(&text, DAYS_MAX, ":", &days)
            : colons == 2 && field_has(text, '-') && !take_number(&text, DAYS_MAX, "-", &days))
        return false;
    if ((colons > 1 && !take_number(&text, 24 * DAYS_MAX, ":", &hours)) ||
        !take_number(&text, 59, ":", &minutes) || !take_seconds(&text, 60 * SECOND, ns))
        return false;
    *ns += (((int64_t)days * 24 + hours) * 60 + minutes) * 60 * SECOND;
    return !text.size;
}

bool field_parse_amount(struct span text, double unit, double *amount)
{
    static const char prefixes[] = "KMGTP";
    int last = text.size ? toupper((unsigned char)text.data[text.size - 1]) : 0;
    const char *prefix = memchr(prefixes, last, sizeof prefixes - 1);
    text.size -= prefix != NULL;
    if (!decimal_parse_real(text, amount) || *amount < 0)
        return false;
    *amount *= prefix ? ldexp(1024, 10 * (int)(prefix - prefixes)) : unit;
    return true;
}

struct span field_find(struct span list, char separator, const char *name)
{
    for (struct span item; span_split(&list, separator, &item);)
        if (scan_text(&item, name) && scan_text(&item, "="))
            return item;
    return span_of("");
}

bool field_may_be_days(int64_t ns)
{
    return ns >= 36526 * SECOND && ns < 73051 * SECOND;
}

bool field_is_digits(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!isdigit((unsigned char)text.data[i]))
            return false;
    return text.size > 0;
}

bool field_has(struct span text, char byte)
{
    return span_find(text, byte) < text.size;
}

bool field_take_suffix(struct span *text, const char *suffix)
{
    size_t size = strlen(suffix);
    bool is_there = text->size >= size && span_is(span_skip(*text, text->size - size), suffix);
    text->size -= is_there ? size : 0;
    return is_there;
}
