/* Keeps DPDK's interrupt thread from running at the same time as the thread that moves packets.
 *
 * When a memif peer goes, the driver unmaps the rings from the interrupt thread, and takes no lock.
 * A burst in progress would crash. So the interrupt thread is held in a callback, and runs only
 * while the other thread waits for it. */
#pragma once

#include "base/error.h"

/* Registers the callback. The interrupt thread runs freely until the first yield. */
bool interrupt_lock_init(struct error *error);

/* Lets the interrupt thread handle its events, and returns once it is held again. Does nothing
 * before interrupt_lock_init(). */
void interrupt_lock_yield(void);

/* Closes the connections that wait at a memif socket. Call it after this process has been stopped:
 * DPDK would abort on a client that has given up meanwhile, and the others will connect again. */
void interrupt_lock_reject_callers(void);
