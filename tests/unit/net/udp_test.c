/* Batches over loopback, and the address from which a server answers. 127/8 is this host's. */
#include "support/test.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "net/udp.h"

#define TIMEOUT (20 * SECOND)

/* Datagrams are logged as their size and then their bytes. */
struct end {
    struct udp *udp;
    struct buf expected;
    struct buf got;
};

static struct end open_end(void)
{
    struct error error;
    struct end end = {.udp = udp_open((struct address){INADDR_LOOPBACK, 0}, &error)};
    assert_non_null(end.udp);
    return end;
}

static void close_end(struct end *end)
{
    udp_close(end->udp);
    buf_free(&end->expected);
    buf_free(&end->got);
}

static void log_datagram(void *log, struct address from, struct span payload)
{
    buf_printf(log, "%zu:", payload.size);
    buf_add(log, payload);
}

static void send_to(const struct end *from, struct end *to, size_t size, uint64_t *seed)
{
    char bytes[UDP_PAYLOAD_MAX];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)test_random(seed, 256);
    udp_send(from->udp, address_of(udp_fd(to->udp)), (struct span){bytes, size});
    log_datagram(&to->expected, (struct address){0}, (struct span){bytes, size});
}

static void expect_all(struct end *end)
{
    while (end->got.size < end->expected.size &&
           file_wait(udp_fd(end->udp), POLLIN, clock_now() + TIMEOUT))
        udp_receive(end->udp, log_datagram, &end->got);
    assert_span_equal(buf_span(&end->got), buf_span(&end->expected));
    end->got.size = end->expected.size = 0;
}

static void send_mixtures(const struct end *sender)
{
    static const size_t sizes[] = {168, 168, 168, 168, 168, 168, 40, 0, 1, UDP_PAYLOAD_MAX};
    struct end ends[] = {open_end(), open_end(), open_end()};
    uint64_t seed = 1;
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 90; i++)
            send_to(sender, &ends[test_random(&seed, 3)],
                    sizes[test_random(&seed, ARRAY_LENGTH(sizes))], &seed);
        udp_flush(sender->udp);
        for (size_t i = 0; i < ARRAY_LENGTH(ends); i++)
            expect_all(&ends[i]);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(ends); i++)
        close_end(&ends[i]);
}

TEST(each_destination_gets_its_datagrams_whole_and_in_order)
{
    struct end sender = open_end();
    send_mixtures(&sender);
    close_end(&sender);
}

TEST(nothing_is_lost_when_the_kernel_refuses_to_segment)
{
    struct end sender = open_end();
    assert_int_equal(setsockopt(udp_fd(sender.udp), SOL_SOCKET, SO_NO_CHECK, &(int){1}, 4), 0);
    send_mixtures(&sender);
    close_end(&sender);
}

TEST(interleaved_runs_travel_as_one_packet_each_even_after_a_bad_address)
{
    struct end sender = open_end();
    struct end ends[] = {open_end(), open_end()};
    uint64_t seed = 1;
    for (int i = 0; i < 2; i++)
        udp_send(sender.udp, (struct address){INADDR_LOOPBACK, 0}, BYTES("lost"));
    udp_flush(sender.udp);
    for (size_t i = 0; i < 200; i++)
        send_to(&sender, &ends[i % 2], i % 2 ? 1450 : 168, &seed);
    udp_flush(sender.udp);
    for (size_t i = 0; i < 2; i++) {
        assert_true(file_wait(udp_fd(ends[i].udp), POLLIN, clock_now() + TIMEOUT));
        assert_int_equal(recv(udp_fd(ends[i].udp), NULL, 0, MSG_PEEK | MSG_TRUNC),
                         i ? 45 * 1450 : 64 * 168);
        expect_all(&ends[i]);
        close_end(&ends[i]);
    }
    close_end(&sender);
}

struct tally {
    uint32_t expected_ip; /* or 0 */
    size_t count;
};

static void count_datagram(void *context, struct address from, struct span payload)
{
    struct tally *tally = context;
    if (tally->expected_ip)
        assert_int_equal(from.ip, tally->expected_ip);
    tally->count++;
}

static void expect(struct udp *udp, size_t count, uint32_t from_ip)
{
    struct tally tally = {from_ip, 0};
    while (tally.count < count && file_wait(udp_fd(udp), POLLIN, clock_now() + TIMEOUT))
        udp_receive(udp, count_datagram, &tally);
    assert_int_equal(tally.count, count);
}

static struct udp *open_at(uint32_t ip)
{
    struct error error;
    struct udp *udp = udp_open((struct address){ip, 0}, &error);
    assert_non_null(udp);
    return udp;
}

static struct udp *open_server(void)
{
    struct udp *server = open_at(INADDR_ANY);
    setsockopt(udp_fd(server), SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo");
    udp_answer_from_destination(server);
    return server;
}

static void send_many(struct udp *from, struct address to, size_t count)
{
    while (count--)
        udp_send(from, to, BYTES("datagram"));
}

static void call(struct udp *client, struct udp *server, uint32_t ip, size_t count)
{
    send_many(client, (struct address){ip, address_of(udp_fd(server)).port}, count);
    udp_flush(client);
    expect(server, count, 0);
}

static void expect_answers(struct udp *client, struct udp *server, uint32_t ip, size_t count)
{
    send_many(server, address_of(udp_fd(client)), count);
    udp_flush(server);
    expect(client, count, ip);
}

static void serve_two(struct udp *server, size_t count)
{
    struct udp *clients[] = {open_at(INADDR_LOOPBACK), open_at(INADDR_LOOPBACK)};
    for (uint32_t i = 0; i < 2; i++)
        call(clients[i], server, INADDR_LOOPBACK + 7 + i, count);
    for (size_t i = 0; i < 2 * count; i++)
        send_many(server, address_of(udp_fd(clients[i % 2])), 1);
    udp_flush(server);
    for (uint32_t i = 0; i < 2; i++) {
        expect(clients[i], count, INADDR_LOOPBACK + 7 + i);
        udp_close(clients[i]);
    }
}

TEST(each_peer_hears_from_its_own_address_singly_or_in_trains)
{
    struct udp *server = open_server();
    serve_two(server, 1);
    serve_two(server, 20);
    assert_int_equal(setsockopt(udp_fd(server), SOL_SOCKET, SO_NO_CHECK, &(int){1}, 4), 0);
    serve_two(server, 20); /* the kernel now refuses trains */
    udp_close(server);
}

TEST(the_last_address_counts_and_a_stranger_gets_the_routes)
{
    struct udp *server = open_server();
    struct udp *client = open_at(INADDR_LOOPBACK);
    expect_answers(client, server, INADDR_LOOPBACK, 1);
    call(client, server, INADDR_LOOPBACK + 1, 1);
    call(client, server, INADDR_LOOPBACK + 2, 1);
    expect_answers(client, server, INADDR_LOOPBACK + 2, 3);
    udp_close(client);
    udp_close(server);
}

/* One datagram from each of `count` addresses, by the control message that the server uses. */
static void crowd(struct udp *server, uint32_t first_ip, uint32_t count)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in to =
        address_to_socket((struct address){INADDR_LOOPBACK, address_of(udp_fd(server)).port});
    union {
        struct cmsghdr note;
        char bytes[CMSG_SPACE(sizeof(struct in_pktinfo))];
    } control = {.note = {CMSG_LEN(sizeof(struct in_pktinfo)), IPPROTO_IP, IP_PKTINFO}};
    struct msghdr header = {.msg_name = &to,
                            .msg_namelen = sizeof to,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    for (uint32_t i = 0; i < count; i++) {
        struct in_pktinfo from = {.ipi_spec_dst.s_addr = htonl(first_ip + i)};
        memcpy(control.bytes + CMSG_LEN(0), &from, sizeof from);
        assert_int_equal(sendmsg(fd, &header, 0), 0);
        expect(server, 1, first_ip + i);
    }
    close(fd);
}

TEST(a_crowd_displaces_only_peers_that_have_long_been_silent)
{
    enum { CROWD = 50000 };
    struct udp *server = open_server();
    struct udp *silent = open_at(INADDR_LOOPBACK);
    struct udp *busy = open_at(INADDR_LOOPBACK);
    call(silent, server, INADDR_LOOPBACK + 1, 1);
    for (uint32_t round = 1; round <= 3; round++) {
        call(busy, server, INADDR_LOOPBACK + 2, 1);
        crowd(server, INADDR_LOOPBACK + round * CROWD, CROWD);
        expect_answers(busy, server, INADDR_LOOPBACK + 2, 1);
    }
    expect_answers(silent, server, INADDR_LOOPBACK, 1);
    udp_close(silent);
    udp_close(busy);
    udp_close(server);
}

RUN_TESTS(cmocka_unit_test(each_destination_gets_its_datagrams_whole_and_in_order),
          cmocka_unit_test(nothing_is_lost_when_the_kernel_refuses_to_segment),
          cmocka_unit_test(interleaved_runs_travel_as_one_packet_each_even_after_a_bad_address),
          cmocka_unit_test(each_peer_hears_from_its_own_address_singly_or_in_trains),
          cmocka_unit_test(the_last_address_counts_and_a_stranger_gets_the_routes),
          cmocka_unit_test(a_crowd_displaces_only_peers_that_have_long_been_silent))
