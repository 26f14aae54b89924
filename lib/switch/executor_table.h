/* The executors that have announced themselves. The P4 program knows only of waiting requests, so
 * this is kept beside it: for people to read, and to tell a submitter whether a task that has
 * failed could run elsewhere. It plays no part in scheduling. */
#pragma once

#include <jansson.h>

#include "base/idmap.h"
#include "falcon/proto/wire.h"
#include "switch/engine/frame.h"

/* Start from {0}. */
struct roster {
    struct idmap by_address;
    struct roster_entry **entries;
    size_t count;
    int64_t expired_at;
};

void roster_free(struct roster *roster);

/* Returns whether the frame was an announcement or a census, which the P4 program then need not
 * see. A client of another version is noted too. */
bool roster_take(struct roster *roster, struct span frame, uint64_t token, int64_t now,
                 struct frame_sink out);

/* Adds `slots`, `busy_slots` and `executors` to a JSON object, and `refused` if there are clients
 * of another version. */
void roster_describe(struct roster *roster, json_t *status, int64_t now);
