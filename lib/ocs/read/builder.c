#include "ocs/read/builder.h"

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

bool builder_set_kind(struct builder *builder, enum read_kind kind)
{
    struct cursor *source = &builder->source;
    const struct read_options *options = source->options;
    const char *phrase = kind_phrases[kind];
    enum read_kind expected = builder->kind == READ_ANY ? options->kind : builder->kind;
    builder->kind = kind;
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

const char *builder_parse_bytes(struct builder *builder, struct span text, double unit,
                                uint64_t *bytes)
{
    static const char too_large[] = "is more than the limit of 10^18 bytes";
    builder->source.idle_lines = 0;
    if (builder->source.options->unit > 0)
        unit = builder->source.options->unit;
    if (may_be_grouped(&builder->source, text, unit))
        return "may have a mark for thousands; save the numbers without, or with commas between "
               "cells";
    int64_t whole = 0;
    /* A double would lose the last digits of a large count. */
    if (unit == 1 && decimal_parse_whole(text, &whole) && whole >= 0) {
        *bytes = (uint64_t)whole;
        return *bytes > BUILDER_BYTES_MAX ? too_large : NULL;
    }
    double amount = 0;
    if (!cursor_parse_real(&builder->source, text, &amount))
        return "is not a number";
    if (amount < 0)
        return "is negative";
    amount *= unit;
    if (amount > (double)BUILDER_BYTES_MAX)
        return too_large;
    *bytes = (uint64_t)round(amount);
    builder->rounded += (double)*bytes != amount && (unit == 1 || !*bytes);
    return NULL;
}

bool builder_count_bytes(struct builder *builder, uint64_t bytes)
{
    builder->bytes += bytes;
    return builder->bytes <= BUILDER_BYTES_MAX ||
           cursor_fail(&builder->source, "the bytes add up to more than the limit of 10^18");
}

static void add_to_sum(struct builder *builder, struct transfer flow)
{
    if (flow.src == flow.dst)
        builder->local_bytes += flow.bytes;
    else
        *demand_at(builder->sum, flow.src, flow.dst) += flow.bytes;
}

bool builder_add_flow(struct builder *builder, struct transfer flow)
{
    if (builder->sum)
        add_to_sum(builder, flow);
    else if (builder->flows->count < BUILDER_FLOWS_MAX)
        flows_add(builder->flows, flow);
    else
        return cursor_fail(&builder->source, "there are more flows than the limit of %d%s",
                           BUILDER_FLOWS_MAX,
                           builder->kind == READ_CAPTURE ? "; give an --interval" : "");
    return builder_count_bytes(builder, flow.bytes);
}

static bool add_entries(struct builder *builder, const struct demand *matrix, int64_t start)
{
    for (uint32_t src = 0; src < matrix->ports; src++) {
        for (uint32_t dst = 0; dst < matrix->ports; dst++) {
            struct transfer flow = {src, dst, *demand_at(matrix, src, dst), .start = start};
            if (flow.bytes && !builder_add_flow(builder, flow))
                return false;
        }
    }
    return true;
}

static void clear_diagonal(struct builder *builder, struct demand *matrix)
{
    for (uint32_t port = 0; port < matrix->ports; port++) {
        uint64_t *bytes = demand_at(matrix, port, port);
        builder->local_bytes = MIN(builder->local_bytes + *bytes, BUILDER_BYTES_MAX);
        *bytes = 0;
    }
}

/* The first matrix becomes the sum, as a copy of the largest would take 134 MB. */
static bool start_sum(struct builder *builder, struct demand **matrix)
{
    struct demand *sum = builder->sum = *matrix;
    *matrix = NULL;
    for (size_t i = 0; i < (size_t)sum->ports * sum->ports; i++)
        if (!builder_count_bytes(builder, sum->bytes[i]))
            return false;
    return true;
}

static bool add_member(struct builder *builder, struct demand **matrix)
{
    const struct read_options *options = builder->source.options;
    uint32_t ports = (*matrix)->ports;
    if (builder->matrices++ && ports != builder->flows->ports)
        return cursor_fail(&builder->source,
                           "matrix %" PRIu64 " has %" PRIu32 " ports, and the first has %" PRIu32,
                           builder->matrices, ports, builder->flows->ports);
    if (builder->matrices > MATRICES_MAX)
        return cursor_fail(&builder->source, "there are more matrices than the limit of %d",
                           MATRICES_MAX);
    builder->flows->ports = ports;
    if (options->pick && options->pick != builder->matrices)
        return true;
    clear_diagonal(builder, *matrix);
    if (!builder->wants_flows || !options->interval || options->pick)
        return builder->sum ? add_entries(builder, *matrix, 0) : start_sum(builder, matrix);
    int64_t earlier = (int64_t)builder->matrices - 1;
    if (earlier > OPTICS_TIME_MAX / options->interval)
        return cursor_fail(&builder->source, "the series lasts over 30 years at this --interval");
    return add_entries(builder, *matrix, earlier * options->interval);
}

bool builder_add_matrix(struct builder *builder, struct demand *matrix)
{
    bool done = add_member(builder, &matrix);
    demand_destroy(matrix);
    return done;
}

bool builder_set_labels(struct builder *builder, const struct intern *labels)
{
    struct flows *flows = builder->flows;
    if (labels->count != flows->ports)
        return cursor_fail(&builder->source, "there are %" PRIu32 " labels for %" PRIu32 " ports",
                           labels->count, flows->ports);
    flows->labels = flows->labels ?: mem_array(char *, flows->ports);
    for (uint32_t port = 0; port < flows->ports; port++) {
        const char *label = intern_text(labels, port).data;
        flows->labels[port] = flows->labels[port] ?: mem_strdup(label);
        if (strcmp(flows->labels[port], label) != 0)
            return cursor_fail(&builder->source,
                               "matrix %" PRIu64 " has the label '%s' where the first has '%s'",
                               builder->matrices, label, flows->labels[port]);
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

static bool widen(struct builder *builder)
{
    struct flows *flows = builder->flows;
    uint32_t ports = builder->source.options->ports ?: flows->ports;
    if (ports < flows->ports)
        return cursor_fail(&builder->source, "it has %" PRIu32 " ports, more than --ports %" PRIu32,
                           flows->ports, ports);
    if (flows->labels)
        label_spare_ports(flows, ports);
    flows->ports = ports;
    return true;
}

static bool conclude(struct builder *builder)
{
    struct cursor *source = &builder->source;
    uint32_t pick = source->options->pick;
    if (pick > builder->matrices)
        return cursor_fail(source, "--pick %" PRIu32 " is beyond the last matrix, number %" PRIu64,
                           pick, builder->matrices);
    drop_idle_labels(builder->flows);
    if (!widen(builder))
        return false;
    if (builder->matrices > 1 && builder->sum && !pick)
        cursor_warn(source, "summed %" PRIu64 " matrices of %" PRIu32 " ports; --pick takes one%s",
                    builder->matrices, builder->sum->ports,
                    builder->wants_flows ? ", and --interval spaces them" : "");
    if (builder->rounded)
        cursor_warn(source,
                    "rounded %" PRIu64 " amount%s to whole bytes; if they are in another unit, "
                    "give --unit",
                    builder->rounded, plural(builder->rounded));
    return true;
}

static void report_local(const struct builder *builder)
{
    if (builder->local_bytes)
        cursor_warn(&builder->source, "left out %" PRIu64 " byte%s from a port to itself",
                    builder->local_bytes, plural(builder->local_bytes));
}

/* Adds the entries of `sum` again: as flows, or to `wider` in its place. */
static void pour_sum(struct builder *builder, struct demand *wider)
{
    struct demand *old = builder->sum;
    builder->sum = wider;
    builder->bytes = 0;
    if (old)
        add_entries(builder, old, 0);
    demand_destroy(old);
}

struct demand *builder_take_demand(struct builder *builder)
{
    struct flows *flows = builder->flows;
    if (!conclude(builder))
        return NULL;
    if (!builder->sum || builder->sum->ports < flows->ports)
        pour_sum(builder, demand_create(flows->ports));
    for (uint32_t i = 0; i < flows->count; i++)
        add_to_sum(builder, flows->each[i]);
    report_local(builder);
    struct demand *demand = builder->sum;
    demand->labels = flows->labels;
    flows->labels = NULL;
    builder->sum = NULL;
    return demand;
}

struct flows *builder_take_flows(struct builder *builder)
{
    struct flows *flows = builder->flows;
    if (!conclude(builder))
        return NULL;
    pour_sum(builder, NULL);
    report_local(builder);
    builder->flows = NULL;
    return flows;
}
