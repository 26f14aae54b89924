#include "net/netns.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"

#define DIRECTORY "/run/netns"
#define OWN_NAMESPACE "/proc/thread-self/ns/net"

static struct ifreq request_for(const char *device)
{
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", device);
    return request;
}

static bool set_ip(int control, const char *device, unsigned long which, uint32_t ip)
{
    struct ifreq request = request_for(device);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(ip)};
    memcpy(&request.ifr_addr, &address, sizeof address);
    return ioctl(control, which, &request) == 0;
}

static bool bring_up(int control, const char *device)
{
    struct ifreq request = request_for(device);
    if (ioctl(control, SIOCGIFFLAGS, &request) < 0)
        return false;
    request.ifr_flags |= IFF_UP;
    return ioctl(control, SIOCSIFFLAGS, &request) == 0;
}

/* IPv6's own packets would count as the hosts' traffic. A kernel may have no IPv6 to turn off. */
static void disable_ipv6(const char *device)
{
    char *path = mem_printf("/proc/sys/net/ipv6/conf/%s/disable_ipv6", device);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        file_write_all(fd, span_of("1"));
    file_close(&fd);
    free(path);
}

static bool configure(int control, const struct netns_wiring *wiring)
{
    struct ifreq mac = request_for(wiring->device);
    struct ifreq mtu = mac;
    mac.ifr_hwaddr.sa_family = ARPHRD_ETHER;
    memcpy(mac.ifr_hwaddr.sa_data, wiring->mac, sizeof wiring->mac);
    mtu.ifr_mtu = wiring->mtu;
    disable_ipv6(wiring->device);
    return ioctl(control, SIOCSIFHWADDR, &mac) == 0 && ioctl(control, SIOCSIFMTU, &mtu) == 0 &&
           set_ip(control, wiring->device, SIOCSIFADDR, wiring->ip) &&
           set_ip(control, wiring->device, SIOCSIFNETMASK, wiring->netmask) &&
           bring_up(control, wiring->device) && bring_up(control, "lo");
}

/* Makes the TAP device in the thread's current namespace. */
static int make_device(const struct netns_wiring *wiring, struct error *error)
{
    struct ifreq request = request_for(wiring->device);
    request.ifr_flags = IFF_TAP | IFF_NO_PI;
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    int tap = control < 0 ? -1 : open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (tap < 0 || ioctl(tap, TUNSETIFF, &request) < 0 || !configure(control, wiring)) {
        error_errno(error, "cannot make a TAP device in %s through /dev/net/tun", wiring->name);
        file_close(&tap);
    }
    file_close(&control);
    return tap;
}

/* The names are on a shared mount, so that they also go from the mount namespaces of `ip netns
 * exec`.
 */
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
    char *path = mem_printf(DIRECTORY "/%s", wiring->name);
    int tap = make_device(wiring, error);
    if (tap >= 0 && !claim_name(path, error)) {
        file_close(&tap);
    } else if (tap >= 0 && mount(OWN_NAMESPACE, path, "none", MS_BIND, NULL) < 0) {
        error_errno(error, "cannot name the namespace %s", wiring->name);
        unlink(path);
        file_close(&tap);
    }
    free(path);
    return tap;
}

int netns_create(const struct netns_wiring *wiring, struct error *error)
{
    int home = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    if (home < 0 || unshare(CLONE_NEWNET) < 0) {
        error_errno(error, "cannot make a network namespace, which takes root");
        file_close(&home);
        return -1;
    }
    int tap = set_up_namespace(wiring, error);
    if (setns(home, CLONE_NEWNET) < 0 && tap >= 0) {
        error_errno(error, "cannot leave the namespace %s", wiring->name);
        netns_remove(wiring->name);
        file_close(&tap);
    }
    close(home);
    return tap;
}

void netns_remove(const char *name)
{
    char path[sizeof DIRECTORY + NAME_MAX + 1] = DIRECTORY "/";
    strncat(path, name, NAME_MAX);
    umount2(path, MNT_DETACH);
    unlink(path);
}
