/* A server on every address answers from the one that was called. All of 127/8 is this host's. */
#include "support/test.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "net/udp.h"

#define PATIENCE (20 * SECOND)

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
    while (tally.count < count && file_wait(udp_fd(udp), POLLIN, clock_now() + PATIENCE))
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

RUN_TESTS(cmocka_unit_test(each_peer_hears_from_its_own_address_singly_or_in_trains),
          cmocka_unit_test(the_last_address_counts_and_a_stranger_gets_the_routes),
          cmocka_unit_test(a_crowd_displaces_only_peers_that_have_long_been_silent))
