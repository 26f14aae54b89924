#include "falcon/submit/waiting.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/client/lock.h"
#include "io/file.h"

#define PERIOD_MIN (10 * MILLISECOND)
#define PERIOD_MAX SECOND

/* Each watch takes a thread and two descriptors. Further locks are only polled. */
enum { WATCHES_MAX = 64, STACK_SIZE = 256 << 10 };

/* Its thread owns it, and may outlive the wait. */
struct watch {
    int lock_fd;
    int event_fd;
    short type;
    off_t byte;
};

void waiting_start(struct waiting *waiting)
{
    *waiting =
        (struct waiting){.event_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), .since = clock_now()};
}

void waiting_end(struct waiting *waiting)
{
    file_close(&waiting->event_fd);
}

static void free_watch(struct watch *watch)
{
    file_close(&watch->lock_fd);
    file_close(&watch->event_fd);
    free(watch);
}

static void *await_lock(void *context)
{
    struct watch *watch = context;
    lock_wait(watch->lock_fd, watch->type, watch->byte);
    file_close(&watch->lock_fd);
    eventfd_write(watch->event_fd, 1);
    free_watch(watch);
    return NULL;
}

/* The thread blocks all signals, which the job may later want to catch. */
static bool start_thread(struct watch *watch)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(&thread, &attributes, await_lock, watch) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void waiting_watch_lock(struct waiting *waiting, int fd, short type, off_t byte)
{
    if (waiting->watches++ >= WATCHES_MAX)
        return;
    struct watch *watch = mem_new(struct watch);
    *watch = (struct watch){.lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0),
                            .event_fd = fcntl(waiting->event_fd, F_DUPFD_CLOEXEC, 0),
                            .type = type,
                            .byte = byte};
    if (watch->lock_fd < 0 || watch->event_fd < 0 || !start_thread(watch))
        free_watch(watch);
}

int64_t waiting_period(int64_t waited_ns)
{
    return MAX(PERIOD_MIN, MIN(waited_ns / 2, PERIOD_MAX));
}

bool waiting_sleep(const struct waiting *waiting, int64_t deadline)
{
    eventfd_t count = 0;
    return file_wait(waiting->event_fd, POLLIN, deadline) &&
           eventfd_read(waiting->event_fd, &count) == 0;
}

bool waiting_pause(const struct waiting *waiting, int64_t deadline)
{
    int64_t now = clock_now();
    return waiting_sleep(waiting, clock_min(deadline, now + waiting_period(now - waiting->since)));
}
