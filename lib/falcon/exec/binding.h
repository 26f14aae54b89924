/* Chooses which of an executor's GPUs and cpus a process gets, and counts what the processes have
 * in all. It does no I/O. */
#pragma once

#include <sched.h>

#include "falcon/proto/amounts.h"

/* A real cpu. Its core is named by any number that the core's threads share. */
struct binding_cpu {
    uint16_t id; /* below CPU_SETSIZE */
    uint16_t core;
    uint16_t node; /* of NUMA */
};

enum binding_kind { BINDING_CPU, BINDING_GPU };

/* The most executors that bind a process to one cpu. */
enum { BINDING_HOLDERS_MAX = 8 };

/* Settles with other executors who has a cpu, by its id, or a GPU, by its index. A lock is refused
 * if more than `others` executors have it. That is 0 for a GPU. */
struct binding_locks {
    bool (*try_lock)(void *context, enum binding_kind kind, unsigned number, unsigned others);
    void (*unlock)(void *context, enum binding_kind kind, unsigned number);
    void *context;
};

/* What one process has. */
struct binding {
    struct amounts needs;
    uint64_t gpus;  /* bit N for the executor's GPU of index N */
    cpu_set_t cpus; /* empty if it has asked for none, or too few real ones were free */
};

struct binding_table;

/* `cpus` may be more or fewer than the capacity has, or none. `locks` may be NULL. */
struct binding_table *binding_table_create(const struct amounts *capacity,
                                           const struct binding_cpu *cpus, size_t cpu_count,
                                           const struct binding_locks *locks);
void binding_table_destroy(struct binding_table *table);

enum binding_outcome {
    BINDING_TAKEN,
    BINDING_NO_ROOM, /* the table's other bindings leave too little */
    BINDING_LOCKED,  /* other executors leave too few GPUs */
};

/* Takes all that `needs` asks for, or nothing. Its time is ignored, and 0 cpus count as none. */
enum binding_outcome binding_take(struct binding_table *table, const struct amounts *needs,
                                  struct binding *binding);
void binding_release(struct binding_table *table, const struct binding *binding);

/* Returns whether any binding has a GPU. */
bool binding_has_gpus_taken(const struct binding_table *table);

/* These plan which bindings to release for `needs`, on a copy of what is free. The second adds a
 * binding to `room`, and the third returns whether it has any of what `room` lacks. */
struct amounts binding_room(const struct binding_table *table);
void binding_add_to_room(const struct binding *binding, struct amounts *room);
bool binding_is_in_the_way(const struct binding *binding, const struct amounts *needs,
                           const struct amounts *room);
