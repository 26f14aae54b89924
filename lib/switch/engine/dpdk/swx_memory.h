/* Gives rte_swx the memory for its registers, so that it runs without DPDK's Environment
 * Abstraction Layer (EAL).
 *
 * That memory is all that a pipeline wants from the EAL. Starting a shared EAL loads every driver
 * that is installed, some 200 of them, and beside a card the registers would use up its huge pages.
 * So the module defines the two allocator functions that rte_swx calls. The loader finds them
 * before DPDK's own, to which they pass on all other calls. */
#pragma once

#include <stdbool.h>

/* While this is on, the calling thread's allocations in DPDK are ordinary pages. Turn it on to
 * build a pipeline, and to free one. */
void swx_memory_use(bool on);
