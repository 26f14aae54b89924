/* A cluster in virtual time. Its submitters and executors are the shipped lib/falcon/core, and its
 * switches the compiled P4 program. Only what surrounds them is a model: datagrams that are lost,
 * doubled and delayed, TCP, processes, the watchdog and the disk. A broken promise fails the test.
 */
#pragma once

#include "base/heap.h"
#include "falcon/core/executor_sessions.h"
#include "falcon/core/failover.h"
#include "falcon/core/submitter_sessions.h"
#include "falcon/exec/binding.h"
#include "falcon/submit/output/log_order.h"
#include "support/passes.h"
#include "switch/executor_table.h"

/* Hosts are numbered: the submitters, the executors, and then the switches. */
enum {
    WORLD_SUBMITTERS = 2,
    WORLD_EXECUTORS = 3,
    WORLD_CLIENTS = WORLD_SUBMITTERS + WORLD_EXECUTORS,
    WORLD_SWITCHES = 2,
    WORLD_HOSTS = WORLD_CLIENTS + WORLD_SWITCHES,
    WORLD_DATA_MAX = 2 * CALL_RESULT_MAX,
    WORLD_CALLER = 1, /* the submitter whose tasks may be functions, or for a worker */
};

enum world_fault {
    WORLD_STOP,      /* the program is suspended, while its host and its commands go on */
    WORLD_CUT,       /* the host is cut off */
    WORLD_KILL,      /* the program dies, a submitter by a power cut, and is then started again */
    WORLD_RESET,     /* a firewall resets an executor's connections, at one end or both */
    WORLD_SHUT_DOWN, /* an executor and its tasks get SIGTERM, and it is later started again */
    WORLD_FAULTS,
};

enum world_defect { WORLD_SOUND, WORLD_CANNOT_START, WORLD_FAILS_ALL };

enum world_work { WORLD_COMMANDS, WORLD_FUNCTIONS, WORLD_WORKER_TASKS };

/* What has truly happened to a task, under one run of its submitter. */
struct world_task {
    struct log_order_entry entry; /* first, so that a pointer to it can be cast */
    struct task_record *task;     /* NULL once it is reported */
    uint64_t job;
    unsigned own_failures; /* the first runs, which fail wherever they are */
    int64_t run_ns;        /* 0 for a random time */
    int64_t started_at;    /* first, by the world's clock */
    int64_t ended_at;
    unsigned runs;
    unsigned unstarted;
    unsigned failures;
    unsigned interruptions;
    bool is_running;
    unsigned last_run_to_end;
    uint8_t last_exit;
    struct buf output;
    bool is_logged;
};

struct world_submitter {
    struct world *world;
    size_t host;
    uint64_t job;
    struct attempts attempts;
    struct submitter_sessions *sessions; /* NULL while it does not run */
    size_t added;
    uint64_t newest_start; /* the highest serial that has started */
    bool is_finishing;
    struct world_task *tasks;
    size_t task_count;

    /* Its output, in bytes: printed, taken by the kernel, and on the disk. */
    struct log_order order;
    uint64_t printed, written, syncing, durable;
    int64_t write_at, sync_ends_at;
    size_t logged;
};

struct world_executor {
    struct world *world;
    size_t host;
    enum world_defect defect;
    struct executor *executor;
    struct executor_sessions *sessions;       /* NULL while it does not run */
    LIST_HEAD(world_runs, world_run) runs;    /* those that have a slot */
    TAILQ_HEAD(world_queue, world_run) queue; /* those that wait for one */
    size_t running;
    uint16_t slots;
    struct amounts capacity;
    int64_t ends_at; /* by its own clock */
    struct binding_table *bindings;
    uint64_t id;
    bool is_draining;
};

struct world_host {
    bool is_stopped;
    bool is_cut;
    bool is_killed; /* so what its program still says is not sent */
    bool has_news;
    unsigned starts; /* of a switch */
    int64_t deadline;
    struct failover standby;
    struct world_datagram **inbox; /* of a program that is stopped */
    size_t inbox_count;
    LIST_HEAD(world_sockets, world_socket) sockets;
};

/* Set the first members, and call world_open(). */
struct world {
    uint64_t seed;
    uint32_t loss_percent;
    int64_t list_delay; /* what a datagram from a submitter takes longer than others */
    uint32_t queue_limit;
    size_t switch_count;
    size_t executor_count;
    uint16_t slots; /* of each executor, up to its cpus */
    /* One without cpus has one for each slot, and nothing else. */
    struct amounts capacities[WORLD_EXECUTORS];
    size_t task_count;   /* in each job */
    size_t stream_count; /* if it is not 0, the tasks of the second job */
    /* Gives a new task its needs, and may set its `run_ns`. It may be NULL. */
    void (*size_task)(struct world *world, size_t host, struct world_task *record);
    int64_t usual_task; /* nine tasks in ten are shorter */
    int64_t longest_task;
    int64_t lease;
    uint16_t retries;
    enum world_work work; /* of WORLD_CALLER; the other job is of commands */
    bool at_most_once[WORLD_SUBMITTERS];
    bool failing;             /* some tasks fail by themselves */
    bool placing;             /* tasks have priorities, nodes and tags */
    enum world_defect defect; /* of the second executor */
    struct rig *rigs;         /* one for each switch, which may have served another world */
    bool has_passes;          /* those are of passes_start(), and their packets interleave */
    uint32_t drop_percent;    /* of such passes */

    int64_t now;
    int64_t last_arrival;
    size_t passes;
    struct heap events;
    struct world_host hosts[WORLD_HOSTS];
    struct executor_table rosters[WORLD_SWITCHES];
    struct world_submitter submitters[WORLD_SUBMITTERS];
    struct world_executor executors[WORLD_EXECUTORS];
    struct world_sockets closed_sockets;
    LIST_HEAD(world_datagrams, world_datagram) datagrams_in_flight;

    /* What has happened, for the test to judge. */
    size_t datagrams;
    size_t drops[PASSES_OUTCOMES]; /* passes that have lost something, by where */
    size_t
        interleavings;   /* passes that followed one of another packet, while theirs recirculated */
    size_t losses;       /* attempts that a submitter put down to a lost executor */
    size_t failed_tasks; /* whose runs would have succeeded on a sound executor */
    size_t unclaimed_calls;
    size_t fences;
    size_t resumed_sessions;
    size_t expired_sessions;
    size_t rests;
    size_t fetched_ahead; /* tasks that had to wait in an executor */
    size_t withdrawn;     /* those of them that were given back */
    size_t lists_at_head;
    size_t sized_starts;
    size_t reservations;
    size_t misfit_warnings;
    size_t contexts;  /* that were sent */
    size_t overtaken; /* tasks that started after a later one of their job */
};

void world_open(struct world *world);
void world_close(struct world *world);

/* A switch can only be killed. */
void world_plan(struct world *world, size_t host, enum world_fault fault, int64_t start,
                int64_t duration);

/* Goes on to the next event. */
void world_step(struct world *world);

/* Whether every task is in its job's log, and the submitters have ended. */
bool world_is_done(const struct world *world);

/* For the files of the model. */

typedef void world_action(struct world *world, size_t host, void *subject);
void world_schedule(struct world *world, int64_t delay, world_action *action, size_t host,
                    void *subject);

/* From 0 to just below `limit`. */
int64_t world_time_below(struct world *world, int64_t limit);

/* What a host's own clock reads. Each has another. */
int64_t world_clock(const struct world *world, size_t host);

extern const struct call_keys world_keys;

/* A task's argument and its result follow from its serial. Some are too long for a datagram. A
 * result starts with the number of the run. */
struct span world_argument(uint64_t serial, char room[WORLD_DATA_MAX]);
struct span world_result(uint64_t serial, unsigned run, char room[WORLD_DATA_MAX]);

/* The number of a worker task's context, or 0. Several numbers share a register. */
uint64_t world_context(uint64_t serial);

/* world_network.c */
extern const struct transport world_transport;
void world_send_packet(struct world *world, size_t host, const struct wire_packet *packet);
void world_probe_switches(struct world *world, size_t host, void *subject);
void world_sweep(struct world *world, size_t host, void *subject);
struct connection *world_dial(struct world *world, size_t host, size_t submitter, uint64_t job);
int64_t world_confirm(struct connection *connection, int64_t now);
bool world_is_delivered(const struct connection *connection);
/* Gives a program one thing that has arrived for it. False if there is none. */
bool world_read(struct world *world, size_t host);
void world_reset_connections(struct world *world, size_t host);
/* As the kernel does for a program that has ended. */
void world_close_sockets(struct world *world, size_t host);
void world_free_network(struct world *world);

/* world_submitter.c and world_executor.c. Polling returns a deadline by the host's clock. */
void world_start_submitter(struct world_submitter *submitter);
void world_kill_submitter(struct world_submitter *submitter);
int64_t world_poll_submitter(struct world_submitter *submitter);
void world_start_executor(struct world_executor *executor);
void world_kill_executor(struct world_executor *executor);
void world_shut_down_executor(struct world_executor *executor);
int64_t world_poll_executor(struct world_executor *executor);
/* Whatever goes on while the executor is stopped. */
int64_t world_watch_executor(struct world_executor *executor);
void world_announce(struct world *world, size_t host, void *subject);
