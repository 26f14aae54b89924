/* Makes DPDK's interrupt thread take turns with the thread that moves packets.
 *
 * When a memif peer goes, the driver unmaps the rings from the interrupt thread, and takes no lock.
 * A burst in progress would crash. So that thread is held in a callback, and runs only while the
 * other waits for it. */
#pragma once

#include "base/error.h"

/* Gets ready. The thread stays free until the first turn. */
bool interrupt_lock_init(struct error *error);

/* Lets the thread deal with what has happened, and returns once it is held. Does nothing
 * before interrupt_lock_init(). */
void interrupt_lock_yield(void);

/* Hangs up on all who wait at a memif socket, after this process has stood still. DPDK would abort
 * at one who has given up meanwhile, and the others call again. */
void interrupt_lock_reject_callers(void);
