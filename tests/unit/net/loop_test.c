#include "support/test.h"

#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "net/loop.h"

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

RUN_TESTS(cmocka_unit_test(a_step_past_its_deadline_looks_once),
          cmocka_unit_test(a_poller_is_asked_until_it_has_something_and_may_stop_another),
          cmocka_unit_test(a_step_never_ends_early_and_leaves_the_timer_slack_alone))
