#include "ocs/read/ip_traffic.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "ocs/plural.h"

static const char *const class_phrases[IP_CLASS_COUNT] = {
    [IP_CLASS_USED] = "used",
    [IP_CLASS_COPY] = "seen again on another interface",
    [IP_CLASS_TUNNELLED] = "counted in the packets of their tunnel",
    [IP_CLASS_MULTICAST] = "multicast or broadcast",
    [IP_CLASS_NOT_IP] = "not IP",
    [IP_CLASS_TRUNCATED] = "cut before their addresses",
    [IP_CLASS_UNADDRESSED] = "without two addresses",
    [IP_CLASS_UNMAPPED] = "not in the map",
};

void ip_traffic_free(struct ip_traffic *traffic)
{
    for (size_t i = 0; i < ARRAY_LENGTH(traffic->latest); i++)
        free(traffic->latest[i]);
}

static bool is_group(struct subnet address)
{
    uint64_t start = bytes_get(address.address, 4);
    return address.size == 4 ? IN_MULTICAST(start) || start == INADDR_BROADCAST
                             : address.address[0] == 0xff;
}

enum ip_class ip_traffic_classify(const struct address_map *map, const struct ip_transfer *transfer)
{
    if (transfer->is_to_group || is_group(transfer->dst))
        return IP_CLASS_MULTICAST;
    return address_map_covers(map, transfer->src) && address_map_covers(map, transfer->dst)
               ? IP_CLASS_USED
               : IP_CLASS_UNMAPPED;
}

void ip_traffic_count(struct ip_traffic *traffic, enum ip_class class, uint64_t bytes)
{
    traffic->all.count++;
    traffic->all.bytes += bytes;
    traffic->by_class[class].count++;
    traffic->by_class[class].bytes += bytes;
}

/* The start is negative for a transfer that is older than the first. */
static bool find_start(struct ip_traffic *traffic, int64_t date, int64_t *start)
{
    if (!traffic->builder->wants_flows || date == IP_TRAFFIC_UNDATED)
        return true;
    if (!traffic->has_origin)
        traffic->origin = date;
    traffic->has_origin = true;
    int64_t interval = traffic->interval ?: 1, time = date - traffic->origin;
    if (llabs(time) > OPTICS_TIME_MAX / 2)
        return source_fail(&traffic->builder->source, "a %s is over 15 years from the first",
                           traffic->noun);
    *start = time - (time % interval + interval) % interval;
    return true;
}

static bool merge_flow(struct ip_traffic *traffic, struct flow flow)
{
    struct builder *builder = traffic->builder;
    if (!traffic->latest[flow.src])
        traffic->latest[flow.src] = mem_array(uint32_t, OPTICS_PORTS_MAX);
    uint32_t *latest = &traffic->latest[flow.src][flow.dst];
    if (*latest && builder->flows->each[*latest - 1].start == flow.start) {
        builder->flows->each[*latest - 1].bytes += flow.bytes;
        return builder_count_bytes(builder, flow.bytes);
    }
    *latest = builder->flows->count + 1;
    return builder_add_flow(builder, flow);
}

bool ip_traffic_add(struct ip_traffic *traffic, const struct ip_transfer *transfer)
{
    struct builder *builder = traffic->builder;
    struct source *source = &builder->source;
    enum ip_class class = ip_traffic_classify(&builder->map, transfer);
    ip_traffic_count(traffic, class, transfer->bytes);
    if (class != IP_CLASS_USED)
        return true;
    struct flow flow = {.bytes = transfer->bytes};
    return find_start(traffic, transfer->date, &flow.start) &&
           address_map_find(&builder->map, &builder->ports, source, transfer->src, &flow.src) &&
           address_map_find(&builder->map, &builder->ports, source, transfer->dst, &flow.dst) &&
           (traffic->merges ? merge_flow(traffic, flow) : builder_add_flow(builder, flow));
}

static void start_from_zero(struct flows *flows)
{
    int64_t earliest = 0;
    for (uint32_t i = 0; i < flows->count; i++)
        earliest = MIN(earliest, flows->each[i].start);
    for (uint32_t i = 0; i < flows->count; i++)
        flows->each[i].start = MIN(flows->each[i].start - earliest, OPTICS_TIME_MAX);
}

static void report(const struct ip_traffic *traffic)
{
    AUTO(buf_free) struct buf text = {0};
    for (size_t i = 0; i < IP_CLASS_COUNT; i++) {
        struct ip_amount amount = traffic->by_class[i];
        if (amount.count || i == IP_CLASS_USED)
            buf_printf(&text, "%s%" PRIu64 " %s (%" PRIu64 " bytes)", text.size ? ", " : "",
                       amount.count, class_phrases[i], amount.bytes);
    }
    if (traffic->by_class[IP_CLASS_USED].count < traffic->all.count)
        source_warn(&traffic->builder->source, "of %" PRIu64 " %s%s (%" PRIu64 " bytes): %s",
                    traffic->all.count, traffic->noun, plural(traffic->all.count),
                    traffic->all.bytes, buf_text(&text));
}

void ip_traffic_finish(struct ip_traffic *traffic)
{
    struct builder *builder = traffic->builder;
    builder->source.line = 0;
    start_from_zero(builder->flows);
    ports_renumber(&builder->ports, &builder->source, builder->flows);
    report(traffic);
}
