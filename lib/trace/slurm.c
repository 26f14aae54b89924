#include "trace/slurm.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/scan.h"

/* So that any time fits in nanoseconds. */
enum { YEAR_MAX = 2200, DAYS_MAX = 40000 };

static bool take_number(struct span *rest, uint32_t max, const char *end, int *value)
{
    uint32_t number = 0;
    bool taken = scan_number(rest, max, &number) && scan_text(rest, end);
    *value = (int)number;
    return taken;
}

bool slurm_parse_date(struct span text, int64_t *ns)
{
    if (decimal_parse(text, 9, ns))
        return *ns > 0;
    struct tm date = {0};
    if (!take_number(&text, YEAR_MAX, "-", &date.tm_year) ||
        !take_number(&text, 12, "-", &date.tm_mon) || !take_number(&text, 31, "", &date.tm_mday))
        return false;
    scan_text(&text, "T");
    if (!take_number(&text, 23, ":", &date.tm_hour) || !take_number(&text, 59, ":", &date.tm_min) ||
        !take_number(&text, 60, "", &date.tm_sec) || text.size || date.tm_year < 1970 ||
        !date.tm_mon)
        return false;
    int day = date.tm_mday;
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *ns = timegm(&date) * SECOND;
    return date.tm_mday == day; /* timegm() makes March of February 30 */
}

bool slurm_parse_elapsed(struct span text, int64_t *ns)
{
    int days = 0;
    int hours = 0;
    int minutes = 0;
    if (span_find(text, '-') < text.size && !take_number(&text, DAYS_MAX, "-", &days))
        return false;
    if (span_find(text, ':') != span_find_last(text, ':') &&
        !take_number(&text, 24 * DAYS_MAX, ":", &hours))
        return false;
    if (!take_number(&text, 59, ":", &minutes) || !decimal_parse(text, 9, ns) || *ns < 0 ||
        *ns >= 60 * SECOND)
        return false;
    *ns += (((int64_t)days * 24 + hours) * 60 + minutes) * 60 * SECOND;
    return true;
}

bool slurm_parse_amount(struct span text, double unit, double *amount)
{
    static const char prefixes[] = "KMGTP";
    const char *prefix =
        text.size ? memchr(prefixes, text.data[text.size - 1], sizeof prefixes - 1) : NULL;
    text.size -= prefix != NULL;
    if (!decimal_parse_real(text, amount) || *amount < 0)
        return false;
    *amount *= prefix ? ldexp(1024, 10 * (int)(prefix - prefixes)) : unit;
    return true;
}

struct span slurm_find_resource(struct span list, const char *name)
{
    for (struct span item; span_split(&list, ',', &item);)
        if (scan_text(&item, name) && scan_text(&item, "="))
            return item;
    return span_of("");
}
