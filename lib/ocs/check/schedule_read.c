/* A JSON tree of a whole schedule would take ten times the size of its file. So the days are
 * scanned straight into their arrays, and only the other members, the "head", become a tree.
 *
 * The days may come before "format" and "ports", on which their meaning depends. So the scan only
 * marks what is wrong with a day, and check_day() reports it afterwards. */
#include "ocs/check/schedule_read.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "io/json_fields.h"
#include "io/json_scan.h"

#define RATE_MAX INT64_C(1000000000000000)

enum {
    TEXT_SIZE_MAX = 1 << 30,  /* `plan` writes up to two thirds of it; compact JSON is one line */
    HEAD_SIZE_MAX = 10 << 20, /* the longest labels take 8 MB */
    DAYS_MAX = 1 << 22,
    PEEK_SIZE = 1 << 20, /* enough to get past most labels, if those come first */

    BAD_NUMBER = -2, /* stands for a duration or a sender that is missing or out of range */
};

struct day_notes {
    uint64_t line;
    int32_t sender_count; /* or -1 if "from" is no array */
    bool has_duration, has_from;
};

struct day_list {
    struct schedule_switch scanned;
    struct day_notes *notes; /* for each day */
    bool is_given;           /* as an array */
};

struct reader {
    struct source source;
    struct schedule *schedule;
    json_t *head;
    size_t head_size, all_days, all_senders;
    struct day_list days;                          /* of the first format */
    struct day_list switches[OPTICS_SWITCHES_MAX]; /* of the second */
    size_t switch_count;                           /* which may be above the limit */
    struct day_list *list;                         /* the one that is being read */
    int16_t senders[OPTICS_PORTS_MAX];             /* of the day that is being scanned */
};

/* Takes any value. `*whole` becomes BAD_NUMBER unless it is a whole number from -1 to `max`. */
static bool take_whole(struct json_scan *scan, int64_t max, int64_t *whole)
{
    char first = json_scan_peek(scan);
    struct span text = {"", 0};
    bool is_number = first == '-' || (first >= '0' && first <= '9');
    bool valid = is_number ? json_scan_text(scan, &text) : json_scan_skip(scan);
    if (!decimal_parse_whole(text, whole) || *whole < -1 || *whole > max)
        *whole = BAD_NUMBER;
    return valid;
}

static struct schedule_day_name name_of(const struct reader *reader, size_t day)
{
    bool has_switch = reader->list != &reader->days;
    return schedule_day_name(has_switch,
                             has_switch ? (uint32_t)(reader->list - reader->switches) : 0, day);
}

static bool take_sender(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    size_t day = reader->list->scanned.day_count - 1;
    int32_t *count = &reader->list->notes[day].sender_count;
    if (*count == OPTICS_PORTS_MAX)
        return source_fail(scan->source, "%s has more senders than the limit of %d ports",
                           name_of(reader, day).text, OPTICS_PORTS_MAX);
    int64_t sender = 0;
    bool valid = take_whole(scan, OPTICS_PORTS_MAX, &sender);
    reader->senders[(*count)++] = (int16_t)sender;
    return valid;
}

static bool take_day_member(struct json_scan *scan, struct span key, void *context)
{
    struct reader *reader = context;
    size_t day = reader->list->scanned.day_count - 1;
    struct day_notes *notes = &reader->list->notes[day];
    bool is_from = span_is(key, "from");
    if (!is_from && !span_is(key, "duration_ns"))
        return json_scan_skip(scan);
    bool *is_seen = is_from ? &notes->has_from : &notes->has_duration;
    if (*is_seen)
        return source_fail(scan->source, "%s: \"%s\" is given twice", name_of(reader, day).text,
                           key.data);
    *is_seen = true;
    if (!is_from)
        return take_whole(scan, OPTICS_TIME_MAX, &reader->list->scanned.days[day].duration);
    if (json_scan_peek(scan) != '[')
        return json_scan_skip(scan);
    notes->sender_count = 0;
    return json_scan_list(scan, take_sender, reader);
}

static bool take_day(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    struct schedule_switch *scanned = &reader->list->scanned;
    if (reader->all_days++ == DAYS_MAX || reader->all_senders > SCHEDULE_CELLS_MAX)
        return source_fail(scan->source, "more than the limit of %d days, or %d days times ports",
                           DAYS_MAX, SCHEDULE_CELLS_MAX);
    if (json_scan_peek(scan) == ']')
        return json_scan_expected(scan, "another day");
    bool is_object = json_scan_peek(scan) == '{';
    reader->list->notes =
        mem_grow(reader->list->notes, scanned->day_count, sizeof *reader->list->notes);
    struct day_notes *notes = &reader->list->notes[scanned->day_count];
    *notes = (struct day_notes){.line = scan->source->line, .sender_count = -1};
    struct schedule_day *day = mem_append(scanned->days, scanned->day_count);
    *day = (struct schedule_day){.duration = BAD_NUMBER};
    if (!(is_object ? json_scan_object(scan, take_day_member, reader) : json_scan_skip(scan)))
        return false;
    size_t count = (size_t)MAX(notes->sender_count, 0);
    day->from = memcpy(mem_array(int16_t, count), reader->senders, count * sizeof *day->from);
    reader->all_senders += count;
    return true;
}

static bool take_days(struct json_scan *scan, struct reader *reader, struct day_list *list)
{
    reader->list = list;
    list->is_given = true;
    return json_scan_list(scan, take_day, reader);
}

static bool take_switch_member(struct json_scan *scan, struct span key, void *context)
{
    struct reader *reader = context;
    size_t k = reader->switch_count - 1;
    if (!span_is(key, "days") || json_scan_peek(scan) != '[')
        return json_scan_skip(scan);
    if (reader->switches[k].is_given)
        return source_fail(scan->source, "switch %zu: \"days\" is given twice", k);
    return take_days(scan, reader, &reader->switches[k]);
}

static bool take_switch(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    if (json_scan_peek(scan) == ']')
        return json_scan_expected(scan, "another switch");
    return reader->switch_count++ < OPTICS_SWITCHES_MAX && json_scan_peek(scan) == '{'
               ? json_scan_object(scan, take_switch_member, reader)
               : json_scan_skip(scan);
}

static const char *stated_format(const struct reader *reader)
{
    return json_string_value(json_object_get(reader->head, "format")) ?: "";
}

static bool check_format(const struct reader *reader, struct error *error)
{
    struct span stated = span_of(stated_format(reader));
    bool is_later =
        span_starts_with(stated, "ocs-schedule/") && !span_is(stated, SCHEDULE_FORMAT_1);
    return json_document_check_format(reader->head,
                                      is_later ? SCHEDULE_FORMAT_2 : SCHEDULE_FORMAT_1, error);
}

/* In the head, an empty array stands for the days or the switches. */
static bool take_member(struct json_scan *scan, struct span key, void *context)
{
    struct reader *reader = context;
    if (strlen(key.data) < key.size)
        return source_fail(scan->source, "a key holds a NUL byte");
    if (json_object_get(reader->head, key.data))
        return source_fail(scan->source, "\"%.*s\" is given twice", SPAN_BRIEF(key));
    bool is_days = strcmp(key.data, "days") == 0 && json_scan_peek(scan) == '[';
    bool is_switches = strcmp(key.data, "switches") == 0 && json_scan_peek(scan) == '[';
    json_t *value = is_days || is_switches ? json_array() : json_scan_tree(scan, HEAD_SIZE_MAX);
    if (!value)
        return false;
    json_object_set_new_nocheck(reader->head, key.data, value);
    reader->head_size += key.size + json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
    if (reader->head_size > HEAD_SIZE_MAX)
        return source_fail(scan->source, "all but the days is longer than the limit of %d MiB",
                           HEAD_SIZE_MAX >> 20);
    if (is_days)
        return take_days(scan, reader, &reader->days);
    if (is_switches)
        return json_scan_list(scan, take_switch, reader);
    return check_format(reader, scan->source->error) || source_error_at(scan->source);
}

static bool scan_file(struct reader *reader)
{
    AUTO(json_scan_free) struct json_scan scan = {.source = &reader->source};
    if (!json_scan_find_start(scan.source))
        return source_fail(scan.source, "it is empty, and no schedule");
    return json_scan_object(&scan, take_member, reader) &&
           (json_scan_is_at_end(&scan) ||
            json_scan_expected(&scan, "nothing after the schedule")) &&
           !reader->source.failed;
}

/* Other writers may spell a whole number as 1e10 or 90000.0. */
static bool get_whole(struct reader *reader, const char *key, int64_t min, int64_t max,
                      int64_t *whole)
{
    const json_t *value = json_object_get(reader->head, key);
    if (!value)
        return source_fail(&reader->source, "\"%s\" is missing", key);
    double real = json_number_value(value);
    bool is_whole = json_is_number(value) && real == floor(real) && fabs(real) <= 2 * (double)max;
    if (is_whole)
        *whole = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
    return (is_whole && *whole >= min && *whole <= max) ||
           source_fail(&reader->source, "\"%s\" must be a whole number from %jd to %jd", key,
                       (intmax_t)min, (intmax_t)max);
}

static bool read_numbers(struct reader *reader)
{
    struct schedule *schedule = reader->schedule;
    int64_t ports = 0, rate = 0, packet_rate = 0;
    bool valid =
        get_whole(reader, "ports", 0, OPTICS_PORTS_MAX, &ports) &&
        get_whole(reader, "rate_bps", 1, RATE_MAX, &rate) &&
        get_whole(reader, "night_ns", 0, OPTICS_TIME_MAX, &schedule->optics.night) &&
        get_whole(reader, "total_ns", 0, OPTICS_TIME_MAX, &schedule->total) &&
        (!json_fields_get(reader->head, "lower_bound_ns") ||
         get_whole(reader, "lower_bound_ns", 0, OPTICS_TIME_MAX, &schedule->lower_bound)) &&
        (!json_fields_get(reader->head, "packet_rate_bps") ||
         get_whole(reader, "packet_rate_bps", 0, RATE_MAX, &packet_rate));
    schedule->ports = (uint32_t)ports;
    schedule->optics.rate = (double)rate;
    schedule->optics.packet_rate = (double)packet_rate;
    return valid;
}

static bool read_labels(struct source *source, const json_t *labels, struct schedule *schedule)
{
    if (!json_is_array(labels) || json_array_size(labels) != schedule->ports)
        return source_fail(source, "\"labels\" must be an array of %u names", schedule->ports);
    schedule->labels = mem_array(char *, schedule->ports);
    for (uint32_t port = 0; port < schedule->ports; port++) {
        const char *label = json_string_value(json_array_get(labels, port));
        if (!label)
            return source_fail(source, "the label of port %u must be a string", port);
        schedule->labels[port] = escape_to_name(span_of(label));
    }
    return true;
}

static bool read_other_members(struct source *source, const json_t *head, struct schedule *schedule)
{
    const json_t *algo = json_fields_get(head, "algo");
    const json_t *multicast = json_fields_get(head, "multicast");
    const json_t *labels = json_fields_get(head, "labels");
    if (algo && !json_is_string(algo))
        return source_fail(source, "\"algo\" must be a string");
    if (multicast && !json_is_boolean(multicast))
        return source_fail(source, "\"multicast\" must be true or false");
    schedule->algo = algo ? escape_to_name(span_of(json_string_value(algo))) : NULL;
    schedule->optics.multicast = json_is_true(multicast);
    return !labels || read_labels(source, labels, schedule);
}

static bool check_day(struct reader *reader, size_t index)
{
    const struct schedule_day *day = &reader->list->scanned.days[index];
    struct source *source = &reader->source;
    int32_t ports = (int32_t)reader->schedule->ports;
    source->line = reader->list->notes[index].line;
    if (day->duration < 0)
        return source_fail(source, "%s: \"duration_ns\" must be a whole number from 0 to %jd",
                           name_of(reader, index).text, (intmax_t)OPTICS_TIME_MAX);
    if (reader->list->notes[index].sender_count != ports)
        return source_fail(source, "%s: \"from\" must be an array of %d senders",
                           name_of(reader, index).text, ports);
    for (int32_t receiver = 0; receiver < ports; receiver++)
        if (day->from[receiver] == BAD_NUMBER || day->from[receiver] >= ports)
            return source_fail(source,
                               "%s: the sender of receiver %d must be -1 or a port below %d",
                               name_of(reader, index).text, receiver, ports);
    return true;
}

/* Checks a list's days, and moves them to switch `k` of the schedule. */
static bool adopt_list(struct reader *reader, struct day_list *list, uint32_t k)
{
    reader->list = list;
    for (size_t day = 0; day < list->scanned.day_count; day++)
        if (!check_day(reader, day))
            return false;
    reader->schedule->switches[k] = list->scanned;
    list->scanned = (struct schedule_switch){0};
    return true;
}

static void free_list(struct day_list *list)
{
    schedule_switch_free(&list->scanned);
    free(list->notes);
}

/* In the first format, "switches" and "reconfigure" are unknown keys like any other. */
static bool read_only_switch(struct reader *reader)
{
    if (reader->days.is_given)
        return adopt_list(reader, &reader->days, 0);
    if (reader->switch_count)
        return source_fail(&reader->source,
                           "\"switches\" needs \"format\":\"" SCHEDULE_FORMAT_2 "\"");
    return source_fail(&reader->source, "\"days\" must be an array");
}

static bool read_switches(struct reader *reader)
{
    struct source *source = &reader->source;
    struct optics *optics = &reader->schedule->optics;
    if (json_object_get(reader->head, "days"))
        return source_fail(source, "the format is " SCHEDULE_FORMAT_2
                                   ", where \"days\" belongs in each of \"switches\"");
    const char *which = json_string_value(json_object_get(reader->head, "reconfigure")) ?: "";
    optics->reconfigure =
        strcmp(which, "all") ? OPTICS_RECONFIGURE_CHANGED : OPTICS_RECONFIGURE_ALL;
    if (strcmp(which, optics_reconfigure_name(optics)) != 0)
        return source_fail(source, "\"reconfigure\" must be \"all\" or \"changed\"");
    if (!reader->switch_count || reader->switch_count > OPTICS_SWITCHES_MAX)
        return source_fail(source, "\"switches\" must be an array of 1 to %d switches",
                           OPTICS_SWITCHES_MAX);
    optics->switches = (uint32_t)reader->switch_count;
    for (uint32_t k = 0; k < optics->switches; k++)
        if (!reader->switches[k].is_given)
            return source_fail(source, "switch %u must be an object with an array \"days\"", k);
    for (uint32_t k = 0; k < optics->switches; k++)
        if (!adopt_list(reader, &reader->switches[k], k))
            return false;
    return true;
}

struct schedule *schedule_read(struct input *input, struct error *error)
{
    struct schedule *schedule = mem_new(struct schedule);
    struct reader reader = {
        .source.size_limit = TEXT_SIZE_MAX, .schedule = schedule, .head = json_object()};
    source_start(&reader.source, input, error);
    lines_set_limit(reader.source.lines, TEXT_SIZE_MAX);
    bool valid = scan_file(&reader);
    reader.source.line = 0; /* a fault in the head is reported for the file as a whole */
    valid =
        valid && read_numbers(&reader) && read_other_members(&reader.source, reader.head, schedule);
    valid = valid &&
            (strcmp(stated_format(&reader), SCHEDULE_FORMAT_2) == 0 ? read_switches(&reader)
                                                                    : read_only_switch(&reader));
    source_close(&reader.source);
    json_decref(reader.head);
    free_list(&reader.days);
    for (uint32_t k = 0; k < OPTICS_SWITCHES_MAX; k++)
        free_list(&reader.switches[k]);
    if (valid)
        return schedule;
    schedule_destroy(schedule);
    return NULL;
}

/* Ends the scan at the first member that only a schedule has. */
static bool look_for_schedule(struct json_scan *scan, struct span key, void *context)
{
    bool *found = context;
    struct span format = {"", 0};
    if (span_is(key, "format"))
        return json_scan_text(scan, &format) &&
               !(*found = span_starts_with(format, "ocs-schedule/"));
    *found = span_is(key, "days") && json_scan_peek(scan) == '[';
    return !*found && json_scan_skip(scan);
}

bool schedule_read_recognise(struct input *input)
{
    AUTO(buf_free) struct buf text = {0};
    input_peek_text(input, PEEK_SIZE, &text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\r')
            text.data[i] = '\n';
    struct span json = span_of(buf_text(&text)); /* a capture ends here at its first NUL */
    scan_text(&json, "\xef\xbb\xbf");            /* a byte order mark */
    json_document_skip_preamble(&json);
    AUTO(json_scan_free) struct json_scan scan = {0};
    json_scan_start(&scan, json);
    bool found = false;
    json_scan_object(&scan, look_for_schedule, &found);
    return found;
}
