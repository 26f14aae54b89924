#include "trace/gen/heading.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/csv.h"
#include "io/text.h"

enum { SPELLINGS_MAX = 8 };

/* The first spelling is the one that a duration takes. */
static const struct unit {
    bool is_everyday; /* a title may have the word for other reasons, as in "Delays by hour" */
    const char *spellings[SPELLINGS_MAX + 1];
} units[] = {
    {false, {"ns", "nsec", "nsecs", "nanos", "nanoseconds"}},
    {false, {"us", "\u00b5s", "\u03bcs", "usec", "usecs", "micros", "microseconds"}},
    {false, {"ms", "msec", "msecs", "millis", "milliseconds"}},
    {false, {"s", "sec", "secs", "seconds"}},
    {true, {"m", "min", "mins", "minutes"}},
    {true, {"h", "hr", "hrs", "hours"}},
    {true, {"d", "days"}},
};

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || (signed char)byte < 0;
}

/* Takes the next run of letters. There are two in latency_ms, and in latencyMs. */
static bool take_part(struct span *rest, struct span *part)
{
    while (rest->size && !is_letter(rest->data[0]))
        *rest = span_skip(*rest, 1);
    const char *text = rest->data;
    size_t size = rest->size > 0;
    while (size < rest->size && is_letter(text[size]) &&
           !(islower((unsigned char)text[size - 1]) && isupper((unsigned char)text[size])))
        size++;
    *part = (struct span){text, size};
    *rest = span_skip(*rest, size);
    return size > 0;
}

static bool is_among(struct span word, const char *const *names)
{
    while (*names && !csv_is_called(word, span_of(*names)))
        names++;
    return *names;
}

static bool has_any(struct span heading, const char *const *names)
{
    for (struct span part; take_part(&heading, &part);)
        if (is_among(part, names))
            return true;
    return false;
}

bool heading_names_durations(struct span heading)
{
    static const char *const names[] = {"duration", "latency", "delay", "time", "runtime", NULL};
    return has_any(heading, names);
}

bool heading_names_weights(struct span heading)
{
    static const char *const names[] = {"weight", "weights",   "count",       "counts",  "freq",
                                        "n",      "frequency", "probability", "share",   "percent",
                                        "tasks",  "jobs",      "requests",    "samples", NULL};
    return has_any(heading, names);
}

bool heading_speaks_of_time(struct span heading)
{
    static const char *const words[] = {"durations", "latencies", "delays", "times",
                                        "runtimes",  "seconds",   NULL};
    return heading_names_durations(heading) || has_any(heading, words);
}

static const struct unit *unit_called(struct span word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        if (is_among(word, units[i].spellings))
            return &units[i];
    return NULL;
}

/* Takes the next word, without its quotes or the stop that follows it. */
static bool take_word(struct span *rest, struct span *word)
{
    *rest = scan_trim(*rest);
    if (!span_split(rest, ' ', word))
        return false;
    while (word->size && strchr(",;:.|\t\"", word->data[word->size - 1]))
        word->size--;
    scan_text(word, "\"");
    return true;
}

/* What a word holds in brackets at its end, as in Delay(ms); or nothing. */
static struct span bracketed(struct span word)
{
    if (!word.size || (word.data[word.size - 1] != ')' && word.data[word.size - 1] != ']'))
        return span_of("");
    word.size--;
    return span_skip(word, span_find(word, word.data[word.size] == ')' ? '(' : '[') + 1);
}

static bool may_mean_least(struct span part)
{
    return csv_is_called(part, span_of("min"));
}

/* As in latency_ms. */
static const struct unit *unit_of_name(struct span name)
{
    for (struct span part; take_part(&name, &part);) {
        const struct unit *unit = unit_called(part);
        if (unit && (!unit->is_everyday || (!name.size && !may_mean_least(part))))
            return unit;
    }
    return NULL;
}

/* As in "Delay in hours" or "Delay, ms"; but not "Delays of 24 hours", or "Delays in US". */
static const struct unit *unit_in_prose(struct span before, struct span word, bool is_last)
{
    const struct unit *unit = span_is(word, "US") ? NULL : unit_called(word);
    if (!unit || csv_is_called(before, span_of("in")) || heading_names_durations(before))
        return unit;
    bool is_counted = before.size && isdigit((unsigned char)before.data[0]);
    return !unit->is_everyday && !is_counted && (is_last || word.size > 2) ? unit : NULL;
}

const char *heading_unit(struct span heading)
{
    struct span before = span_of("");
    for (struct span word; take_word(&heading, &word); before = word) {
        const struct unit *unit = unit_called(bracketed(word));
        if (!unit && (heading_names_durations(word) || (!before.size && !heading.size)))
            unit = unit_of_name(word);
        else if (!unit && !may_mean_least(word))
            unit = unit_in_prose(before, word, !heading.size);
        if (unit)
            return unit->spellings[0];
    }
    return NULL;
}

bool heading_is_unit(struct span heading)
{
    heading = text_unquote(heading);
    struct span inner = bracketed(heading);
    return unit_called(inner.size + 2 == heading.size && inner.size ? inner : heading);
}

struct span heading_doubtful_unit(struct span heading)
{
    struct span last = span_of("");
    if (!heading_speaks_of_time(heading))
        return last;
    for (struct span word; take_word(&heading, &word);)
        last = word;
    struct span inner = bracketed(last);
    for (struct span part; take_part(&last, &part);)
        if ((part.data == inner.data && part.size == inner.size) ||
            (!last.size && may_mean_least(part)))
            return part;
    return span_of("");
}
