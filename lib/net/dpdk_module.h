/* Loads falcon-dpdk.so, the module that holds all the code which calls DPDK: the Ethernet devices
 * and the swx engine. No program links DPDK, so each builds and runs without it. */
#pragma once

#include "base/error.h"

/* Raise the number when a structure that the module shares with the programs changes. */
#define DPDK_MODULE_VERSION "falcon-dpdk/3"

/* Marks a definition that dpdk_module_symbol() can find. */
#define DPDK_MODULE_EXPORT __attribute__((visibility("default")))

/* Returns the address of the module's symbol `name`, or NULL if the module is missing or of another
 * version. `needed_by` starts the message, as in "DPDK ports need". */
const void *dpdk_module_symbol(const char *name, const char *needed_by, struct error *error);
