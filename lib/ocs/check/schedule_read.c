/* As one tree of JSON, a schedule would take ten times the size of its file. So the array of days
 * is cut out, the rest is parsed, and then each day by itself. */
#include "ocs/check/schedule_read.h"

#include <math.h>
#include <poll.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/json_document.h"
#include "io/text.h"

#define RATE_MAX INT64_C(1000000000000000)

enum {
    TEXT_SIZE_MAX = 1 << 30,  /* `plan` writes up to two thirds of it */
    HEAD_SIZE_MAX = 10 << 20, /* the longest labels take 8 MB */
    DAY_SIZE_MAX = 1 << 20,
    GLANCE_SIZE = 1 << 20, /* enough to get past the labels, if the keys are in any order */
};

struct reader {
    struct span text;
    struct timetable *timetable;
    int line; /* of the fault, if it is known */
};

static size_t closing_quote(struct span text, size_t opening)
{
    size_t at = opening + 1;
    while (at < text.size && text.data[at] != '"')
        at += text.data[at] == '\\' ? 2 : 1;
    return at;
}

static bool take_days_key(struct span *rest)
{
    return scan_text(rest, "\"days\"") && scan_text(rest, ":") && scan_text(rest, "[");
}

/* What is between the brackets of the outer object's "days", or else the empty end of `text`. */
static struct span find_days(struct span text)
{
    const char *start = NULL;
    int depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (byte == '"') {
            struct span rest = span_skip(text, at);
            if (depth == 1 && take_days_key(&rest))
                start = text.data + text.size - rest.size;
            at = closing_quote(text, at);
        } else if (byte == '[' || byte == '{') {
            depth++;
        } else if ((byte == ']' || byte == '}') && --depth == 1 && start) {
            return (struct span){start, (size_t)(text.data + at - start)};
        }
    }
    return (struct span){text.data + text.size, 0};
}

static int count_newlines(const char *start, const char *end)
{
    int count = 0;
    for (const char *at = start; at < end; at++)
        count += *at == '\n';
    return count;
}

/* The newlines of the days stay, so that a later fault keeps its line. */
static json_t *parse_head(struct reader *reader, struct span days, struct error *error)
{
    if (reader->text.size - days.size > HEAD_SIZE_MAX) {
        error_input(error, "the days are cut short, or the rest is longer than the limit of %d MiB",
                    HEAD_SIZE_MAX >> 20);
        return NULL;
    }
    size_t before = (size_t)(days.data - reader->text.data);
    struct buf text = {0};
    buf_add(&text, (struct span){reader->text.data, before});
    for (int n = count_newlines(days.data, days.data + days.size); n > 0; n--)
        buf_add_byte(&text, '\n');
    buf_add(&text, span_skip(reader->text, before + days.size));
    json_t *head = json_document_parse(buf_span(&text), &reader->line, error);
    buf_free(&text);
    return head;
}

/* Other writers may spell a whole number as 1e10 or 90000.0. */
static bool to_whole(const json_t *value, int64_t min, int64_t max, int64_t *whole)
{
    double real = json_number_value(value);
    if (!json_is_number(value) || real != floor(real) || fabs(real) > 2 * (double)OPTICS_TIME_MAX)
        return false;
    *whole = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
    return *whole >= min && *whole <= max;
}

static bool get_whole(const json_t *object, const char *key, int64_t min, int64_t max,
                      int64_t *whole, struct error *error)
{
    const json_t *value = json_object_get(object, key);
    if (!value)
        return error_input(error, "\"%s\" is missing", key);
    return to_whole(value, min, max, whole) ||
           error_input(error, "\"%s\" must be a whole number from %jd to %jd", key, (intmax_t)min,
                       (intmax_t)max);
}

static const json_t *get_optional(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static bool read_numbers(struct schedule *schedule, const json_t *head, struct error *error)
{
    int64_t ports = 0, rate = 0, packet_rate = 0;
    bool valid =
        get_whole(head, "ports", 0, OPTICS_PORTS_MAX, &ports, error) &&
        get_whole(head, "rate_bps", 1, RATE_MAX, &rate, error) &&
        get_whole(head, "night_ns", 0, OPTICS_TIME_MAX, &schedule->optics.night, error) &&
        get_whole(head, "total_ns", 0, OPTICS_TIME_MAX, &schedule->total, error) &&
        (!get_optional(head, "lower_bound_ns") ||
         get_whole(head, "lower_bound_ns", 0, OPTICS_TIME_MAX, &schedule->lower_bound, error)) &&
        (!get_optional(head, "packet_rate_bps") ||
         get_whole(head, "packet_rate_bps", 0, RATE_MAX, &packet_rate, error));
    schedule->ports = valid ? (uint32_t)ports : 0;
    schedule->optics.rate = (double)rate;
    schedule->optics.packet_rate = (double)packet_rate;
    return valid;
}

static char *copy_name(const json_t *name)
{
    return escape_to_name(span_of(json_string_value(name)));
}

static bool read_labels(struct timetable *timetable, const json_t *labels, struct error *error)
{
    uint32_t ports = timetable->schedule->ports;
    if (!json_is_array(labels) || json_array_size(labels) != ports)
        return error_input(error, "\"labels\" must be an array of %u names", ports);
    timetable->labels = mem_array(char *, ports);
    for (uint32_t port = 0; port < ports; port++) {
        if (!json_is_string(json_array_get(labels, port)))
            return error_input(error, "the label of port %u must be a string", port);
        timetable->labels[port] = copy_name(json_array_get(labels, port));
    }
    return true;
}

static bool read_extras(struct timetable *timetable, const json_t *head, struct error *error)
{
    const json_t *algo = get_optional(head, "algo");
    const json_t *multicast = get_optional(head, "multicast");
    const json_t *labels = get_optional(head, "labels");
    if (algo && !json_is_string(algo))
        return error_input(error, "\"algo\" must be a string");
    if (multicast && !json_is_boolean(multicast))
        return error_input(error, "\"multicast\" must be true or false");
    timetable->algo = algo ? copy_name(algo) : NULL;
    timetable->schedule->optics.multicast = json_is_true(multicast);
    return !labels || read_labels(timetable, labels, error);
}

static bool read_senders(int16_t *senders, uint32_t ports, const json_t *from, struct error *error)
{
    if (!json_is_array(from) || json_array_size(from) != ports)
        return error_input(error, "\"from\" must be an array of %u senders", ports);
    for (uint32_t receiver = 0; receiver < ports; receiver++) {
        int64_t sender = 0;
        if (!to_whole(json_array_get(from, receiver), -1, (int64_t)ports - 1, &sender))
            return error_input(error, "the sender of receiver %u must be -1 or a port below %u",
                               receiver, ports);
        senders[receiver] = (int16_t)sender;
    }
    return true;
}

static bool add_day(struct schedule *schedule, const json_t *object, struct error *error)
{
    struct schedule_day *day = mem_append(schedule->days, schedule->day_count);
    day->from = mem_array(int16_t, schedule->ports);
    return (get_whole(object, "duration_ns", 0, OPTICS_TIME_MAX, &day->duration, error) &&
            read_senders(day->from, schedule->ports, json_object_get(object, "from"), error)) ||
           error_context(error, "day %zu", schedule->day_count - 1);
}

/* On failure, `rest` starts at the fault or at its day. */
static bool take_day(struct schedule *schedule, struct span *rest, struct error *error)
{
    if (schedule->day_count && !scan_text(rest, ","))
        return error_input(error, "bad JSON: no comma after day %zu", schedule->day_count - 1);
    scan_blanks(rest);
    json_error_t fault;
    json_t *day = json_loadb(rest->data, MIN(rest->size, DAY_SIZE_MAX),
                             JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (!day && fault.position >= DAY_SIZE_MAX)
        return error_input(error, "day %zu is longer than the limit of %d MiB", schedule->day_count,
                           DAY_SIZE_MAX >> 20);
    bool valid = day ? add_day(schedule, day, error)
                     : error_input(error, "day %zu: bad JSON: %s", schedule->day_count, fault.text);
    if (valid || !day)
        *rest = span_skip(*rest, MIN((size_t)fault.position, rest->size));
    json_decref(day);
    return valid;
}

static bool read_days(struct reader *reader, const json_t *uncut, struct span cut,
                      struct error *error)
{
    struct schedule *schedule = reader->timetable->schedule;
    if (!json_is_array(uncut))
        return error_input(error, "\"days\" must be an array");
    for (size_t i = 0; i < json_array_size(uncut); i++) /* the key was spelt with an escape */
        if (!add_day(schedule, json_array_get(uncut, i), error))
            return false;
    const char *end = cut.data + cut.size;
    for (scan_blanks(&cut); cut.size; scan_blanks(&cut)) {
        if (!take_day(schedule, &cut, error)) {
            reader->line = 1 + count_newlines(reader->text.data, end - cut.size);
            return false;
        }
    }
    return true;
}

static bool read_all(struct reader *reader, struct error *error)
{
    struct span start = reader->text;
    if (!scan_text(&start, "{"))
        return error_input(error, "this is no schedule, which is a JSON object as `plan` writes");
    struct span days = find_days(reader->text);
    json_t *head = parse_head(reader, days, error);
    bool valid = head && json_document_check_format(head, SCHEDULE_FORMAT, error) &&
                 read_numbers(reader->timetable->schedule, head, error) &&
                 read_extras(reader->timetable, head, error) &&
                 read_days(reader, json_object_get(head, "days"), days, error);
    json_decref(head);
    return valid;
}

static struct timetable *parse(struct span text, const char *name, struct error *error)
{
    struct reader reader = {text, mem_new(struct timetable), 0};
    reader.timetable->schedule = mem_new(struct schedule);
    if (text.size ? read_all(&reader, error) : error_input(error, "it is empty, and no schedule"))
        return reader.timetable;
    if (reader.line > 0)
        error_add_context(error, "%s:%d", name, reader.line);
    else
        error_add_context(error, "%s", name);
    timetable_destroy(reader.timetable);
    return NULL;
}

static bool opens_object(struct buf *text)
{
    text_blank_above_json(text);
    struct span start = buf_span(text);
    return scan_text(&start, "{");
}

/* Stops early if no days begin in time, as the start is then enough for parse() to refuse. */
static bool read_text(struct input *input, struct buf *text, struct error *error)
{
    bool has_begun = false;
    for (enum input_status flow; (flow = input_read(input, text, error)) != INPUT_END;) {
        if (flow == INPUT_ERROR)
            return false;
        if (flow == INPUT_WAIT)
            file_wait(input_fd(input), POLLIN, NEVER);
        if (text->size > TEXT_SIZE_MAX)
            return error_input(error, "%s: longer than the limit of %d GiB", input_name(input),
                               TEXT_SIZE_MAX >> 30);
        if (has_begun || text->size <= HEAD_SIZE_MAX)
            continue;
        has_begun = opens_object(text) && span_search(buf_span(text), "\"days\"") < text->size;
        if (!has_begun)
            return true;
    }
    text_blank_above_json(text);
    return true;
}

struct timetable *timetable_read(struct input *input, struct error *error)
{
    struct buf text = {0};
    struct timetable *timetable =
        read_text(input, &text, error) ? parse(buf_span(&text), input_name(input), error) : NULL;
    buf_free(&text);
    input_close(input);
    return timetable;
}

void timetable_destroy(struct timetable *timetable)
{
    if (!timetable)
        return;
    for (uint32_t port = 0; timetable->labels && port < timetable->schedule->ports; port++)
        free(timetable->labels[port]);
    free(timetable->labels);
    free(timetable->algo);
    schedule_destroy(timetable->schedule);
    free(timetable);
}

bool timetable_recognise(struct input *input)
{
    struct buf text = {0};
    buf_add(&text, input_peek(input, GLANCE_SIZE));
    struct span start = opens_object(&text) ? buf_span(&text) : span_of("");
    struct span days = span_skip(start, span_search(start, "\"days\""));
    bool is_schedule = span_search(start, "\"ocs-schedule/") < start.size || take_days_key(&days);
    buf_free(&text);
    return is_schedule;
}
