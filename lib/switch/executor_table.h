/* The table of the executors that have announced themselves to the switch. The P4 program knows
 * only of waiting requests. This table supplies `falcon-swctl status`, and tells a submitter
 * whether a task could run anywhere. It plays no part in scheduling. */
#pragma once

#include <jansson.h>

#include "base/idmap.h"
#include "falcon/proto/wire.h"
#include "switch/engine/frame.h"

/* Start from {0}. */
struct executor_table {
    struct idmap by_address;
    struct executor_table_entry **entries;
    size_t count;
    int64_t expired_at;
    uint32_t roster; /* changes whenever an executor joins */
};

void executor_table_free(struct executor_table *table);

/* Records an announcement, or answers a census, which asks for the executors that could run a kind
 * of task. Returns whether the frame was one of these; the P4 program then need not see it. A
 * client of another protocol version is recorded too. */
bool executor_table_take(struct executor_table *table, struct span frame, uint64_t token,
                         int64_t now, struct frame_sink out);

/* Adds `slots`, `busy_slots` and `executors` to a JSON object, and `refused` if there are clients
 * of another version. */
void executor_table_describe(struct executor_table *table, json_t *status, int64_t now);
