#include "ocs/read/sndlib.h"

#include <ctype.h>
#include <math.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"

#define MBIT 125000.0
#define DAY 86400.0

struct sndlib_demand {
    uint32_t src, dst;
    double value;
};

struct unit {
    const char *names; /* with a space between two */
    double size;
};

static const struct unit rate_units[] = {
    {"bitpersec bitspersec", MBIT / 1e6},
    {"kbitpersec kbitspersec", MBIT / 1e3},
    {"mbitpersec mbitspersec", MBIT},
    {"gbitpersec gbitspersec", MBIT * 1e3},
    {0},
};

static const struct unit time_units[] = {
    {"s sec second seconds", 1}, {"min minute minutes", 60},
    {"h hour hours", 3600},      {"d day days", DAY},
    {"week weeks", 7 * DAY},     {"month months", 30 * DAY},
    {"year years", 365 * DAY},   {0},
};

void sndlib_free(struct sndlib *network)
{
    intern_free(&network->nodes);
    free(network->ports);
    free(network->demands);
}

/* Returns 0 for an unknown unit. */
static double find_unit(const struct unit *unit, struct span name)
{
    for (; unit->names; unit++)
        for (struct span rest = span_of(unit->names), one; span_split(&rest, ' ', &one);)
            if (csv_is_called(name, one))
                return unit->size;
    return 0;
}

static double parse_granularity(struct span text)
{
    struct span number = {text.data, 0};
    double count = 0;
    while (number.size < text.size && !isalpha((unsigned char)text.data[number.size]))
        number.size++;
    return decimal_parse_real(scan_trim(number), &count) && count > 0 && count < 1e9
               ? count * find_unit(time_units, span_skip(text, number.size))
               : 0;
}

bool sndlib_set_meta(struct sndlib *network, struct span key, struct span value)
{
    const char *example = NULL;
    if (span_is(key, "unit") && !(network->rate_unit = find_unit(rate_units, value)))
        example = "MBITPERSEC";
    if (span_is(key, "granularity") && !(network->seconds = parse_granularity(value)))
        example = "5min";
    return !example || !value.size || network->builder->options->unit ||
           source_fail(&network->builder->source,
                       "'%.*s' is no %.*s such as %s; give the bytes that a demand of 1 stands for "
                       "with --unit",
                       SPAN_BRIEF(value), SPAN_BRIEF(key), example);
}

static bool groups_addresses(const struct builder *builder)
{
    return builder->options->map || builder->options->prefix.is_given;
}

static bool find_port(struct builder *builder, struct span id, uint32_t *port)
{
    struct subnet address;
    if (!address_map_parse(id, &address))
        return source_fail(&builder->source,
                           "the node '%.*s' is not an IP address, as --map and --prefix need",
                           SPAN_BRIEF(id));
    if (!address_map_covers(&builder->map, address))
        return source_fail(
            &builder->source,
            "the node '%.*s' is not in the map; add it, or give --prefix for the rest",
            SPAN_BRIEF(id));
    return address_map_find(&builder->map, &builder->ports, &builder->source, address, port);
}

bool sndlib_add_node(struct sndlib *network, struct span id)
{
    struct builder *builder = network->builder;
    struct source *source = &builder->source;
    uint32_t count = network->nodes.count;
    if (!id.size)
        return source_fail(source, "the node has no id");
    if (builder->matrices)
        return intern_find(&network->nodes, id) != INTERN_ABSENT ||
               source_fail(source, "the first network of the series has no node '%.*s'",
                           SPAN_BRIEF(id));
    if (intern_add(&network->nodes, id) < count)
        return source_fail(source, "the node '%.*s' occurs twice", SPAN_BRIEF(id));
    network->ports = mem_grow(network->ports, count, sizeof *network->ports);
    network->ports[count] = count;
    return groups_addresses(builder)
               ? find_port(builder, id, &network->ports[count])
               : ports_check_name(source, id) && ports_check_count(source, count + 1);
}

static bool read_end(struct sndlib *network, struct span id, const char *role, uint32_t *port)
{
    uint32_t node = intern_find(&network->nodes, id);
    if (node == INTERN_ABSENT)
        return source_fail(&network->builder->source, "the demand's %s '%.*s' is not a node", role,
                           SPAN_BRIEF(id));
    *port = network->ports[node];
    return true;
}

static bool read_factor(struct source *source, struct span text, const char *role, double *product)
{
    double factor = 0;
    if (!decimal_parse_real(text, &factor) || factor < 0)
        return source_fail(source, "the demand's %s '%.*s' is not a number from 0", role,
                           SPAN_BRIEF(text));
    *product *= factor;
    return true;
}

bool sndlib_add_demand(struct sndlib *network, const struct span values[SNDLIB_FIELD_COUNT])
{
    struct source *source = &network->builder->source;
    struct sndlib_demand demand = {.value = 1};
    if (!read_end(network, values[SNDLIB_SOURCE], "source", &demand.src) ||
        !read_end(network, values[SNDLIB_TARGET], "target", &demand.dst) ||
        !read_factor(source, values[SNDLIB_VALUE], "value", &demand.value) ||
        (values[SNDLIB_ROUTING_UNIT].size &&
         !read_factor(source, values[SNDLIB_ROUTING_UNIT], "routing unit", &demand.value)))
        return false;
    if (network->demand_count == network->builder->flows_max)
        return builder_fail_flows(network->builder);
    *mem_append(network->demands, network->demand_count) = demand;
    return true;
}

/* Returns the bytes that a demand of 1 stands for. */
static double choose_unit(struct sndlib *network)
{
    const struct builder *builder = network->builder;
    double rate_unit = network->rate_unit ?: MBIT, unit = rate_unit * network->seconds;
    const char *reason = !network->rate_unit
                             ? "it states no unit, so the demands are taken for Mbit/s"
                         : !unit ? "it states no granularity"
                                 : NULL;
    if (builder->options->unit)
        return builder->options->unit;
    if (reason && !network->has_warned)
        source_warn(&builder->source, "%s%s; --unit sets the bytes of a demand of 1", reason,
                    unit ? "" : "; this is the traffic of one second");
    network->has_warned |= reason != NULL;
    return unit ?: rate_unit;
}

/* The peak rates of a backbone, kept up for the months over which they were measured, are more
 * bytes than a demand can hold. */
static bool fail_too_large(struct sndlib *network, double total)
{
    struct builder *builder = network->builder;
    double rate_unit = network->rate_unit ?: MBIT;
    if (builder->options->unit || total * rate_unit > (double)BUILDER_BYTES_MAX)
        return builder_count_bytes(builder, BUILDER_BYTES_MAX + 1);
    return source_fail(&builder->source,
                       "over its granularity, the demands are more than the limit of 10^18 bytes; "
                       "for the traffic of one second, give --unit %.9g",
                       rate_unit);
}

bool sndlib_end_network(struct sndlib *network)
{
    struct builder *builder = network->builder;
    const struct intern *labels =
        groups_addresses(builder) ? &builder->ports.names : &network->nodes;
    double total = 0;
    if (!network->has_demands)
        return source_fail(&builder->source, "the network has no section of demands");
    for (size_t i = 0; i < network->demand_count; i++)
        total += network->demands[i].value;
    builder->source.line = 0;
    double unit = choose_unit(network);
    if (total * unit > (double)BUILDER_BYTES_MAX)
        return fail_too_large(network, total);
    struct demand *matrix = demand_create(labels->count);
    for (size_t i = 0; i < network->demand_count; i++) {
        const struct sndlib_demand *demand = &network->demands[i];
        uint64_t bytes = (uint64_t)round(demand->value * unit);
        *demand_at(matrix, demand->src, demand->dst) += bytes;
        builder->rounded += demand->value > 0 && !bytes;
    }
    network->rate_unit = network->seconds = 0;
    network->has_demands = false;
    network->demand_count = 0;
    return builder_add_matrix(builder, matrix) && builder_set_labels(builder, labels);
}
