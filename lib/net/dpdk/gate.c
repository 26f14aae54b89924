#include "net/dpdk/gate.h"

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
    bool closed;
    sem_t held;
    sem_t released;
} gate;

static void await(sem_t *semaphore)
{
    for (bool interrupted = true; interrupted;)
        interrupted = sem_wait(semaphore) < 0;
}

/* DPDK keeps the thread off the core that is free while the other waits. */
static void hold(void *context)
{
    cpu_set_t cores;
    if (!gate.closed && sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
        sched_setaffinity(0, sizeof cores, &cores);
    gate.closed = true;
    sem_post(&gate.held);
    await(&gate.released);
}

bool gate_prepare(struct error *error)
{
    if (gate.handle)
        return true;
    sem_init(&gate.held, 0, 0);
    sem_init(&gate.released, 0, 0);
    gate.fd = eventfd(0, EFD_CLOEXEC);
    struct rte_intr_handle *handle = rte_intr_instance_alloc(RTE_INTR_INSTANCE_F_PRIVATE);
    if (gate.fd < 0 || !handle || rte_intr_fd_set(handle, gate.fd) < 0 ||
        rte_intr_type_set(handle, RTE_INTR_HANDLE_EXT) < 0 ||
        rte_intr_callback_register(handle, hold, NULL) < 0)
        return error_system(error, "cannot take turns with DPDK's interrupt thread");
    gate.handle = handle;
    return true;
}

void gate_turn(void)
{
    if (!gate.handle)
        return;
    if (gate.closed)
        sem_post(&gate.released);
    else
        eventfd_write(gate.fd, 1);
    await(&gate.held);
}

static bool has_option(int fd, int option, int expected)
{
    int value = 0;
    return getsockopt(fd, SOL_SOCKET, option, &value, &(socklen_t){sizeof value}) == 0 &&
           value == expected;
}

/* DPDK does not tell its descriptors, but no other listener is of their type. */
void gate_turn_callers_away(void)
{
    enum { DESCRIPTORS_MAX = 1024 }; /* they are opened at the start */
    for (int fd = 0; gate.handle && fd < DESCRIPTORS_MAX; fd++) {
        if (!has_option(fd, SO_TYPE, SOCK_SEQPACKET) || !has_option(fd, SO_ACCEPTCONN, 1))
            continue;
        fcntl(fd, F_SETFL, O_NONBLOCK); /* DPDK may have been told of a caller already */
        for (int caller; (caller = accept(fd, NULL, NULL)) >= 0;)
            close(caller);
    }
}
