/* Checksums, and the bridge between DPDK ports and the pipeline. */
#include "support/test.h"

#include <net/ethernet.h>

#include "falcon/proto/wire.h"
#include "net/checksum.h"
#include "switch/engine/frame.h"
#include "switch/port/bridge.h"

#define TOKEN UINT64_C(0x0123456789abcdef)
#define OWN_MAC UINT64_C(0x02fa0a000064)

enum { PORTS = 3, AT_IP = 14, AT_UDP = 34, AT_UDP_SUM = 40 };

static const struct address own = {0x0a000064, 7411};

struct frame {
    char bytes[2048];
    size_t size;
};

static struct bridge *bridge;
static struct frame left[PORTS]; /* the last frame to leave by each port */
static int64_t now;

static char *reserve(void *context, uint8_t port, size_t size)
{
    left[port].size = size;
    return left[port].bytes;
}

static int set_up(void **state)
{
    bridge = mem_new(struct bridge);
    bridge->setup = (struct bridge_setup){own, OWN_MAC, TOKEN, PORTS, reserve, NULL};
    now = SECOND;
    return 0;
}

static int tear_down(void **state)
{
    free(bridge);
    return 0;
}

/* A bit for each port by which something has left, since the last look. */
static unsigned exits(void)
{
    unsigned ports = 0;
    for (unsigned port = 0; port < PORTS; port++) {
        ports |= left[port].size ? 1U << port : 0;
        left[port].size = 0;
    }
    return ports;
}

/* The size that the pipeline is given, or 0. */
static size_t arrive(uint8_t port, struct frame frame)
{
    struct span bytes = {frame.bytes, frame.size};
    exits();
    return bridge_receive(bridge, port, &bytes, now) ? bytes.size : 0;
}

static struct address host(uint32_t n)
{
    return (struct address){0x0a000000 + n, 5000};
}

static uint64_t mac(uint32_t n)
{
    return UINT64_C(0x020000000000) + n;
}

static struct frame datagram(struct packet_macs macs, struct packet_udp udp)
{
    struct frame frame = {.size = PACKET_UDP_HEADERS_SIZE + udp.payload.size};
    packet_write_udp(frame.bytes, macs, &udp);
    return frame;
}

static struct frame between(uint32_t from, uint32_t to)
{
    return datagram((struct packet_macs){mac(to), mac(from)},
                    (struct packet_udp){host(from), host(to), BYTES("hello")});
}

static struct span request_payload(uint64_t token)
{
    static char room[WIRE_SIZE_MAX];
    return wire_encode(&(struct wire_packet){.op = WIRE_REQUEST, .count = 1}, token, room);
}

static struct frame request(uint32_t from, uint64_t token)
{
    return datagram((struct packet_macs){OWN_MAC, mac(from)},
                    (struct packet_udp){host(from), own, request_payload(token)});
}

/* RFC 1071, a byte at a time. */
static uint16_t slow_sum(uint32_t sum, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum += (uint32_t)(uint8_t)bytes[i] << (i % 2 ? 0 : 8);
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    return (uint16_t)sum;
}

static uint16_t pseudo_sum(const struct frame *frame)
{
    return slow_sum((uint8_t)frame->bytes[AT_IP + 9] + (uint32_t)(frame->size - AT_UDP),
                    frame->bytes + AT_IP + 12, 8);
}

static void assert_sums_right(const struct frame *frame)
{
    assert_int_equal(slow_sum(0, frame->bytes + AT_IP, 20), 0xffff);
    assert_int_equal(slow_sum(pseudo_sum(frame), frame->bytes + AT_UDP, frame->size - AT_UDP),
                     0xffff);
}

TEST(checksums_are_right_at_every_size_and_alignment)
{
    char bytes[UDP_PAYLOAD_MAX + 8];
    uint64_t seed = 1;
    for (size_t size = 0; size <= UDP_PAYLOAD_MAX; size++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(size % 3 ? test_random(&seed, 256) : 255);
        struct span payload = {bytes + size % 7, size};
        assert_int_equal(checksum_of(payload), slow_sum(0, payload.data, size));
        struct address from = {UINT32_MAX - test_random(&seed, 9), (uint16_t)(65535 - size)};
        struct frame frame = datagram((struct packet_macs){1, 2},
                                      (struct packet_udp){from, {UINT32_MAX, 65535}, payload});
        assert_sums_right(&frame);
    }
}

TEST(a_datagram_reaches_the_pipeline_without_its_padding_unless_it_is_damaged)
{
    const struct frame good = request(1, TOKEN);
    struct frame frame = good;
    frame.size += 9;
    assert_int_equal(arrive(0, frame), good.size);
    for (size_t i = AT_IP; i < good.size; i++) {
        frame = good;
        frame.bytes[i] ^= 0x10;
        assert_int_equal(arrive(0, frame), 0);
    }
    for (frame = good; frame.size-- > 0;)
        assert_int_equal(arrive(0, frame) + exits(), 0);
    assert_int_equal(bridge->counters[0].falcon, 1);
    assert_true(bridge->counters[0].damaged > good.size);
    frame.size = PACKET_SIZE_MAX + 1;
    assert_int_equal(arrive(0, frame) + exits(), 0);
    assert_int_equal(bridge->counters[0].oversize, 1);
}

TEST(a_checksum_left_to_the_device_is_accepted_or_filled_in)
{
    struct frame frame = request(1, TOKEN);
    bytes_put(frame.bytes + AT_UDP_SUM, 2, pseudo_sum(&frame));
    assert_int_equal(arrive(0, frame), frame.size);
    bytes_put(frame.bytes + AT_UDP_SUM, 2, 0);
    assert_int_equal(arrive(0, frame), frame.size);

    frame = between(1, 2);
    bytes_put(frame.bytes + AT_UDP_SUM, 2, pseudo_sum(&frame));
    arrive(0, frame);
    assert_sums_right(&left[1]);

    frame = between(1, 2);
    frame.bytes[frame.size - 1] ^= 1;
    arrive(0, frame);
    assert_memory_equal(left[1].bytes, frame.bytes, frame.size); /* damage is not papered over */
}

TEST(replies_go_where_the_token_last_came_from)
{
    arrive(1, request(1, TOKEN + 1));
    assert_false(bridge_send(bridge, host(1), BYTES("reply")));
    arrive(1, request(1, TOKEN));
    arrive(2, request(1, TOKEN + 1));
    bridge_forget_route(bridge, host(1), request_payload(TOKEN + 1));
    assert_true(bridge_send(bridge, host(1), BYTES("reply")));
    struct frame expected = datagram((struct packet_macs){mac(1), OWN_MAC},
                                     (struct packet_udp){own, host(1), BYTES("reply")});
    assert_memory_equal(left[1].bytes, expected.bytes, expected.size);
    assert_int_equal(exits(), 2);

    arrive(2, request(1, TOKEN));
    assert_true(bridge_send(bridge, host(1), BYTES("reply")));
    assert_int_equal(exits(), 4);
    bridge_forget_route(bridge, host(1), request_payload(TOKEN));
    assert_false(bridge_send(bridge, host(1), BYTES("reply")));
}

TEST(arp_is_answered_for_the_switch_and_flooded_for_others)
{
    struct frame frame = {.size = PACKET_ARP_SIZE};
    struct packet_arp arp = {.sender_mac = mac(1), .sender_ip = host(1).ip, .target_ip = own.ip};
    packet_write_arp(frame.bytes, &arp);
    arrive(0, frame);
    assert_span_equal((struct span){left[0].bytes, left[0].size},
                      BYTES("\2\0\0\0\0\1\2\xfa\12\0\0\x64\x08\6\0\1\x08\0\6\4\0\2"
                            "\2\xfa\12\0\0\x64\12\0\0\x64\2\0\0\0\0\1\12\0\0\1"));
    assert_int_equal(exits(), 1);
    arp.target_ip = host(2).ip;
    packet_write_arp(frame.bytes, &arp);
    arrive(0, frame);
    assert_int_equal(exits(), 6);
}

static unsigned path(uint8_t port, uint32_t from, uint32_t to)
{
    arrive(port, between(from, to));
    return exits();
}

TEST(the_bridge_floods_learns_follows_and_forgets)
{
    assert_int_equal(path(0, 1, 2), 6);
    assert_int_equal(path(1, 2, 1), 1);
    assert_int_equal(path(0, 1, 2), 2);
    assert_int_equal(path(0, 3, 1), 0);
    assert_int_equal(path(2, 2, 1), 1);
    now += BRIDGE_AGE_MAX - 1;
    assert_int_equal(path(0, 1, 2), 4);
    now++;
    assert_int_equal(path(0, 1, 2), 6);

    struct frame pause = between(1, 2);
    bytes_put(pause.bytes, ETH_ALEN, UINT64_C(0x0180c2000001));
    assert_int_equal(arrive(0, pause) + exits(), 0);
}

TEST(a_flood_of_addresses_fills_the_table_and_leaves_the_routes)
{
    arrive(1, request(1, TOKEN));
    for (uint32_t n = 10; n < 20 * BRIDGE_TABLE_SIZE; n++, now++)
        arrive(0, request(n, TOKEN + 1));
    size_t count = 0;
    free(bridge_list(bridge, now, &count));
    assert_in_range(count, BRIDGE_TABLE_SIZE / 2, BRIDGE_TABLE_SIZE);
    assert_int_equal(path(2, 2, 20 * BRIDGE_TABLE_SIZE - 1), 1);
    assert_true(bridge_send(bridge, host(1), BYTES("reply")));
}

#define BRIDGE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

RUN_TESTS(cmocka_unit_test(checksums_are_right_at_every_size_and_alignment),
          BRIDGE_TEST(a_datagram_reaches_the_pipeline_without_its_padding_unless_it_is_damaged),
          BRIDGE_TEST(a_checksum_left_to_the_device_is_accepted_or_filled_in),
          BRIDGE_TEST(replies_go_where_the_token_last_came_from),
          BRIDGE_TEST(arp_is_answered_for_the_switch_and_flooded_for_others),
          BRIDGE_TEST(the_bridge_floods_learns_follows_and_forgets),
          BRIDGE_TEST(a_flood_of_addresses_fills_the_table_and_leaves_the_routes))
