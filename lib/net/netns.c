#include "net/netns.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/if_tun.h>
#include <net/if_arp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "net/address.h"
#include "net/interface.h"

#define DIRECTORY "/run/netns"
#define OWN_NAMESPACE "/proc/thread-self/ns/net"

static bool set_ip(const char *device, unsigned long which, uint32_t ip)
{
    struct ifreq request = {0};
    struct sockaddr_in address = address_to_socket((struct address){ip, 0});
    memcpy(&request.ifr_addr, &address, sizeof address);
    return interface_ioctl(device, which, &request);
}

/* IPv6's own packets would count as the hosts' traffic. A kernel may have no IPv6 to turn off. */
static void disable_ipv6(const char *device)
{
    AUTO(file_close)
    int fd = open(file_path("/proc/sys/net/ipv6/conf/%s/disable_ipv6", device).text,
                  O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        file_write_all(fd, span_of("1"));
}

static bool configure(const struct netns_wiring *wiring)
{
    const char *device = wiring->device;
    struct ifreq mac = {.ifr_hwaddr.sa_family = ARPHRD_ETHER};
    memcpy(mac.ifr_hwaddr.sa_data, wiring->mac, sizeof wiring->mac);
    disable_ipv6(device);
    return interface_ioctl(device, SIOCSIFHWADDR, &mac) &&
           interface_ioctl(device, SIOCSIFMTU, &(struct ifreq){.ifr_mtu = wiring->mtu}) &&
           set_ip(device, SIOCSIFADDR, wiring->ip) &&
           set_ip(device, SIOCSIFNETMASK, wiring->netmask) &&
           interface_set_flag(device, IFF_UP, true) && interface_set_flag("lo", IFF_UP, true);
}

/* Makes the TAP device in the thread's current namespace. */
static int make_device(const struct netns_wiring *wiring, struct error *error)
{
    struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", wiring->device);
    int tap = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (tap < 0 || ioctl(tap, TUNSETIFF, &request) < 0 || !configure(wiring)) {
        error_errno(error, "cannot make a TAP device in %s through /dev/net/tun", wiring->name);
        file_close(&tap);
    }
    return tap;
}

/* The names are on a shared mount, so that removing one also reaches `ip netns exec`'s mounts. */
static bool claim_name(const char *path, struct error *error)
{
    if (!file_make_directory(DIRECTORY, 0755, error))
        return false;
    if (mount("", DIRECTORY, "none", MS_SHARED | MS_REC, NULL) < 0 &&
        (errno != EINVAL || mount(DIRECTORY, DIRECTORY, "none", MS_BIND | MS_REC, NULL) < 0 ||
         mount("", DIRECTORY, "none", MS_SHARED | MS_REC, NULL) < 0))
        return error_errno(error, "cannot mount " DIRECTORY);
    int fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0);
    if (fd < 0 && errno == EEXIST)
        return error_system(
            error,
            "the namespace %1$s exists; choose other names, or if it was left behind, "
            "run 'ip netns delete %1$s'",
            path + sizeof DIRECTORY);
    if (fd < 0)
        return error_errno(error, "cannot make %s", path);
    close(fd);
    return true;
}

static int set_up_namespace(const struct netns_wiring *wiring, struct error *error)
{
    AUTO_FREE char *path = mem_printf(DIRECTORY "/%s", wiring->name);
    int tap = make_device(wiring, error);
    if (tap >= 0 && !claim_name(path, error)) {
        file_close(&tap);
    } else if (tap >= 0 && mount(OWN_NAMESPACE, path, "none", MS_BIND, NULL) < 0) {
        error_errno(error, "cannot name the namespace %s", wiring->name);
        unlink(path);
        file_close(&tap);
    }
    return tap;
}

int netns_create(const struct netns_wiring *wiring, struct error *error)
{
    AUTO(file_close) int original = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    if (original < 0 || unshare(CLONE_NEWNET) < 0) {
        error_errno(error, "cannot make a network namespace, which takes root");
        return -1;
    }
    int tap = set_up_namespace(wiring, error);
    if (setns(original, CLONE_NEWNET) < 0 && tap >= 0) {
        error_errno(error, "cannot leave the namespace %s", wiring->name);
        netns_remove(wiring->name);
        file_close(&tap);
    }
    return tap;
}

void netns_remove(const char *name)
{
    char path[sizeof DIRECTORY + NAME_MAX + 1] = DIRECTORY "/";
    strncat(path, name, NAME_MAX);
    umount2(path, MNT_DETACH);
    unlink(path);
}
