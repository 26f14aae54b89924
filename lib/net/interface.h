/* Reads and sets the state of the kernel's network interfaces. */
#pragma once

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>

/* Makes a request of netdevice(7) about the named interface. False leaves errno set. */
bool interface_ioctl(const char *name, unsigned long request, struct ifreq *subject);

/* These test and change a flag such as IFF_UP. Both return false if there is no such interface. */
bool interface_has_flag(const char *name, short flag);
bool interface_set_flag(const char *name, short flag, bool on);

/* Returns the number of its receive queues, or 1 if its driver does not say. */
unsigned interface_queues(const char *name);

bool interface_has_address(const char *name, uint32_t ip);

/* Returns the MAC address that the kernel has for a neighbour on the interface of this index, or 0.
 * It also makes the kernel send an ARP request, so a later call may succeed. */
uint64_t interface_resolve(unsigned index, uint32_t ip);
