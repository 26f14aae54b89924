#include "ocs/read/reading.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "ocs/optics.h"

enum { MATRICES_MAX = 10000000 };

static const char *const kind_phrases[] = {
    [READ_MATRIX] = "a matrix",       [READ_FLAT] = "a matrix",     [READ_FLOWS] = "a flow list",
    [READ_COFLOW] = "a coflow trace", [READ_CAPTURE] = "a capture",
};

bool reading_set_kind(struct reading *reading, enum read_kind kind)
{
    struct cursor *source = &reading->source;
    const struct read_options *options = source->options;
    const char *phrase = kind_phrases[kind];
    enum read_kind expected = reading->kind == READ_ANY ? options->kind : reading->kind;
    reading->kind = kind;
    if (expected != READ_ANY && kind != (expected == READ_FLAT ? READ_MATRIX : expected))
        return cursor_fail(source, "this is %s, where %s was expected", phrase,
                           kind_phrases[expected]);
    if ((options->map || options->prefix.is_given) && kind != READ_FLOWS && kind != READ_CAPTURE)
        return cursor_fail(source, "%s has no addresses for --%s", phrase,
                           options->map ? "map" : "prefix");
    if (options->pick && kind != READ_MATRIX)
        return cursor_fail(source,
                           "--pick needs a series of matrices; 'demand --interval' makes one of %s",
                           phrase);
    return !options->unit || kind != READ_CAPTURE ||
           cursor_fail(source, "a capture is in bytes, and takes no --unit");
}

/* Where the decimal mark is a comma, a point before three digits may be for thousands. So may a
 * comma, in a count of bytes. */
static bool may_be_grouped(const struct cursor *source, struct span text, double unit)
{
    if ((source->row.separator != ';' && !source->has_decimal_commas) ||
        text.size < strlen("1.000") || text.size > strlen("100.000") || text.data[0] == '0')
        return false;
    char mark = text.data[text.size - strlen(".000")];
    int64_t digits = 0;
    return (mark == '.' || (mark == ',' && unit == 1)) &&
           decimal_take_plain(text.data + text.size - 3, text.data + text.size, 0, &digits) ==
               text.data + text.size;
}

const char *reading_parse_bytes(struct reading *reading, struct span text, double unit,
                                uint64_t *bytes)
{
    static const char too_large[] = "is more than the limit of 10^18 bytes";
    reading->source.idle_lines = 0;
    if (reading->source.options->unit > 0)
        unit = reading->source.options->unit;
    if (may_be_grouped(&reading->source, text, unit))
        return "may have a mark for thousands; save the numbers without, or with commas between "
               "cells";
    int64_t whole = 0;
    /* A double would lose the last digits of a large count. */
    if (unit == 1 && decimal_parse_whole(text, &whole) && whole >= 0) {
        *bytes = (uint64_t)whole;
        return *bytes > READING_BYTES_MAX ? too_large : NULL;
    }
    double amount = 0;
    if (!cursor_parse_real(&reading->source, text, &amount))
        return "is not a number";
    if (amount < 0)
        return "is negative";
    amount *= unit;
    if (amount > (double)READING_BYTES_MAX)
        return too_large;
    *bytes = (uint64_t)round(amount);
    reading->rounded += (double)*bytes != amount && (unit == 1 || !*bytes);
    return NULL;
}

bool reading_count_bytes(struct reading *reading, uint64_t bytes)
{
    reading->bytes += bytes;
    return reading->bytes <= READING_BYTES_MAX ||
           cursor_fail(&reading->source, "the bytes add up to more than the limit of 10^18");
}

static void add_to_sum(struct reading *reading, struct transfer flow)
{
    if (flow.src == flow.dst)
        reading->local_bytes += flow.bytes;
    else
        *demand_at(reading->sum, flow.src, flow.dst) += flow.bytes;
}

bool reading_add_flow(struct reading *reading, struct transfer flow)
{
    if (reading->sum)
        add_to_sum(reading, flow);
    else if (reading->flows->count < READING_FLOWS_MAX)
        flows_add(reading->flows, flow);
    else
        return cursor_fail(&reading->source, "there are more flows than the limit of %d%s",
                           READING_FLOWS_MAX,
                           reading->kind == READ_CAPTURE ? "; give an --interval" : "");
    return reading_count_bytes(reading, flow.bytes);
}

static bool add_entries(struct reading *reading, const struct demand *matrix, int64_t start)
{
    for (uint32_t src = 0; src < matrix->ports; src++) {
        for (uint32_t dst = 0; dst < matrix->ports; dst++) {
            struct transfer flow = {src, dst, *demand_at(matrix, src, dst), .start = start};
            if (flow.bytes && !reading_add_flow(reading, flow))
                return false;
        }
    }
    return true;
}

static void clear_diagonal(struct reading *reading, struct demand *matrix)
{
    for (uint32_t port = 0; port < matrix->ports; port++) {
        uint64_t *bytes = demand_at(matrix, port, port);
        reading->local_bytes = MIN(reading->local_bytes + *bytes, READING_BYTES_MAX);
        *bytes = 0;
    }
}

/* The first matrix becomes the sum, as a copy of the largest would take 134 MB. */
static bool start_sum(struct reading *reading, struct demand **matrix)
{
    struct demand *sum = reading->sum = *matrix;
    *matrix = NULL;
    for (size_t i = 0; i < (size_t)sum->ports * sum->ports; i++)
        if (!reading_count_bytes(reading, sum->bytes[i]))
            return false;
    return true;
}

static bool add_member(struct reading *reading, struct demand **matrix)
{
    const struct read_options *options = reading->source.options;
    uint32_t ports = (*matrix)->ports;
    if (reading->matrices++ && ports != reading->flows->ports)
        return cursor_fail(&reading->source,
                           "matrix %" PRIu64 " has %" PRIu32 " ports, and the first has %" PRIu32,
                           reading->matrices, ports, reading->flows->ports);
    if (reading->matrices > MATRICES_MAX)
        return cursor_fail(&reading->source, "there are more matrices than the limit of %d",
                           MATRICES_MAX);
    reading->flows->ports = ports;
    if (options->pick && options->pick != reading->matrices)
        return true;
    clear_diagonal(reading, *matrix);
    if (!reading->wants_flows || !options->interval || options->pick)
        return reading->sum ? add_entries(reading, *matrix, 0) : start_sum(reading, matrix);
    int64_t earlier = (int64_t)reading->matrices - 1;
    if (earlier > OPTICS_TIME_MAX / options->interval)
        return cursor_fail(&reading->source, "the series lasts over 30 years at this --interval");
    return add_entries(reading, *matrix, earlier * options->interval);
}

bool reading_add_matrix(struct reading *reading, struct demand *matrix)
{
    bool done = add_member(reading, &matrix);
    demand_destroy(matrix);
    return done;
}

bool reading_set_labels(struct reading *reading, const struct intern *labels)
{
    struct flows *flows = reading->flows;
    if (labels->count != flows->ports)
        return cursor_fail(&reading->source, "there are %" PRIu32 " labels for %" PRIu32 " ports",
                           labels->count, flows->ports);
    flows->labels = flows->labels ?: mem_array(char *, flows->ports);
    for (uint32_t port = 0; port < flows->ports; port++) {
        const char *label = intern_text(labels, port).data;
        flows->labels[port] = flows->labels[port] ?: mem_strdup(label);
        if (strcmp(flows->labels[port], label) != 0)
            return cursor_fail(&reading->source,
                               "matrix %" PRIu64 " has the label '%s' where the first has '%s'",
                               reading->matrices, label, flows->labels[port]);
    }
    return true;
}

/* Labels that only repeat the ports' numbers say nothing. */
static void drop_idle_labels(struct flows *flows)
{
    int64_t number = 0;
    for (uint32_t port = 0; flows->labels && port < flows->ports; port++)
        if (!decimal_parse_whole(span_of(flows->labels[port]), &number) || number != port)
            return;
    for (uint32_t port = 0; flows->labels && port < flows->ports; port++)
        free(flows->labels[port]);
    free(flows->labels);
    flows->labels = NULL;
}

static void label_spare_ports(struct flows *flows, uint32_t ports)
{
    struct intern taken = {0};
    for (uint32_t port = 0; port < flows->ports; port++)
        intern_add(&taken, span_of(flows->labels[port]));
    flows->labels = mem_resize(flows->labels, ports, sizeof *flows->labels);
    for (uint32_t port = flows->ports, serial = 0; port < ports;) {
        char *label = mem_printf("spare%" PRIu32, serial++);
        if (intern_find(&taken, span_of(label)) == INTERN_ABSENT)
            flows->labels[port++] = label;
        else
            free(label);
    }
    intern_free(&taken);
}

static bool widen(struct reading *reading)
{
    struct flows *flows = reading->flows;
    uint32_t ports = reading->source.options->ports ?: flows->ports;
    if (ports < flows->ports)
        return cursor_fail(&reading->source, "it has %" PRIu32 " ports, more than --ports %" PRIu32,
                           flows->ports, ports);
    if (flows->labels)
        label_spare_ports(flows, ports);
    flows->ports = ports;
    return true;
}

static bool conclude(struct reading *reading)
{
    struct cursor *source = &reading->source;
    uint32_t pick = source->options->pick;
    if (pick > reading->matrices)
        return cursor_fail(source, "--pick %" PRIu32 " is beyond the last matrix, number %" PRIu64,
                           pick, reading->matrices);
    drop_idle_labels(reading->flows);
    if (!widen(reading))
        return false;
    if (reading->matrices > 1 && reading->sum && !pick)
        cursor_warn(source, "summed %" PRIu64 " matrices of %" PRIu32 " ports; --pick takes one%s",
                    reading->matrices, reading->sum->ports,
                    reading->wants_flows ? ", and --interval spaces them" : "");
    if (reading->rounded)
        cursor_warn(source,
                    "rounded %" PRIu64 " amount%s to whole bytes; if they are in another unit, "
                    "give --unit",
                    reading->rounded, plural(reading->rounded));
    return true;
}

static void report_local(const struct reading *reading)
{
    if (reading->local_bytes)
        cursor_warn(&reading->source, "left out %" PRIu64 " byte%s from a port to itself",
                    reading->local_bytes, plural(reading->local_bytes));
}

/* Adds the entries of `sum` again: as flows, or to `wider` in its place. */
static void pour_sum(struct reading *reading, struct demand *wider)
{
    struct demand *old = reading->sum;
    reading->sum = wider;
    reading->bytes = 0;
    if (old)
        add_entries(reading, old, 0);
    demand_destroy(old);
}

struct demand *reading_take_demand(struct reading *reading)
{
    struct flows *flows = reading->flows;
    if (!conclude(reading))
        return NULL;
    if (!reading->sum || reading->sum->ports < flows->ports)
        pour_sum(reading, demand_create(flows->ports));
    for (uint32_t i = 0; i < flows->count; i++)
        add_to_sum(reading, flows->each[i]);
    report_local(reading);
    struct demand *demand = reading->sum;
    demand->labels = flows->labels;
    flows->labels = NULL;
    reading->sum = NULL;
    return demand;
}

struct flows *reading_take_flows(struct reading *reading)
{
    struct flows *flows = reading->flows;
    if (!conclude(reading))
        return NULL;
    pour_sum(reading, NULL);
    report_local(reading);
    reading->flows = NULL;
    return flows;
}
