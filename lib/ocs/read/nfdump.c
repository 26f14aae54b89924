#include "ocs/read/nfdump.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "ocs/plural.h"
#include "ocs/read/ip_traffic.h"

#define DAY (86400 * SECOND)

enum { DAYS_MAX = 10000 };

struct nfdump {
    struct ip_traffic traffic;
    int64_t *durations; /* of the builder's flows, if they are to be spread */
    uint64_t scaled;    /* amounts that nfdump has rounded */
    uint64_t undated;
};

static const char *const field_phrases[NFDUMP_FIELD_COUNT] = {
    "source", "destination", "bytes", "reverse bytes", "start", "end", "duration", "event time",
};

enum nfdump_field nfdump_find_key(struct span key)
{
    static const struct {
        const char *key;
        enum nfdump_field field;
    } keys[] = {
        {"src4_addr", NFDUMP_SRC}, {"src6_addr", NFDUMP_SRC},  {"dst4_addr", NFDUMP_DST},
        {"dst6_addr", NFDUMP_DST}, {"in_bytes", NFDUMP_BYTES}, {"out_bytes", NFDUMP_REVERSE_BYTES},
        {"first", NFDUMP_FIRST},   {"t_first", NFDUMP_FIRST},  {"last", NFDUMP_LAST},
        {"t_last", NFDUMP_LAST},
    };
    for (size_t i = 0; key.size && i < ARRAY_LENGTH(keys); i++)
        if (key.data[0] == keys[i].key[0] && span_is(key, keys[i].key))
            return keys[i].field;
    return NFDUMP_FIELD_COUNT;
}

bool nfdump_is_empty_notice(struct span line)
{
    if (!scan_text(&line, "No matching flows") && !scan_text(&line, "No matched flows"))
        return false;
    scan_blanks(&line);
    return !line.size || !isalnum((unsigned char)line.data[0]); /* or it is part of a title */
}

bool nfdump_is_binary(struct span start)
{
    return start.size > 3 && !start.data[3] && span_starts_with(start, "\x0c\xa5");
}

struct nfdump *nfdump_create(struct builder *builder)
{
    struct nfdump *export = mem_new(struct nfdump);
    export->traffic.builder = builder;
    export->traffic.noun = "flow";
    export->traffic.merges = !builder->wants_flows;
    builder_set_kind(builder, READ_NFDUMP);
    return export;
}

static bool fail_value(struct nfdump *export, const struct span *values, enum nfdump_field field,
                       const char *fault)
{
    return source_fail(&export->traffic.builder->source, "%s: '%.*s' %s", field_phrases[field],
                       SPAN_BRIEF(values[field]), fault);
}

/* nfdump prints the unspecified address for one that a record lacks, or that -A has dropped. */
static bool is_unspecified(const struct subnet *address)
{
    static const uint8_t zeros[sizeof address->address];
    return memcmp(address->address, zeros, sizeof zeros) == 0;
}

static bool read_address(struct nfdump *export, const struct span *values, enum nfdump_field field,
                         struct subnet *address)
{
    struct span text = values[field];
    if (!text.size || address_map_parse(text, address))
        return true;
    return fail_value(
        export, values, field,
        span_search(text, "..") < text.size
            ? "is an IPv6 address that nfdump has shortened; give nfdump -6, or -o csv"
            : "is not an IP address");
}

/* Without -N, the text has an amount of a million or more as in 1.2 M. */
static bool read_bytes(struct nfdump *export, const struct span *values, enum nfdump_field field,
                       uint64_t *bytes)
{
    static const char *const suffixes[] = {" M", " G", " T"};
    struct span text = values[field];
    AUTO(buf_free) struct buf plain = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(suffixes) && !plain.size; i++) {
        if (field_take_suffix(&text, suffixes[i])) {
            buf_printf(&plain, "%.*se%zu", SPAN_BRIEF(text), 6 + 3 * i);
            text = buf_span(&plain);
            export->scaled++;
        }
    }
    const char *fault = text.size || field == NFDUMP_BYTES
                            ? builder_parse_bytes(export->traffic.builder, text, 1, bytes)
                            : NULL;
    return !fault || fail_value(export, values, field, fault);
}

/* A record that is no event has 1970 for its event time, in the local zone. */
static bool is_unset(struct span text, enum nfdump_field field)
{
    return !text.size || span_is(text, "0") || span_starts_with(text, "0000-") ||
           span_starts_with(text, "1969-") ||
           (field == NFDUMP_EVENT_TIME && span_starts_with(text, "1970-"));
}

/* A date may also be a Unix time, which -o csv-fast has in milliseconds. */
static bool read_date(struct nfdump *export, const struct span *values, enum nfdump_field field,
                      int64_t *date)
{
    struct span text = values[field];
    int scale = text.size == NFDUMP_MILLISECOND_DIGITS && field_is_digits(text) ? 6 : 9;
    if (is_unset(text, field) || (field_parse_date(text, date) && *date >= 0))
        return true;
    return (decimal_parse(text, scale, date) && *date >= 0 && !field_may_be_days(*date)) ||
           fail_value(export, values, field, "is not a date such as 2024-03-01 09:30:00");
}

/* A duration is in seconds, or is as in 2d 03:00:05.250. */
static bool read_duration(struct nfdump *export, const struct span *values, int64_t *duration)
{
    struct span text = values[NFDUMP_DURATION], rest = text;
    uint32_t days = 0;
    bool has_days = scan_number(&rest, DAYS_MAX, &days) && scan_text(&rest, "d");
    bool is_valid =
        field_has(text, ':')
            ? field_parse_clock(has_days ? scan_trim(rest) : text, duration)
            : !table_normalize_number(&export->traffic.builder->table, &text, TABLE_FRACTIONAL) &&
                  decimal_parse(text, 9, duration);
    if (!is_valid || *duration < 0 || *duration > OPTICS_TIME_MAX)
        return fail_value(export, values, NFDUMP_DURATION, "is not a duration");
    *duration += has_days ? days * DAY : 0;
    return true;
}

static bool spreads(const struct builder *builder)
{
    return builder->wants_flows && builder->options->interval;
}

/* Only the times that are needed are read, so a spreadsheet's dates do not keep a sum from being
 * made. */
static bool read_times(struct nfdump *export, const struct span *values, int64_t *first,
                       int64_t *duration)
{
    const struct builder *builder = export->traffic.builder;
    int64_t last = 0;
    if (!builder->wants_flows)
        return true;
    if (!read_date(export, values, values[NFDUMP_FIRST].size ? NFDUMP_FIRST : NFDUMP_EVENT_TIME,
                   first))
        return false;
    export->undated += *first == IP_TRAFFIC_UNDATED;
    if (!spreads(builder) || *first == IP_TRAFFIC_UNDATED)
        return true;
    if (values[NFDUMP_DURATION].size)
        return read_duration(export, values, duration);
    bool is_valid = read_date(export, values, NFDUMP_LAST, &last);
    *duration = MAX(last, *first) - *first;
    return is_valid;
}

static bool add_transfer(struct nfdump *export, const struct ip_transfer *transfer,
                         int64_t duration)
{
    const struct builder *builder = export->traffic.builder;
    uint32_t index = builder->flows->count;
    if (!transfer->bytes)
        return true;
    if (is_unspecified(&transfer->src) || is_unspecified(&transfer->dst))
        ip_traffic_count(&export->traffic, IP_CLASS_UNADDRESSED, transfer->bytes);
    else if (!ip_traffic_add(&export->traffic, transfer))
        return false;
    if (spreads(builder) && builder->flows->count > index)
        *mem_append(export->durations, index) = duration;
    return true;
}

bool nfdump_add(struct nfdump *export, const struct span values[NFDUMP_FIELD_COUNT])
{
    struct ip_transfer forward = {.date = IP_TRAFFIC_UNDATED};
    uint64_t reverse_bytes = 0;
    int64_t duration = 0;
    if (!read_address(export, values, NFDUMP_SRC, &forward.src) ||
        !read_address(export, values, NFDUMP_DST, &forward.dst) ||
        !read_bytes(export, values, NFDUMP_BYTES, &forward.bytes) ||
        !read_bytes(export, values, NFDUMP_REVERSE_BYTES, &reverse_bytes) ||
        !read_times(export, values, &forward.date, &duration))
        return false;
    struct ip_transfer reverse = {forward.date, reverse_bytes, .src = forward.dst,
                                  .dst = forward.src};
    return add_transfer(export, &forward, duration) && add_transfer(export, &reverse, duration);
}

/* Adds a flow for each interval that `whole` lasts into, with that interval's share of the bytes.
 */
static void add_shares(struct flows *flows, struct flow whole, int64_t duration, int64_t interval)
{
    struct flow share = whole;
    for (uint64_t sent = 0; sent < whole.bytes; sent += share.bytes) {
        int64_t next = (share.start / interval + 1) * interval, elapsed = next - whole.start;
        share.bytes = elapsed >= duration ? whole.bytes - sent
                                          : (uint64_t)((unsigned __int128)whole.bytes *
                                                       (uint64_t)elapsed / (uint64_t)duration) -
                                                sent;
        if (share.bytes)
            flows_add(flows, share);
        share.start = next;
    }
}

static bool spread(struct builder *builder, const int64_t *durations)
{
    struct flows *flows = builder->flows;
    int64_t interval = builder->options->interval, count = 0;
    for (uint32_t i = 0; i < flows->count; i++) {
        int64_t start = flows->each[i].start;
        if (durations[i] > OPTICS_TIME_MAX - start)
            return source_fail(&builder->source, "the flows span over 30 years");
        count += (start % interval + MAX(durations[i] - 1, 0)) / interval + 1;
        if (count > builder->flows_max)
            return builder_fail_flows(builder);
    }
    AUTO_FREE struct flow *wholes = flows->each;
    uint32_t whole_count = flows->count;
    flows->each = NULL;
    flows->count = 0;
    for (uint32_t i = 0; i < whole_count; i++)
        add_shares(flows, wholes[i], durations[i], interval);
    return true;
}

static void complete(struct nfdump *export)
{
    struct builder *builder = export->traffic.builder;
    struct ip_amount all = export->traffic.all;
    builder->source.line = 0;
    if (all.count && all.count == export->traffic.by_class[IP_CLASS_UNADDRESSED].count) {
        source_fail(&builder->source,
                    "no flow has both a source and a destination; nfdump -A needs srcip,dstip");
        return;
    }
    ip_traffic_finish(&export->traffic);
    if (export->scaled)
        source_warn(&builder->source,
                    "nfdump has rounded %" PRIu64 " amount%s, as in 1.2 M; -N or -o csv has them "
                    "in full",
                    export->scaled, plural(export->scaled));
    if (export->undated)
        source_warn(&builder->source,
                    "took the first start for %" PRIu64 " record%s without one; "
                    "nfdump -o csv or -o line prints the starts",
                    export->undated, plural(export->undated));
    if (export->durations)
        spread(builder, export->durations);
}

bool nfdump_finish(struct nfdump *export)
{
    const struct source *source = &export->traffic.builder->source;
    if (!source->failed)
        complete(export);
    ip_traffic_free(&export->traffic);
    free(export->durations);
    free(export);
    return !source->failed;
}
