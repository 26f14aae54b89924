#include "net/interface.h"

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "io/file.h"
#include "net/address.h"

bool interface_ioctl(const char *name, unsigned long request, struct ifreq *subject)
{
    snprintf(subject->ifr_name, sizeof subject->ifr_name, "%s", name);
    AUTO(file_close) int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && ioctl(fd, request, subject) == 0;
}

bool interface_has_flag(const char *name, short flag)
{
    struct ifreq subject = {0};
    return interface_ioctl(name, SIOCGIFFLAGS, &subject) && subject.ifr_flags & flag;
}

bool interface_set_flag(const char *name, short flag, bool on)
{
    struct ifreq subject = {0};
    if (!interface_ioctl(name, SIOCGIFFLAGS, &subject))
        return false;
    bool was_on = subject.ifr_flags & flag;
    subject.ifr_flags = (short)(subject.ifr_flags ^ flag);
    return was_on == on || interface_ioctl(name, SIOCSIFFLAGS, &subject);
}

unsigned interface_queues(const char *name)
{
    struct ethtool_channels channels = {.cmd = ETHTOOL_GCHANNELS};
    interface_ioctl(name, SIOCETHTOOL, &(struct ifreq){.ifr_data = (char *)&channels});
    unsigned queues = channels.rx_count + channels.combined_count;
    return queues ? queues : 1;
}

bool interface_has_address(const char *name, uint32_t ip)
{
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) < 0)
        return false;
    bool has = false;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next)
        has |= each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
               strcmp(each->ifa_name, name) == 0 &&
               address_from_socket((const struct sockaddr_in *)(void *)each->ifa_addr).ip == ip;
    freeifaddrs(all);
    return has;
}

/* The kernel asks only when it has something to send, so an empty datagram goes to the port of the
 * discard service. */
uint64_t interface_resolve(unsigned index, uint32_t ip)
{
    enum { DISCARD_PORT = 9, MAC_SIZE = 6 };
    struct sockaddr_in neighbour = address_to_socket((struct address){ip, DISCARD_PORT});
    struct arpreq entry = {0};
    memcpy(&entry.arp_pa, &neighbour, sizeof neighbour);
    uint32_t wire_index = htonl(index);
    AUTO(file_close) int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || !if_indextoname(index, entry.arp_dev) ||
        setsockopt(fd, IPPROTO_IP, IP_UNICAST_IF, &wire_index, sizeof wire_index) < 0)
        return 0;
    sendto(fd, "", 0, MSG_DONTROUTE, (const struct sockaddr *)&neighbour, sizeof neighbour);
    bool known = ioctl(fd, SIOCGARP, &entry) == 0 && (entry.arp_flags & ATF_COM);
    return known ? bytes_get(entry.arp_ha.sa_data, MAC_SIZE) : 0;
}
