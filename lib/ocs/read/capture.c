#include "ocs/read/capture.h"

#include <inttypes.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>

#include "base/mem.h"
#include "ocs/plural.h"
#include "ocs/read/copies.h"

enum { PROGRESS_STEP = 256 };

/* A capture is refused if more of its bytes may count twice. */
enum { DOUBTFUL_PERCENT_MAX = 1 };

struct packets {
    struct ip_traffic traffic;
    struct copies copies;
    const struct input *input;
    uint64_t count;
};

static struct subnet address_at(struct span body, size_t offset, uint8_t size)
{
    struct subnet address = {size, (uint8_t)(8 * size), {0}};
    memcpy(address.address, body.data + offset, size);
    return address;
}

static enum ip_class read_addresses(const struct capture_packet *packet,
                                    struct ip_transfer *transfer)
{
    bool is_ipv6 = packet->type == ETHERTYPE_IPV6;
    size_t offset = is_ipv6 ? offsetof(struct ip6_hdr, ip6_src) : offsetof(struct ip, ip_src);
    uint8_t size = is_ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
    if (!is_ipv6 && packet->type != ETHERTYPE_IP)
        return IP_CLASS_NOT_IP;
    if (packet->body.size < offset + size + size)
        return IP_CLASS_TRUNCATED;
    transfer->src = address_at(packet->body, offset, size);
    transfer->dst = address_at(packet->body, offset + size, size);
    return IP_CLASS_USED;
}

static bool add_originals(struct packets *packets, int64_t date)
{
    bool is_tunnelled = false;
    for (struct ip_transfer transfer;
         copies_take(&packets->copies, date, &transfer, &is_tunnelled);) {
        if (is_tunnelled)
            ip_traffic_count(&packets->traffic, IP_CLASS_TUNNELLED, transfer.bytes);
        else if (!ip_traffic_add(&packets->traffic, &transfer))
            return false;
    }
    return true;
}

static bool add_packet(struct packets *packets, const struct capture_packet *packet)
{
    const struct capture_cooked *cooked = &packet->cooked;
    struct ip_transfer transfer = {
        .date = packet->date,
        .bytes = cooked->version ? cooked->ethernet_size + cooked->tag_size : packet->wire_size,
        .is_to_group = packet->is_to_group};
    enum ip_class class = read_addresses(packet, &transfer);
    if (class == IP_CLASS_USED && !cooked->version)
        return ip_traffic_add(&packets->traffic, &transfer);
    if (!add_originals(packets, packet->date))
        return false;
    if (class != IP_CLASS_USED)
        ip_traffic_count(&packets->traffic, class, transfer.bytes);
    else if (!copies_add(&packets->copies, packet, &transfer))
        ip_traffic_count(&packets->traffic, IP_CLASS_COPY, transfer.bytes);
    return true;
}

static bool read_packets(struct packets *packets, struct capture_reader *reader)
{
    struct source *source = &packets->traffic.builder->source;
    struct capture_packet packet;
    for (enum input_status status;
         (status = capture_read(reader, &packet, source->error)) != INPUT_END;) {
        if (status == INPUT_ERROR || !add_packet(packets, &packet))
            return false;
        if (++packets->count % PROGRESS_STEP == 0 && source->progress) {
            double share = input_share_read(packets->input);
            source->progress("reading", (uint64_t)(share * 100), share > 0 ? 100 : 0);
        }
    }
    if (!add_originals(packets, NEVER))
        return false;
    const struct tunnels *tunnels = &packets->copies.tunnels;
    if (tunnels->doubtful_bytes > tunnels->used_bytes / 100 * DOUBTFUL_PERCENT_MAX)
        return source_fail(source,
                           "a tunnel ends at the capturing host, and the snap length hides which "
                           "packets it carries; capture with -s 256 or on the physical interface, "
                           "or give a --map without the tunnel's ends");
    ip_traffic_finish(&packets->traffic);
    if (tunnels->doubtful_bytes)
        source_warn(source,
                    "%" PRIu64 " bytes may count twice, since the snap length hides which packets "
                    "a tunnel carries; capture with -s 256",
                    tunnels->doubtful_bytes);
    if (tunnels->unexplained && tunnels->has_own)
        source_warn(source,
                    "counted %" PRIu64 " packet%s on a tunnel's or a modem's interface; if the "
                    "host's other traffic is that tunnel's, filter out one of the two",
                    tunnels->unexplained, plural(tunnels->unexplained));
    if (packets->copies.guesses)
        source_warn(source,
                    "%" PRIu64 " packet%s taken for copies may have been sent twice; "
                    "tcpdump -y LINUX_SLL2 records the interfaces, which would tell",
                    packets->copies.guesses, plural(packets->copies.guesses));
    return true;
}

bool capture_read_traffic(struct builder *builder, struct input *input)
{
    builder->source.name = mem_strdup(input->name);
    struct capture_reader *reader =
        capture_from(input, builder->source.warn, NULL, builder->source.error);
    struct packets packets = {
        .traffic = {builder, "packet", .merges = true, .interval = builder->options->interval},
        .copies = {.map = &builder->map},
        .input = input};
    bool done = reader && builder_set_kind(builder, READ_CAPTURE) && read_packets(&packets, reader);
    capture_close(reader);
    copies_free(&packets.copies);
    ip_traffic_free(&packets.traffic);
    return done;
}
