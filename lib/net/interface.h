/* The kernel's network interfaces, by name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False too if it is gone. */
bool interface_is_running(const char *name);

bool interface_is_promiscuous(const char *name);
void interface_set_promiscuous(const char *name, bool on);

/* The queues that it receives on; 1 if its driver does not say. */
unsigned interface_queues(const char *name);

bool interface_has_address(const char *name, uint32_t ip);

/* The MAC address that the kernel has for a neighbour on the interface of this index, or 0. The
 * kernel is also made to ask, so a later call may know more. */
uint64_t interface_resolve(unsigned index, uint32_t ip);
