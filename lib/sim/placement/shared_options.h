/* The option groups that several schedulers share. Times are nanoseconds. */
#pragma once

#include "sim/option.h"

struct packet_rate_options {
    double packet_rate; /* 0 for the scheduler's default */
};

struct poll_options {
    int64_t poll; /* 0 if requests are parked */
};

struct recirculation_options {
    int64_t pass_time;
};

struct replication_options {
    uint32_t schedulers; /* 0 for the scheduler's default */
};

struct probe_options {
    uint16_t probes;
};

struct steal_options {
    bool steal;
};

struct migration_options {
    enum { MIGRATE_NEVER, MIGRATE_GLOBAL, MIGRATE_TASK, MIGRATE_STEAL } migrate;
    int64_t rebalance;
    uint32_t remember; /* objects for each node, or 0 for the default */
};

struct fair_share_options {
    bool fair;
    bool preempt;
};

struct epoch_options {
    int64_t epoch; /* 0 for the scheduler's default */
};

extern const struct sim_option_group packet_rate_options, poll_options, recirculation_options,
    replication_options, probe_options, steal_options, migration_options, fair_share_options,
    epoch_options;
