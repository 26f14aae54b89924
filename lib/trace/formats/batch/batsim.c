/* A workload of the simulator Batsim: one JSON object, with jobs and with the profiles that say how
 * long they run. Either may come first, so the jobs wait in a sorter until the file has ended. */
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/json_scan.h"
#include "trace/formats/reader.h"

enum { NESTING_MAX = 100 }; /* of sequences */

/* What stands for a profile's duration until it is known, or if it has none. */
enum { NOT_SUMMED = -1, UNDEFINED = -2, NEEDS_PLATFORM = -3, INVALID = -4 };

struct profile {
    int64_t duration;
    int64_t repeat;
    struct buf sequence; /* words */
};

enum key { ID, SUBMIT, CPUS, PROFILE, LIMIT, USER, TYPE, DELAY, REPEAT, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"id",   "subtime", "res",   "profile", "walltime",
                                            "user", "type",    "delay", "repeat"};

struct parser {
    struct reader *reader;
    struct sorter *jobs; /* by line. A row's `object` is the name of its profile */
    bool has_jobs;
    struct intern names;
    struct profile *profiles; /* by the number of the name */

    /* These are of the current job or profile, which may span lines. */
    struct buf values[KEY_COUNT];
    struct buf sequence;
    struct buf record;
};

static bool recognise(struct reader *reader)
{
    return reader->has_workload && reader_opens_json(reader);
}

static bool take_value(struct json_scan *json, struct span name, void *context)
{
    struct parser *parser = context;
    char first = json_scan_peek(json);
    if (span_is(name, "seq") && first == '[')
        return json_scan_words(json, &parser->sequence);
    if (span_is(name, "nb")) /* as early versions called it */
        name = span_of(keys[REPEAT]);
    enum key key = 0;
    while (key < KEY_COUNT && !span_is(name, keys[key]))
        key++;
    struct span text;
    if (key == KEY_COUNT || (key == USER && first != '"'))
        return json_scan_skip(json);
    if (!json_scan_text(json, &text))
        return false;
    if (parser->values[key].size)
        return source_fail(json->source, "the key %s occurs twice", keys[key]);
    buf_add(&parser->values[key], text);
    return true;
}

static bool take_values(struct json_scan *json, struct parser *parser, struct span *values)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        parser->values[key].size = 0;
    parser->sequence.size = 0;
    bool taken = json_scan_object(json, take_value, parser);
    for (enum key key = 0; key < KEY_COUNT; key++)
        values[key] = parser->values[key].size ? buf_span(&parser->values[key]) : span_of("");
    return taken;
}

static bool parse_job(struct reader *reader, const struct span *values, struct row *row)
{
    int64_t cpus = 0;
    if (!reader_time(reader, values[SUBMIT], 9, &row->submit) ||
        (values[LIMIT].size && !reader_time(reader, values[LIMIT], 9, &row->batch.requested)))
        return false;
    if (!decimal_parse_whole(values[CPUS], &cpus) || cpus < 1)
        return reader_skip_value(reader, "`res` is not a whole number from 1 up", values[CPUS]);
    row->cpus = (double)cpus;
    row->batch.requested = MAX(row->batch.requested, 0); /* -1 is no limit */
    return true;
}

static bool take_job(struct json_scan *json, void *context)
{
    struct parser *parser = context;
    struct span values[KEY_COUNT];
    json_scan_peek(json);
    uint64_t line = json->source->line;
    if (!take_values(json, parser, values))
        return false;
    struct row row = {.job = values[ID], .user = values[USER], .object = values[PROFILE]};
    if (parse_job(parser->reader, values, &row)) {
        row.duration = row.submit < 0 ? 0 : row.submit; /* a record has no place for the latter */
        row_encode(&row, &parser->record);
        if (row.submit < 0)
            reader_skip(parser->reader, "`subtime` is negative");
        else
            sorter_add(parser->jobs, (int64_t)line, buf_span(&parser->record));
    }
    return true;
}

/* Batsim 5 renamed the types. */
static struct profile parse_profile(const struct span *values, struct span sequence)
{
    struct profile profile = {.duration = NEEDS_PLATFORM, .repeat = 1};
    if (span_is(values[TYPE], "delay") || span_is(values[TYPE], "DelayProfile")) {
        if (!decimal_parse(values[DELAY], 9, &profile.duration) || profile.duration < 0)
            profile.duration = INVALID;
    } else if (span_is(values[TYPE], "composed") ||
               span_is(values[TYPE], "SequentialCompositionProfile")) {
        bool is_valid =
            !values[REPEAT].size ||
            (decimal_parse_whole(values[REPEAT], &profile.repeat) && profile.repeat > 0);
        profile.duration = is_valid && sequence.size ? NOT_SUMMED : INVALID;
        buf_add(&profile.sequence, sequence);
    }
    return profile;
}

static bool take_profile(struct json_scan *json, struct span name, void *context)
{
    struct parser *parser = context;
    struct span values[KEY_COUNT];
    uint32_t count = parser->names.count;
    if (intern_add(&parser->names, name) < count)
        return source_fail(json->source, "two profiles are called '%.*s'", SPAN_BRIEF(name));
    bool taken = take_values(json, parser, values);
    *mem_append(parser->profiles, count) = parse_profile(values, buf_span(&parser->sequence));
    return taken;
}

static bool take_member(struct json_scan *json, struct span name, void *context)
{
    struct parser *parser = context;
    struct span text;
    int64_t count = 0;
    if (span_is(name, "jobs")) {
        parser->has_jobs = true;
        return json_scan_list(json, take_job, parser);
    }
    if (span_is(name, "profiles"))
        return json_scan_object(json, take_profile, parser);
    if (!span_is(name, "nb_res"))
        return json_scan_skip(json);
    if (!json_scan_text(json, &text) || !decimal_parse_whole(text, &count) || count < 0 ||
        count > ROW_COUNT_MAX)
        return source_fail(json->source, "`nb_res` is not a whole number from 0 to a billion");
    parser->reader->machine.cpus = (uint32_t)count;
    return true;
}

/* A sequence is INVALID while it is being summed, and so stays that if it contains itself. */
static int64_t duration_of(struct parser *parser, struct span name, unsigned depth)
{
    uint32_t number = intern_find(&parser->names, name);
    if (number == INTERN_ABSENT)
        return UNDEFINED;
    struct profile *profile = &parser->profiles[number];
    if (profile->duration != NOT_SUMMED)
        return profile->duration;
    profile->duration = INVALID;
    int64_t sum = depth < NESTING_MAX ? 0 : INVALID;
    for (struct span rest = buf_span(&profile->sequence), part;
         sum >= 0 && words_next(&rest, &part);) {
        int64_t duration = duration_of(parser, part, depth + 1);
        sum = duration < 0 ? duration : duration > TRACE_TIME_MAX - sum ? INVALID : sum + duration;
    }
    if (sum <= TRACE_TIME_MAX / profile->repeat)
        profile->duration = sum < 0 ? sum : sum * profile->repeat;
    return profile->duration;
}

static void add_job(struct parser *parser, struct row *row)
{
    struct span profile = row->object;
    row->object.size = 0;
    row->submit = row->duration;
    row->duration = duration_of(parser, profile, 0);
    if (row->duration < 0) {
        reader_skip_value(parser->reader,
                          row->duration == UNDEFINED ? "a profile of the job is not defined"
                          : row->duration == INVALID
                              ? "the job's profile has no valid delay or sequence"
                              : "the job's profile is no delay, so only a platform can time it",
                          profile);
        return;
    }
    if (row->batch.requested) /* Batsim kills a job at its walltime */
        row->duration = MIN(row->duration, row->batch.requested);
    reader_add(parser->reader, row);
}

static void add_jobs(struct parser *parser)
{
    struct source *source = &parser->reader->source;
    int64_t line = 0;
    struct row row;
    if (sorter_finish(parser->jobs, source->error))
        for (struct span record; sorter_next(parser->jobs, &line, &record);) {
            source->line = (uint64_t)line;
            row_decode(record, &row);
            add_job(parser, &row);
        }
    source->failed = !sorter_check(parser->jobs, source->error);
}

static void read_all(struct reader *reader)
{
    struct parser parser = {.reader = reader, .jobs = sorter_create(SORTER_BATCH)};
    struct json_scan json = {.source = &reader->source};
    if (json_scan_object(&json, take_member, &parser) && !json_scan_is_at_end(&json))
        json_scan_expected(&json, "the end of the workload");
    if (!parser.has_jobs)
        source_fail(&reader->source, "a Batsim workload needs a list of `jobs`");
    if (!reader->source.failed)
        add_jobs(&parser);
    json_scan_free(&json);
    sorter_destroy(parser.jobs);
    for (uint32_t i = 0; i < parser.names.count; i++)
        buf_free(&parser.profiles[i].sequence);
    free(parser.profiles);
    intern_free(&parser.names);
    for (enum key key = 0; key < KEY_COUNT; key++)
        buf_free(&parser.values[key]);
    buf_free(&parser.sequence);
    buf_free(&parser.record);
}

const struct reader_format format_batsim = {
    "batsim", "an object with jobs and profiles", recognise, read_all,
    .rules = {.starts_at_zero = true, .is_batch_log = true}};
