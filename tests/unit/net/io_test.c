/* UDP batches over loopback, and the event loop. */
#include "support/test.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/file.h"
#include "net/cpu.h"
#include "net/loop.h"
#include "net/udp.h"
#include "net/waiter.h"

#define PATIENCE (20 * SECOND)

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
           file_wait(udp_fd(end->udp), POLLIN, clock_now() + PATIENCE))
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
        assert_true(file_wait(udp_fd(ends[i].udp), POLLIN, clock_now() + PATIENCE));
        assert_int_equal(recv(udp_fd(ends[i].udp), NULL, 0, MSG_PEEK | MSG_TRUNC),
                         i ? 45 * 1450 : 64 * 168);
        expect_all(&ends[i]);
        close_end(&ends[i]);
    }
    close_end(&sender);
}

struct source {
    struct loop *loop;
    struct loop_poller poller;
    struct loop_poller *victim;
    int polls;
    int ready_at;
};

static bool poll_source(void *context)
{
    struct source *source = context;
    if (source->victim)
        loop_stop_poller(source->loop, source->victim);
    return ++source->polls == source->ready_at;
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

TEST(a_step_past_its_deadline_looks_once)
{
    struct error error;
    struct source source = {.loop = loop_create(&error)};
    struct loop_watch watch = {0};
    int calls = 0;
    int fd = eventfd(1, 0);
    loop_set_busy_poll(source.loop, 3600 * SECOND);
    loop_start_poller(source.loop, &source.poller, poll_source, &source);
    assert_true(loop_step(source.loop, 1, &error));
    assert_int_equal(source.polls, 1);
    loop_watch(source.loop, &watch, fd, EPOLLIN, count_call, &calls);
    assert_true(loop_step(source.loop, 1, &error));
    assert_int_equal(calls, 1);
    loop_destroy(source.loop);
    close(fd);
}

TEST(a_poller_is_asked_until_it_has_something_and_may_stop_another)
{
    struct error error;
    struct source other = {.loop = loop_create(&error)};
    struct source source = {.loop = other.loop, .victim = &other.poller, .ready_at = 600};
    loop_start_poller(source.loop, &other.poller, poll_source, &other);
    loop_start_poller(source.loop, &source.poller, poll_source, &source);
    assert_true(loop_step(source.loop, NEVER, &error));
    assert_int_equal(source.polls, 600);
    assert_int_equal(other.polls, 0);
    loop_destroy(source.loop);
}

TEST(a_step_never_ends_early_and_leaves_the_timer_slack_alone)
{
    struct error error;
    struct loop *loop = loop_create(&error);
    int slack = prctl(PR_GET_TIMERSLACK);
    for (int64_t wait = 1000; wait < 20 * MILLISECOND; wait *= 4) {
        int64_t deadline = clock_now() + wait;
        assert_true(loop_step(loop, deadline, &error));
        assert_true(clock_now() >= deadline);
    }
    assert_int_equal(prctl(PR_GET_TIMERSLACK), slack);
    loop_destroy(loop);
}

TEST(short_waits_work_without_epoll_pwait2)
{
    struct waiter waiter = waiter_create(epoll_create1(0));
    struct epoll_event event = {.events = EPOLLIN};
    int fd = eventfd(1, 0);
    waiter.lacks_pwait2 = true;
    assert_int_equal(waiter_wait(&waiter, &event, 1, 1000, true), 0);
    assert_int_equal(epoll_ctl(waiter.fd, EPOLL_CTL_ADD, fd, &event), 0);
    assert_int_equal(waiter_wait(&waiter, &event, 1, 1000, true), 1);
    close(fd);
    close(waiter.fd);
}

TEST(a_pin_remembers_the_processors_from_before)
{
    struct error error;
    cpu_set_t before;
    cpu_set_t now;
    sched_getaffinity(0, sizeof before, &before);
    assert_true(cpu_pin(sched_getcpu(), &error));
    sched_getaffinity(0, sizeof now, &now);
    assert_int_equal(CPU_COUNT(&now), 1);
    assert_true(CPU_EQUAL(cpu_unpinned(), &before));
}

RUN_TESTS(cmocka_unit_test(each_destination_gets_its_datagrams_whole_and_in_order),
          cmocka_unit_test(nothing_is_lost_when_the_kernel_refuses_to_segment),
          cmocka_unit_test(interleaved_runs_travel_as_one_packet_each_even_after_a_bad_address),
          cmocka_unit_test(a_step_past_its_deadline_looks_once),
          cmocka_unit_test(a_poller_is_asked_until_it_has_something_and_may_stop_another),
          cmocka_unit_test(a_step_never_ends_early_and_leaves_the_timer_slack_alone),
          cmocka_unit_test(short_waits_work_without_epoll_pwait2),
          cmocka_unit_test(a_pin_remembers_the_processors_from_before))
