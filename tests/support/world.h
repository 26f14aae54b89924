/* A cluster in virtual time: the real submitter, executor, ledger, lease and standby state
 * machines, and the compiled program, on a network that drops, doubles, delays and reorders
 * datagrams. A stream is a direct call, which gets through unless the executor is in trouble. */
#pragma once

#include "falcon/core/executor.h"
#include "falcon/core/lease.h"
#include "falcon/core/ledger.h"
#include "falcon/core/standby.h"
#include "falcon/core/submitter.h"
#include "falcon/proto/call.h"
#include "support/rig.h"

enum {
    WORLD_SUBMITTERS = 2,
    WORLD_EXECUTORS = 3,
    WORLD_CLIENTS = WORLD_SUBMITTERS + WORLD_EXECUTORS, /* the switches' hosts follow */
    WORLD_SWITCHES = 2,
    WORLD_SLOTS = 3,
    WORLD_TASKS = 60,
    WORLD_CALLER = 1, /* the submitter whose tasks may be functions */
    WORLD_TAG = 8,
};

enum world_trouble { WORLD_WELL, WORLD_KILLED, WORLD_HUNG, WORLD_CUT_OFF };

struct world_task {
    struct placement placement;
    unsigned loose_runs[WORLD_EXECUTORS]; /* since each last started */
    bool ended_loose;
    unsigned starts; /* that its submitter knew of */
    unsigned losses;
    unsigned results;
    unsigned processes; /* alive, and not under an executor that hangs */
};

/* One start of a task. */
struct world_run {
    struct wire_task task;
    int64_t ends_at;
    bool holds_slot;
    bool is_alive;
    bool is_granted; /* as its submitter sees it */
    bool is_dropped; /* by its executor, so that no result comes */
    bool is_call;    /* it started unclaimed */
    bool is_loose;   /* and is not yet held */
    int64_t hold_at;
    char argument[sizeof(void *)];
};

struct world_executor {
    struct executor *machine;
    enum world_trouble trouble;
    struct ledger ledger;
    struct world_run *runs;
    size_t run_count;
    struct lease own_leases[WORLD_SUBMITTERS];
    struct lease leases_at[WORLD_SUBMITTERS];
};

/* Set the first members, and call world_open(). */
struct world {
    uint64_t seed;
    uint32_t loss_percent;
    uint32_t queue_limit;
    size_t switch_count;
    uint16_t reserve;
    int64_t longest_task;
    bool calling;     /* one job is of functions */
    bool placing;     /* tasks have priorities, nodes and tags */
    struct rig *rigs; /* one for each switch, which may have served another world */

    int64_t now;
    struct world_event *events;
    size_t event_count;
    bool switch_down[WORLD_SWITCHES];
    struct standby standbys[WORLD_CLIENTS];
    struct submitter *submitters[WORLD_SUBMITTERS];
    struct world_executor executors[WORLD_EXECUTORS];
    uint64_t added[WORLD_SUBMITTERS];
    struct world_task tasks[WORLD_SUBMITTERS][WORLD_TASKS];
    size_t finished;
    size_t datagrams;
    size_t leases_ended;
    size_t holds;
};

void world_open(struct world *world);
void world_close(struct world *world);

/* From `start` for `duration`. A switch then starts empty, and a killed executor anew. */
void world_plan_outage(struct world *world, size_t index, int64_t start, int64_t duration);
void world_plan_trouble(struct world *world, size_t executor, enum world_trouble trouble,
                        int64_t start, int64_t duration);

/* Goes on to the next event. Fails the test if a task runs twice at once. */
void world_step(struct world *world);
