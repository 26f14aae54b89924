#include "support/test.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "net/epoll_timeout.h"

TEST(short_waits_work_without_epoll_pwait2)
{
    struct epoll_timeout epoll = epoll_timeout_init(epoll_create1(0));
    struct epoll_event event = {.events = EPOLLIN};
    int fd = eventfd(1, 0);
    epoll.lacks_pwait2 = true;
    assert_int_equal(epoll_timeout_wait(&epoll, &event, 1, 1000, true), 0);
    assert_int_equal(epoll_ctl(epoll.fd, EPOLL_CTL_ADD, fd, &event), 0);
    assert_int_equal(epoll_timeout_wait(&epoll, &event, 1, 1000, true), 1);
    close(fd);
    close(epoll.fd);
}

RUN_TESTS(cmocka_unit_test(short_waits_work_without_epoll_pwait2))
