#include "net/capture.h"

#include <inttypes.h>
#include <net/ethernet.h>
#include <net/if_arp.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <poll.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

enum { MAGIC_SIZE = 4, SNAP_LENGTH = 65535, VLAN_SIZE = 4, VLAN_ID_MASK = 0xfff, NO_TYPE = -1 };

static const struct link_layout {
    int link;
    int type_at;
    size_t size;
} layouts[] = {
    {DLT_EN10MB, 12, 14},   {DLT_LINUX_SLL, 14, 16}, {DLT_LINUX_SLL2, 0, 20},
    {DLT_RAW, NO_TYPE, 0},  {DLT_IPV4, NO_TYPE, 0},  {DLT_IPV6, NO_TYPE, 0},
    {DLT_NULL, NO_TYPE, 4}, {DLT_LOOP, NO_TYPE, 4},
};

struct capture_reader {
    struct input *input;
    struct buf chunk;
    size_t used;            /* of the chunk */
    enum input_status flow; /* of the input, when last asked */
    struct error failure;
    pcap_t *pcap;
    const struct link_layout *layout;
    uint64_t count;
    error_warner *warn;
    void *context;
};

static bool is_magic(uint32_t magic)
{
    /* pcap in microseconds, in nanoseconds, and as patched for Linux; and pcapng. */
    static const uint32_t magics[] = {0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34, 0x0a0d0d0a};
    for (size_t i = 0; i < ARRAY_LENGTH(magics); i++)
        if (magic == magics[i] || magic == __builtin_bswap32(magics[i]))
            return true;
    return false;
}

bool capture_recognise(struct span start)
{
    return start.size >= MAGIC_SIZE && is_magic((uint32_t)bytes_get(start.data, MAGIC_SIZE));
}

static ssize_t read_input(void *cookie, char *room, size_t size)
{
    struct capture_reader *reader = cookie;
    while (reader->used == reader->chunk.size) {
        if (reader->flow == INPUT_END || reader->flow == INPUT_ERROR)
            return reader->flow == INPUT_END ? 0 : -1;
        if (reader->flow == INPUT_WAIT)
            file_wait(reader->input->fd, POLLIN, NEVER);
        reader->used = reader->chunk.size = 0;
        reader->flow = input_read(reader->input, &reader->chunk, &reader->failure);
    }
    size = MIN(size, reader->chunk.size - reader->used);
    memcpy(room, reader->chunk.data + reader->used, size);
    reader->used += size;
    return (ssize_t)size;
}

static bool read_head(struct capture_reader *reader, struct error *error)
{
    const char *name = reader->input->name;
    char reason[PCAP_ERRBUF_SIZE];
    FILE *stream = mem_check(fopencookie(reader, "r", (cookie_io_functions_t){.read = read_input}));
    reader->pcap =
        pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO, reason);
    if (!reader->pcap) {
        fclose(stream);
        *error = reader->failure;
        return reader->flow != INPUT_ERROR &&
               error_input(error, "%s: not a pcap or pcapng capture: %s", name, reason);
    }
    int link = pcap_datalink(reader->pcap);
    for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++)
        if (layouts[i].link == link)
            reader->layout = &layouts[i];
    return reader->layout ||
           error_input(error, "%s: its link is %s; Ethernet, Linux cooked and raw IP can be read",
                       name, pcap_datalink_val_to_description_or_dlt(link));
}

struct capture_reader *capture_open(const char *path, error_warner *warn, void *context,
                                    struct error *error)
{
    struct input *input = input_open(path, error);
    return input ? capture_from(input, warn, context, error) : NULL;
}

struct capture_reader *capture_from(struct input *input, error_warner *warn, void *context,
                                    struct error *error)
{
    struct capture_reader *reader = mem_new(struct capture_reader);
    *reader = (struct capture_reader){.input = input, .warn = warn, .context = context};
    if (read_head(reader, error))
        return reader;
    capture_close(reader);
    return NULL;
}

void capture_close(struct capture_reader *reader)
{
    if (!reader)
        return;
    if (reader->pcap)
        pcap_close(reader->pcap);
    input_close(reader->input);
    buf_free(&reader->chunk);
    free(reader);
}

#define FIELD(frame, type, member)                                                                 \
    bytes_get((frame).data + offsetof(type, member), sizeof(((type *)0)->member))

/* The bytes of an address that lie beyond its length are arbitrary. */
static uint64_t cut_address(uint64_t address, uint64_t length)
{
    return length >= SLL_ADDRLEN ? address : length ? address >> 8 * (SLL_ADDRLEN - length) : 0;
}

static bool is_tunnel(uint64_t device)
{
    return device == ARPHRD_NONE || device == ARPHRD_TUNNEL || device == ARPHRD_TUNNEL6 ||
           device == ARPHRD_SIT || device == ARPHRD_IPGRE;
}

static struct capture_cooked read_cooked(int link, struct span frame)
{
    struct capture_cooked cooked = {0};
    uint64_t device = 0;
    if (link == DLT_LINUX_SLL) {
        cooked.version = 1;
        cooked.addressee = (uint16_t)FIELD(frame, struct sll_header, sll_pkttype);
        device = FIELD(frame, struct sll_header, sll_hatype);
        cooked.sender = cut_address(FIELD(frame, struct sll_header, sll_addr),
                                    FIELD(frame, struct sll_header, sll_halen));
    } else if (link == DLT_LINUX_SLL2) {
        cooked.version = 2;
        cooked.addressee = (uint16_t)FIELD(frame, struct sll2_header, sll2_pkttype);
        device = FIELD(frame, struct sll2_header, sll2_hatype);
        cooked.interface = (uint32_t)FIELD(frame, struct sll2_header, sll2_if_index);
        cooked.sender = cut_address(FIELD(frame, struct sll2_header, sll2_addr),
                                    FIELD(frame, struct sll2_header, sll2_halen));
    }
    cooked.is_loopback = device == ARPHRD_LOOPBACK;
    cooked.tunnel_type = is_tunnel(device) ? (uint16_t)device : 0;
    cooked.is_outgoing = cooked.addressee == LINUX_SLL_OUTGOING;
    return cooked;
}

/* `captured` is how much of the frame the file has. */
static void measure_cooked(const struct capture_reader *reader, size_t captured,
                           struct capture_packet *packet)
{
    struct capture_cooked *cooked = &packet->cooked;
    size_t headers = captured - packet->body.size, snap = (size_t)pcap_snapshot(reader->pcap);
    size_t longest = reader->layout->size + (cooked->version == 1 ? 2 * VLAN_SIZE : 0);
    cooked->tag_size = headers - reader->layout->size;
    cooked->ethernet_size = MAX(packet->wire_size, captured) - headers + ETHER_HDR_LEN;
    cooked->body_limit = snap - MIN(snap, longest);
}

static void strip_link(const struct link_layout *layout, struct span frame,
                       struct capture_packet *packet)
{
    if (frame.size <= layout->size)
        return;
    packet->body = span_skip(frame, layout->size);
    packet->cooked = read_cooked(layout->link, frame);
    packet->is_to_group = layout->link == DLT_EN10MB
                              ? frame.data[0] & 1
                              : packet->cooked.addressee == LINUX_SLL_BROADCAST ||
                                    packet->cooked.addressee == LINUX_SLL_MULTICAST;
    if (layout->type_at == NO_TYPE) {
        int version = (uint8_t)packet->body.data[0] >> 4;
        packet->type = version == 4 ? ETHERTYPE_IP : version == 6 ? ETHERTYPE_IPV6 : 0;
        return;
    }
    uint64_t type = bytes_get(frame.data + layout->type_at, 2);
    while ((type == ETH_P_8021Q || type == ETH_P_8021AD) && packet->body.size >= VLAN_SIZE) {
        if (packet->vlan < 0)
            packet->vlan = (int)(bytes_get(packet->body.data, 2) & VLAN_ID_MASK);
        type = bytes_get(packet->body.data + 2, 2);
        packet->body = span_skip(packet->body, VLAN_SIZE);
    }
    packet->type = type < ETH_P_802_3_MIN ? 0 : (uint16_t)type;
}

static enum input_status explain_stop(const struct capture_reader *reader, struct error *error)
{
    const char *name = reader->input->name;
    if (reader->input->ended && reader->flow != INPUT_ITEM) {
        AUTO_FREE char *text = mem_printf(
            "%s: the capture is cut short after %" PRIu64 " whole packets", name, reader->count);
        reader->warn(reader->context, text);
        return INPUT_END;
    }
    if (reader->flow == INPUT_ERROR)
        *error = reader->failure;
    else
        error_input(error, "%s: packet %" PRIu64 ": %s", name, reader->count + 1,
                    pcap_geterr(reader->pcap));
    return INPUT_ERROR;
}

/* The seconds of a pcap file are 32 bits without a sign, which libpcap 1.10.3 may read with one.
 * The sums are unsigned, because a damaged file may give any time at all. */
static int64_t date_of(struct timeval stamp)
{
    uint64_t seconds = stamp.tv_sec < 0 ? (uint32_t)stamp.tv_sec : (uint64_t)stamp.tv_sec;
    return (int64_t)((seconds * SECOND + (uint64_t)stamp.tv_usec) & INT64_MAX);
}

enum input_status capture_read(struct capture_reader *reader, struct capture_packet *packet,
                               struct error *error)
{
    struct pcap_pkthdr *header = NULL;
    const u_char *bytes = NULL;
    int result = pcap_next_ex(reader->pcap, &header, &bytes);
    if (result != 1)
        return result == PCAP_ERROR_BREAK ? INPUT_END : explain_stop(reader, error);
    /* libpcap takes the header of a second pcap file for an empty packet, and loses its place. */
    if (!header->len && is_magic((uint32_t)header->ts.tv_sec)) {
        error_input(error,
                    "%s: another capture starts after %" PRIu64
                    " packets; join captures with mergecap, not cat",
                    reader->input->name, reader->count);
        return INPUT_ERROR;
    }
    reader->count++;
    *packet =
        (struct capture_packet){.date = date_of(header->ts), .wire_size = header->len, .vlan = -1};
    strip_link(reader->layout, (struct span){(const char *)bytes, header->caplen}, packet);
    if (packet->cooked.version)
        measure_cooked(reader, header->caplen, packet);
    return INPUT_ITEM;
}

struct capture_writer {
    pcap_t *pcap;
    pcap_dumper_t *dumper;
    struct buf *out; /* of the call in progress */
};

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    buf_add(((struct capture_writer *)cookie)->out, (struct span){bytes, size});
    return (ssize_t)size;
}

struct capture_writer *capture_writer_create(struct buf *out)
{
    struct capture_writer *writer = mem_new(struct capture_writer);
    FILE *stream = mem_check(fopencookie(writer, "w", (cookie_io_functions_t){.write = append}));
    writer->out = out;
    writer->pcap = mem_check(
        pcap_open_dead_with_tstamp_precision(DLT_EN10MB, SNAP_LENGTH, PCAP_TSTAMP_PRECISION_NANO));
    writer->dumper = mem_check(pcap_dump_fopen(writer->pcap, stream));
    pcap_dump_flush(writer->dumper);
    return writer;
}

void capture_writer_destroy(struct capture_writer *writer)
{
    if (!writer)
        return;
    pcap_dump_close(writer->dumper);
    pcap_close(writer->pcap);
    free(writer);
}

void capture_write(struct capture_writer *writer, int64_t date, struct span frame, struct buf *out)
{
    const struct pcap_pkthdr header = {{date / SECOND, date % SECOND},
                                       (bpf_u_int32)MIN(frame.size, SNAP_LENGTH),
                                       (bpf_u_int32)frame.size};
    writer->out = out;
    pcap_dump((u_char *)writer->dumper, &header, (const u_char *)frame.data);
    pcap_dump_flush(writer->dumper);
}
