#include "base/range.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"

/* A longer range is likely a mistake, such as a step in the wrong unit. */
enum { VALUES_MAX = 10000 };

/* Up to here, a double holds every whole number. */
#define END_MAX 1e15

/* The tolerance, as a share of the step, which keeps rounding from losing the end of 0.1:0.3:0.1.
 */
#define SLACK 1e-6

bool range_parse_amount(const char *text, double *value)
{
    struct error ignored;
    int64_t ns = 0;
    if (number_parse_real(text, value, &ignored))
        return *value <= END_MAX;
    bool valid = number_parse_duration(text, &ns, &ignored);
    *value = clock_seconds(ns);
    return valid;
}

static void add_value(struct buf *words, double value, const char *unit)
{
    buf_printf(words, "%.9f", value);
    while (words->data[words->size - 1] == '0')
        words->size--;
    words->size -= words->data[words->size - 1] == '.';
    buf_add(words, (struct span){unit, strlen(unit) + 1});
}

/* Cuts `range` at its colons. */
static bool expand(char *range, struct buf *words, struct error *error)
{
    const char *from = strsep(&range, ":"), *to = strsep(&range, ":") ?: "", *by = range ?: "";
    const char *unit = to + strspn(to, "0123456789.eE+-");
    AUTO_FREE char *one = mem_printf("1%s", unit);
    bool multiplies = *by == 'x';
    double first = 0, last = 0, step = 0, scale = 1;
    bool valid = range_parse_amount(from, &first) && range_parse_amount(to, &last) &&
                 range_parse_amount(one, &scale) &&
                 range_parse_amount(*by ? by + multiplies : one, &step);
    if (!valid)
        return error_input(error, "a range is FIRST:LAST[:STEP], as in 10:100:10 or 1:64:x2");
    if (last < first || step <= (multiplies ? 1 : 0) || (multiplies && first == 0))
        return error_input(error, "a range must rise");
    double steps =
        floor((multiplies ? log(last / first) / log(step) : (last - first) / step) + SLACK);
    if (!*by && steps == 0 && last > first)
        return error_input(error, "it needs a step, as in 0.5:0.9:0.1");
    if (steps >= VALUES_MAX)
        return error_input(error, "it has over %d values", VALUES_MAX);
    for (int i = 0; i <= (int)steps; i++)
        add_value(words, (multiplies ? first * pow(step, i) : first + i * step) / scale, unit);
    return true;
}

bool range_expand(struct span range, struct buf *words, struct error *error)
{
    AUTO_FREE char *copy = mem_strndup(range.data, range.size);
    return expand(copy, words, error) || error_context(error, "'%.*s'", SPAN_BRIEF(range));
}

bool range_expand_list(struct span list, struct buf *words, struct error *error)
{
    for (struct span item; span_split(&list, ',', &item);) {
        if (span_find(item, ':') == item.size)
            words_add(words, item);
        else if (!range_expand(item, words, error))
            return false;
    }
    return true;
}
