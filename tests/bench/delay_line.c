/* Makes two TUN devices, and passes each packet from one to the other after a fixed delay. Unlike
 * netem, which some kernels lack, it needs no queueing discipline. It runs until it is killed.
 *
 *   delay_line DEVICE DEVICE MICROSECONDS */

#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/program.h"

enum { MTU = 1500, RING_SIZE = 4096 };

struct held_packet {
    int64_t due;
    size_t size;
    int to;
    char bytes[MTU];
};

/* All packets have the same delay, so one queue keeps both directions in order. */
static struct held_packet ring[RING_SIZE];
static size_t head;
static size_t tail;

static void require(bool holds, const char *action)
{
    if (!holds) {
        program_warn("cannot %s: %s", action, strerror(errno));
        exit(STATUS_SURROUNDINGS);
    }
}

static int open_device(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    int fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    require(fd >= 0 && ioctl(fd, TUNSETIFF, &request) == 0, "make a TUN device");
    return fd;
}

/* While the ring is full, packets wait in the device's own queue. */
static void receive(int from, int to, int64_t delay)
{
    for (; tail - head < RING_SIZE; tail++) {
        struct held_packet *packet = &ring[tail % RING_SIZE];
        ssize_t size = read(from, packet->bytes, sizeof packet->bytes);
        if (size < 0) {
            require(errno == EAGAIN, "read a packet");
            return;
        }
        packet->due = clock_now() + delay;
        packet->to = to;
        packet->size = (size_t)size;
    }
}

/* Returns the time until the next packet is due. A device that is not up yet drops its packets. */
static int64_t deliver(void)
{
    for (; head < tail; head++) {
        const struct held_packet *packet = &ring[head % RING_SIZE];
        int64_t left = packet->due - clock_now();
        if (left > 0)
            return left;
        require(write(packet->to, packet->bytes, packet->size) >= 0 || errno == EIO,
                "write a packet");
    }
    return SECOND;
}

int main(int argc, char **argv)
{
    program_start("delay_line");
    if (argc != 4) {
        program_warn("usage: delay_line DEVICE DEVICE MICROSECONDS");
        return STATUS_BAD_INPUT;
    }
    int64_t delay = strtol(argv[3], NULL, 10) * MICROSECOND;
    struct pollfd ends[] = {{.fd = open_device(argv[1]), .events = POLLIN},
                            {.fd = open_device(argv[2]), .events = POLLIN}};
    prctl(PR_SET_TIMERSLACK, 1UL);
    for (;;) {
        int64_t left = deliver();
        struct timespec timeout = {.tv_sec = left / SECOND, .tv_nsec = left % SECOND};
        require(ppoll(ends, 2, &timeout, NULL) >= 0, "wait for packets");
        for (int i = 0; i < 2; i++)
            if (ends[i].revents)
                receive(ends[i].fd, ends[!i].fd, delay);
    }
}
