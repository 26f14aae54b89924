#include "net/dpdk/interrupt_lock.h"

#include <fcntl.h>
#include <rte_interrupts.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
    struct rte_intr_handle *handle;
    int fd; /* once written, it stays readable, so that each round of the thread ends in hold() */
    bool is_held;
    sem_t held;
    sem_t released;
} lock;

static void await(sem_t *semaphore)
{
    for (bool interrupted = true; interrupted;)
        interrupted = sem_wait(semaphore) < 0;
}

/* DPDK keeps this thread off the main thread's core, which is free while that one waits. So the
 * first call gives it the process's affinity. */
static void hold(void *context)
{
    cpu_set_t cores;
    if (!lock.is_held && sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
        sched_setaffinity(0, sizeof cores, &cores);
    lock.is_held = true;
    sem_post(&lock.held);
    await(&lock.released);
}

bool interrupt_lock_init(struct error *error)
{
    if (lock.handle)
        return true;
    sem_init(&lock.held, 0, 0);
    sem_init(&lock.released, 0, 0);
    lock.fd = eventfd(0, EFD_CLOEXEC);
    struct rte_intr_handle *handle = rte_intr_instance_alloc(RTE_INTR_INSTANCE_F_PRIVATE);
    if (lock.fd < 0 || !handle || rte_intr_fd_set(handle, lock.fd) < 0 ||
        rte_intr_type_set(handle, RTE_INTR_HANDLE_EXT) < 0 ||
        rte_intr_callback_register(handle, hold, NULL) < 0)
        return error_system(error, "cannot take turns with DPDK's interrupt thread");
    lock.handle = handle;
    return true;
}

void interrupt_lock_yield(void)
{
    if (!lock.handle)
        return;
    if (lock.is_held)
        sem_post(&lock.released);
    else
        eventfd_write(lock.fd, 1);
    await(&lock.held);
}

static bool has_option(int fd, int option, int expected)
{
    int value = 0;
    return getsockopt(fd, SOL_SOCKET, option, &value, &(socklen_t){sizeof value}) == 0 &&
           value == expected;
}

/* DPDK does not expose its descriptors, but no other listening socket is of their type. */
void interrupt_lock_reject_callers(void)
{
    enum { DESCRIPTORS_MAX = 1024 }; /* they are opened at the start */
    for (int fd = 0; lock.handle && fd < DESCRIPTORS_MAX; fd++) {
        if (!has_option(fd, SO_TYPE, SOCK_SEQPACKET) || !has_option(fd, SO_ACCEPTCONN, 1))
            continue;
        fcntl(fd, F_SETFL, O_NONBLOCK); /* DPDK may have been told of a client already */
        for (int client; (client = accept(fd, NULL, NULL)) >= 0;)
            close(client);
    }
}
