#include "ocs/read/capture.h"

#include <inttypes.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "net/capture.h"
#include "ocs/plural.h"

enum { PROGRESS_STEP = 256 };

enum packet_class { USED, MULTICAST, NOT_IP, TRUNCATED, UNMAPPED, CLASS_COUNT };

static const char *const class_phrases[CLASS_COUNT] = {
    "used", "multicast or broadcast", "not IP", "cut before their addresses", "not in the map",
};

struct packets {
    struct builder *builder;
    const struct input *input;
    struct amount {
        uint64_t packets;
        uint64_t bytes;
    } all, by_class[CLASS_COUNT];
    int64_t origin;                     /* the date of the first packet that is used */
    uint32_t *latest[OPTICS_PORTS_MAX]; /* by sender and receiver: the last flow's index + 1 */
};

static struct subnet address_at(struct span body, size_t offset, uint8_t size)
{
    struct subnet address = {size, (uint8_t)(8 * size), {0}};
    memcpy(address.address, body.data + offset, size);
    return address;
}

static bool is_group(struct subnet address)
{
    uint64_t start = bytes_get(address.address, 4);
    return address.size == 4 ? IN_MULTICAST(start) || start == INADDR_BROADCAST
                             : address.address[0] == 0xff;
}

static enum packet_class classify(const struct builder *builder,
                                  const struct capture_packet *packet, struct subnet *src,
                                  struct subnet *dst)
{
    bool is_ipv6 = packet->type == ETHERTYPE_IPV6;
    size_t offset = is_ipv6 ? offsetof(struct ip6_hdr, ip6_src) : offsetof(struct ip, ip_src);
    uint8_t size = is_ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
    if (!is_ipv6 && packet->type != ETHERTYPE_IP)
        return NOT_IP;
    if (packet->body.size < offset + size + size)
        return TRUNCATED;
    *src = address_at(packet->body, offset, size);
    *dst = address_at(packet->body, offset + size, size);
    if (packet->is_to_group || is_group(*dst))
        return MULTICAST;
    return address_map_covers(&builder->map, *src) && address_map_covers(&builder->map, *dst)
               ? USED
               : UNMAPPED;
}

/* Returns the start of a packet's interval, which is negative if it is older than the first. */
static int64_t start_of(const struct packets *packets, int64_t date)
{
    int64_t interval = packets->builder->options->interval ?: 1;
    int64_t time = date - packets->origin;
    return time - (time % interval + interval) % interval;
}

/* Packets of a pair that start together are one flow. */
static bool add_flow(struct packets *packets, struct flow flow)
{
    struct builder *builder = packets->builder;
    if (!packets->latest[flow.src])
        packets->latest[flow.src] = mem_array(uint32_t, OPTICS_PORTS_MAX);
    uint32_t *latest = &packets->latest[flow.src][flow.dst];
    if (*latest && builder->flows->each[*latest - 1].start == flow.start) {
        builder->flows->each[*latest - 1].bytes += flow.bytes;
        return builder_count_bytes(builder, flow.bytes);
    }
    *latest = builder->flows->count + 1;
    return builder_add_flow(builder, flow);
}

static void count(struct amount *amount, const struct capture_packet *packet)
{
    amount->packets++;
    amount->bytes += packet->wire_size;
}

static bool add_packet(struct packets *packets, const struct capture_packet *packet)
{
    struct builder *builder = packets->builder;
    struct source *source = &builder->source;
    struct subnet src, dst;
    enum packet_class class = classify(builder, packet, &src, &dst);
    count(&packets->all, packet);
    count(&packets->by_class[class], packet);
    if (packets->all.packets % PROGRESS_STEP == 0 && source->progress) {
        double share = input_share_read(packets->input);
        source->progress("reading", (uint64_t)(share * 100), share > 0 ? 100 : 0);
    }
    if (class != USED)
        return true;
    if (packets->by_class[USED].packets == 1)
        packets->origin = packet->date;
    if (builder->wants_flows && llabs(packet->date - packets->origin) > OPTICS_TIME_MAX / 2)
        return source_fail(source, "packet %" PRIu64 " is over 15 years from the first",
                           packets->all.packets);
    struct flow flow = {.bytes = packet->wire_size,
                        .start = builder->wants_flows ? start_of(packets, packet->date) : 0};
    return address_map_find(&builder->map, &builder->ports, source, src, &flow.src) &&
           address_map_find(&builder->map, &builder->ports, source, dst, &flow.dst) &&
           add_flow(packets, flow);
}

static void start_from_zero(struct flows *flows)
{
    int64_t earliest = 0;
    for (uint32_t i = 0; i < flows->count; i++)
        earliest = MIN(earliest, flows->each[i].start);
    for (uint32_t i = 0; i < flows->count; i++)
        flows->each[i].start = MIN(flows->each[i].start - earliest, OPTICS_TIME_MAX);
}

static void report(const struct packets *packets)
{
    AUTO(buf_free) struct buf text = {0};
    for (enum packet_class class = USED; class < CLASS_COUNT; class ++) {
        struct amount amount = packets->by_class[class];
        if (amount.packets || class == USED)
            buf_printf(&text, "%s%" PRIu64 " %s (%" PRIu64 " bytes)", class == USED ? "" : ", ",
                       amount.packets, class_phrases[class], amount.bytes);
    }
    if (packets->by_class[USED].packets < packets->all.packets)
        source_warn(&packets->builder->source, "of %" PRIu64 " packet%s (%" PRIu64 " bytes): %s",
                    packets->all.packets, plural(packets->all.packets), packets->all.bytes,
                    buf_text(&text));
}

static bool read_packets(struct packets *packets, struct capture_reader *reader)
{
    struct builder *builder = packets->builder;
    struct capture_packet packet;
    for (enum input_status status;
         (status = capture_read(reader, &packet, builder->source.error)) != INPUT_END;)
        if (status == INPUT_ERROR || !add_packet(packets, &packet))
            return false;
    start_from_zero(builder->flows);
    ports_renumber(&builder->ports, &builder->source, builder->flows);
    report(packets);
    return true;
}

bool capture_read_traffic(struct builder *builder, struct input *input)
{
    builder->source.name = mem_strdup(input->name);
    struct capture_reader *reader =
        capture_from(input, builder->source.warn, NULL, builder->source.error);
    struct packets packets = {.builder = builder, .input = input};
    bool done = reader && builder_set_kind(builder, READ_CAPTURE) && read_packets(&packets, reader);
    capture_close(reader);
    for (size_t i = 0; i < ARRAY_LENGTH(packets.latest); i++)
        free(packets.latest[i]);
    return done;
}
