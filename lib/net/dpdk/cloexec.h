/* Sets close-on-exec on the descriptors that DPDK opens, which tasks would otherwise inherit. */
#pragma once

/* Records which descriptors are inheritable now. */
void cloexec_snapshot(void);

/* Sets close-on-exec on those that have appeared since the snapshot. */
void cloexec_mark_new(void);
