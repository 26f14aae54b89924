#include "ocs/read/builder.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "ocs/plural.h"

enum { MATRICES_MAX = 10000000, PLAIN_DIGITS_MAX = 18 };

/* A pipe may never end. These limits stop it within seconds, and in 400 MB or less. */
enum { PIPE_FLOWS_MAX = 4000000, PIPE_SIZE_MAX = 256 << 20 };

static const char *const kind_phrases[] = {
    [READ_MATRIX] = "a matrix",      [READ_FLAT] = "a matrix",
    [READ_FLOWS] = "a flow list",    [READ_COFLOW] = "a coflow trace",
    [READ_CAPTURE] = "a capture",    [READ_MPI] = "an MPI trace",
    [READ_NFDUMP] = "a flow export", [READ_SNDLIB] = "a network of SNDlib",
};

void builder_init(struct builder *builder, const struct input *input,
                  const struct read_options *options, struct error *error)
{
    bool is_pipe = input_share_read(input) == 0;
    builder->source = (struct source){.error = error,
                                      .is_pipe = is_pipe,
                                      .size_limit = is_pipe ? PIPE_SIZE_MAX : 0,
                                      .progress = options->progress,
                                      .warn = options->warn};
    builder->options = builder->map.options = options;
    builder->table.source = &builder->source;
    builder->flows_max = is_pipe ? PIPE_FLOWS_MAX : BUILDER_FLOWS_MAX;
    builder->kind = READ_ANY;
    builder->flows = mem_new(struct flows);
}

void builder_free(struct builder *builder)
{
    table_free(&builder->table);
    source_close(&builder->source);
    intern_free(&builder->ports.names);
    address_map_free(&builder->map);
    flows_destroy(builder->flows);
    demand_destroy(builder->sum);
}

bool builder_set_kind(struct builder *builder, enum read_kind kind)
{
    struct source *source = &builder->source;
    const struct read_options *options = builder->options;
    const char *phrase = kind_phrases[kind];
    enum read_kind expected = builder->kind == READ_ANY ? options->kind : builder->kind;
    builder->kind = kind;
    if (expected != READ_ANY && kind != (expected == READ_FLAT ? READ_MATRIX : expected))
        return source_fail(source, "this is %s, where %s was expected", phrase,
                           kind_phrases[expected]);
    if ((options->map || options->prefix.is_given) && kind != READ_FLOWS && kind != READ_CAPTURE &&
        kind != READ_NFDUMP && kind != READ_SNDLIB)
        return source_fail(source, "%s has no addresses for --%s", phrase,
                           options->map ? "map" : "prefix");
    if (options->pick && kind != READ_MATRIX && kind != READ_SNDLIB)
        return source_fail(source,
                           "--pick needs a series of matrices; 'demand --interval' makes one of %s",
                           phrase);
    const struct read_mpi *mpi = &options->mpi;
    if (kind != READ_MPI && (mpi->host_speed || mpi->buffer_limit || mpi->eager_limit ||
                             mpi->hosts || mpi->ranks_per_host))
        return source_fail(source,
                           "--host-speed, --hosts, --ranks-per-host and the limits on messages are "
                           "for an MPI trace, and this is %s",
                           phrase);
    return !options->unit || (kind != READ_CAPTURE && kind != READ_MPI) ||
           source_fail(source, "%s is in bytes, and takes no --unit", phrase);
}

/* The fast path, for a count that is only digits and is certainly within the limit. */
static bool parse_digits(struct span text, uint64_t *count)
{
    uint64_t value = 0;
    size_t at = 0;
    for (; at < text.size && text.data[at] >= '0' && text.data[at] <= '9'; at++)
        value = 10 * value + (uint64_t)(text.data[at] - '0');
    *count = at == text.size ? value : 0;
    return at == text.size && at > 0 && at <= PLAIN_DIGITS_MAX;
}

const char *builder_parse_bytes(struct builder *builder, struct span text, double unit,
                                uint64_t *bytes)
{
    static const char too_large[] = "is more than the limit of 10^18 bytes";
    if (builder->options->unit > 0)
        unit = builder->options->unit;
    if (unit == 1 && parse_digits(text, bytes))
        return NULL;
    /* Between semicolons a point may group thousands, and so may a comma in a count of bytes. */
    bool may_be_grouped =
        builder->table.row.separator == ';' && (unit == 1 || span_find(text, '.') < text.size);
    if (table_normalize_number(&builder->table, &text,
                               may_be_grouped ? TABLE_WHOLE : TABLE_FRACTIONAL))
        return "may have a mark for thousands; save the numbers without one, and with a point for "
               "decimals and commas between cells";
    int64_t whole = 0;
    /* A double would lose the last digits of a large count. */
    if (unit == 1 && decimal_parse_whole(text, &whole) && whole >= 0) {
        *bytes = (uint64_t)whole;
        return *bytes > BUILDER_BYTES_MAX ? too_large : NULL;
    }
    double amount = 0;
    if (!decimal_parse_real(text, &amount))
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
           source_fail(&builder->source, "the bytes add up to more than the limit of 10^18");
}

static void add_to_sum(struct builder *builder, struct flow flow)
{
    if (flow.src == flow.dst)
        builder->local_bytes += flow.bytes;
    else
        *demand_at(builder->sum, flow.src, flow.dst) += flow.bytes;
}

bool builder_fail_flows(struct builder *builder)
{
    return source_fail(&builder->source, "there are more flows than the limit of %u%s%s",
                       builder->flows_max,
                       builder->source.is_pipe ? " for a pipe; save them to a file first" : "",
                       builder->kind == READ_CAPTURE ? "; an --interval makes fewer"
                       : builder->kind == READ_NFDUMP && builder->options->interval
                           ? "; a longer --interval makes fewer"
                           : "");
}

bool builder_add_flow(struct builder *builder, struct flow flow)
{
    if (builder->sum)
        add_to_sum(builder, flow);
    else if (builder->flows->count < builder->flows_max)
        flows_add(builder->flows, flow);
    else
        return builder_fail_flows(builder);
    return builder_count_bytes(builder, flow.bytes);
}

static bool add_entries(struct builder *builder, const struct demand *matrix, int64_t start)
{
    for (uint32_t src = 0; src < matrix->ports; src++) {
        for (uint32_t dst = 0; dst < matrix->ports; dst++) {
            struct flow flow = {src, dst, *demand_at(matrix, src, dst), .start = start};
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

/* The first matrix itself becomes the sum, since a copy could take 134 MB. */
static bool start_sum(struct builder *builder, struct demand **matrix)
{
    struct demand *sum = builder->sum = *matrix;
    *matrix = NULL;
    for (size_t i = 0; i < (size_t)sum->ports * sum->ports; i++)
        if (!builder_count_bytes(builder, sum->bytes[i]))
            return false;
    return true;
}

static bool add_to_series(struct builder *builder, struct demand **matrix)
{
    const struct read_options *options = builder->options;
    uint32_t ports = (*matrix)->ports;
    if (builder->matrices++ && ports != builder->flows->ports)
        return source_fail(&builder->source,
                           "matrix %" PRIu64 " has %u ports, and the first has %u",
                           builder->matrices, ports, builder->flows->ports);
    if (builder->matrices > MATRICES_MAX)
        return source_fail(&builder->source, "there are more matrices than the limit of %d",
                           MATRICES_MAX);
    builder->flows->ports = ports;
    if (options->pick && options->pick != builder->matrices)
        return true;
    clear_diagonal(builder, *matrix);
    if (!builder->wants_flows || !options->interval || options->pick)
        return builder->sum ? add_entries(builder, *matrix, 0) : start_sum(builder, matrix);
    int64_t earlier = (int64_t)builder->matrices - 1;
    if (earlier > OPTICS_TIME_MAX / options->interval)
        return source_fail(&builder->source, "the series lasts over 30 years at this --interval");
    return add_entries(builder, *matrix, earlier * options->interval);
}

bool builder_add_matrix(struct builder *builder, struct demand *matrix)
{
    bool done = add_to_series(builder, &matrix);
    demand_destroy(matrix);
    return done;
}

bool builder_set_labels(struct builder *builder, const struct intern *labels)
{
    struct flows *flows = builder->flows;
    if (labels->count != flows->ports)
        return source_fail(&builder->source, "there are %u labels for %u ports", labels->count,
                           flows->ports);
    flows->labels = flows->labels ?: mem_array(char *, flows->ports);
    for (uint32_t port = 0; port < flows->ports; port++) {
        const char *label = intern_text(labels, port).data;
        flows->labels[port] = flows->labels[port] ?: mem_strdup(label);
        if (strcmp(flows->labels[port], label) != 0)
            return source_fail(&builder->source,
                               "matrix %" PRIu64 " has the label '%s' where the first has '%s'",
                               builder->matrices, label, flows->labels[port]);
    }
    return true;
}

/* Removes the labels if they only repeat the ports' numbers. */
static void drop_number_labels(struct flows *flows)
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
    AUTO(intern_free) struct intern taken = {0};
    for (uint32_t port = 0; port < flows->ports; port++)
        intern_add(&taken, span_of(flows->labels[port]));
    flows->labels = mem_resize(flows->labels, ports, sizeof *flows->labels);
    for (uint32_t port = flows->ports, serial = 0; port < ports;) {
        char *label = mem_printf("spare%u", serial++);
        if (intern_find(&taken, span_of(label)) == INTERN_ABSENT)
            flows->labels[port++] = label;
        else
            free(label);
    }
}

static bool finish(struct builder *builder)
{
    struct source *source = &builder->source;
    struct flows *flows = builder->flows;
    uint32_t pick = builder->options->pick;
    if (pick > builder->matrices)
        return source_fail(source, "--pick %u is beyond the last matrix, number %" PRIu64, pick,
                           builder->matrices);
    uint32_t ports = builder->options->ports ?: flows->ports;
    if (ports < flows->ports)
        return source_fail(source, "it has %u ports, more than --ports %u", flows->ports, ports);
    drop_number_labels(flows);
    if (flows->labels)
        label_spare_ports(flows, ports);
    flows->ports = ports;
    if (builder->matrices > 1 && builder->sum && !pick)
        source_warn(source, "summed %" PRIu64 " matrices of %u ports; --pick takes one%s",
                    builder->matrices, builder->sum->ports,
                    builder->wants_flows ? ", and --interval spaces them" : "");
    if (builder->rounded)
        source_warn(source,
                    "rounded %" PRIu64 " amount%s to whole bytes; if they are in another unit, "
                    "give --unit",
                    builder->rounded, plural(builder->rounded));
    return true;
}

static void report_local(const struct builder *builder)
{
    if (builder->local_bytes)
        source_warn(&builder->source, "left out %" PRIu64 " byte%s from a port to itself",
                    builder->local_bytes, plural(builder->local_bytes));
}

/* Moves the entries of `sum` to `wider`, which replaces it, or to `flows` if `wider` is NULL. */
static void move_sum(struct builder *builder, struct demand *wider)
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
    if (!finish(builder))
        return NULL;
    if (!builder->sum || builder->sum->ports < flows->ports)
        move_sum(builder, demand_create(flows->ports));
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
    if (!finish(builder))
        return NULL;
    builder->flows_max = BUILDER_FLOWS_MAX; /* the input has ended, and any one matrix fits */
    move_sum(builder, NULL);
    report_local(builder);
    builder->flows = NULL;
    return flows;
}
