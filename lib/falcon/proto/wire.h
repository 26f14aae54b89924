/* Encodes the UDP datagrams that pass through the switch. A brief task only names its job and its
 * serial number. A full task also has tags, and a function call or its needs. See
 * falcon-protocol(7) and p4/protocol.p4. */
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "falcon/proto/amounts.h"
#include "net/address.h"

enum {
    WIRE_VERSION = 2,
    WIRE_HEADER_SIZE = 40,
    WIRE_ROOM_SIZE = 18,
    WIRE_TASK_SIZE = 32,
    WIRE_LIST_MAX = 32,
    WIRE_CALL_SIZE = 88,
    WIRE_FULL_TASK_SIZE = WIRE_TASK_SIZE + 8 + WIRE_CALL_SIZE,
    WIRE_FULL_LIST_MAX = 11,
    WIRE_SIZE_MAX = 1472,
    WIRE_RESULTS_MAX = WIRE_SIZE_MAX - WIRE_HEADER_SIZE - WIRE_TASK_SIZE,
    WIRE_QUEUE_SIZE = 131072, /* for each priority; a switch may have less */
    WIRE_WAITERS_SIZE = 65536,
    WIRE_PRIORITIES = 4,
    WIRE_NODES_MAX = 3,
    WIRE_COUNTED_MAX = 128,
};

/* The switch expires the requests that wait in it at least this often. */
#define WIRE_SWEEP_PERIOD (2 * SECOND)

#define WIRE_ANNOUNCE_PERIOD (5 * SECOND)

enum wire_op {
    WIRE_SUBMIT = 0x01,
    WIRE_REQUEST = 0x02,
    WIRE_COMPLETE = 0x03,
    WIRE_LEAVE = 0x04,
    WIRE_SWEEP = 0x05,
    WIRE_ANNOUNCE = 0x06,
    WIRE_CENSUS = 0x07,

    WIRE_ACK = 0x81,
    WIRE_ASSIGN = 0x82,
    WIRE_COMPLETED = 0x83,
    WIRE_PARKED = 0x84,
    WIRE_EXPIRED = 0x85,
    WIRE_COUNTED = 0x86,
};

/* Why an executor, or the switch, has finished with a task. */
enum wire_status {
    WIRE_RAN = 0,
    WIRE_REFUSED = 1,     /* its submitter did not grant it, or is gone */
    WIRE_NO_SLOT = 2,     /* it should be submitted again at once */
    WIRE_UNREACHABLE = 3, /* its submitter could not be called */
    WIRE_UNSUITED = 4,    /* executors that lack its tags, or room for it, have passed it over */
    WIRE_NO_ROOM = 5,     /* its needs match the executor's room, but do not fit it */
    WIRE_TOO_SMALL = 6,   /* nor its capacity, so it will soon understate its room */
};

/* Bits in the status of an ASSIGN or a PARKED. Its request has passed over a task for lack of room,
 * and one that needs a GPU. */
enum { WIRE_PASSED_SIZED = 1, WIRE_PASSED_GPUS = 2 };

/* The tasks that a request is for. */
enum wire_scope {
    WIRE_SCOPE_ANY,
    WIRE_SCOPE_SIZED, /* only those that have needs */
    WIRE_SCOPE_GPUS,  /* only those that need a GPU */
    WIRE_SCOPES,
};

/* Amounts of resources as the switch compares them; see falcon/proto/fit.h. */
struct wire_amounts {
    uint64_t sizes;
    uint64_t counts;
};

/* The statuses of a SUBMIT. */
enum {
    WIRE_HAS_CALLS = 1, /* its tasks carry calls, which the switch must accept at most once */
    WIRE_AT_HEAD = 2,   /* its tasks were given back, and each goes before all that are queued */
};

/* The status of an ACK from a switch that heeds preferred nodes. */
enum { WIRE_LOCALITY = 2 };

/* Bits in the status of an ACK, an ASSIGN or a PARKED: the features that the switch lacks. */
enum wire_lack {
    WIRE_LACKS_PRIORITIES = 4,
    WIRE_LACKS_TAGS = 8,
    WIRE_LACKS_CALLS = 16,
    WIRE_LACKS_NEEDS = 32,
    WIRE_LACKS_ALL = 60,
};

/* What a switch can do. */
struct wire_abilities {
    unsigned lacks;        /* WIRE_LACKS_* */
    uint32_t queue_size;   /* the tasks that each queue can hold */
    uint32_t waiters_size; /* the requests that can be parked */
};

struct wire_task {
    uint64_t job;
    uint64_t serial;
    struct address submitter; /* as the switch saw it */
    uint16_t claim_port;
    uint16_t nodes[WIRE_NODES_MAX]; /* the nodes that it prefers, or all 0 */
    uint16_t skips;                 /* counted by the switch */
};

/* The fields that only a full task has. */
struct wire_detail {
    uint64_t tags;
    char call[WIRE_CALL_SIZE]; /* see falcon/proto/call.h and fit.h */
};

/* An executor's location and tags, which it sends with each request. */
struct wire_place {
    uint16_t node;
    uint16_t rack; /* 0 for none */
    uint64_t tags;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): 13 bytes in 2,500
struct wire_packet {
    enum wire_op op;
    enum wire_status status;
    uint16_t count; /* tasks in a SUBMIT or an ACK, executors in a COUNTED, or tasks wanted */
    uint32_t ticket;
    uint32_t
        epoch; /* the switch's, in an ACK and a SUBMIT with calls; the roster's, in a COUNTED */
    uint32_t add_ptr;
    uint32_t retrieve_ptr;
    struct wire_task tasks[WIRE_LIST_MAX];

    uint32_t oldest;         /* in an ACK: the add pointer at which the queue's head was added */
    uint32_t priority;       /* of a SUBMIT */
    uint32_t sequence;       /* of a SUBMIT with calls; in a full ACK, the last that was accepted */
    uint32_t slots;          /* in a COUNTED: those of all suitable executors */
    uint16_t ahead;          /* of the tasks wanted, those that have no free slot yet */
    struct wire_place place; /* in a REQUEST or a COMPLETE; other packets use only its tags */
    bool full;               /* tasks have details, and a completion has results */
    bool has_room;           /* a REQUEST or a COMPLETE has the next three */
    bool replaces;           /* the sender's parked requests */
    enum wire_scope scope;
    struct wire_amounts room;
    size_t results_size;
    union {
        struct wire_detail details[WIRE_FULL_LIST_MAX];
        char results[WIRE_RESULTS_MAX];
        uint64_t executors[WIRE_COUNTED_MAX]; /* their ids, in a COUNTED */
    };
};

/* Clears all but the tasks, details and results, which would take much longer. */
void wire_clear(struct wire_packet *packet, enum wire_op op);

bool wire_has_results(const struct wire_packet *packet);

/* Returns how many of `tasks` the packet carries. */
size_t wire_task_count(const struct wire_packet *packet);

/* Writes the datagram into `room`, and returns it. */
struct span wire_encode(const struct wire_packet *packet, uint64_t token, char room[WIRE_SIZE_MAX]);

/* Returns false unless the datagram is complete and has `token`. */
bool wire_decode(struct span datagram, uint64_t token, struct wire_packet *packet);

/* Returns what a brief ACK, such as the answer to a probe, says of its switch. */
struct wire_abilities wire_abilities_of(const struct wire_packet *ack);

/* Returns the version of a datagram that has `token`, or 0. Both fields are the same in all
 * versions. */
unsigned wire_version(struct span datagram, uint64_t token);
void wire_set_version(char *datagram, unsigned version);

/* Returns whether the datagram's opcode is ANNOUNCE or CENSUS. Nothing else is checked. */
bool wire_is_for_control_plane(struct span datagram);

/* What an executor tells the switch's control plane. */
struct wire_announcement {
    uint16_t slots; /* 0 as it exits */
    uint32_t busy;
    bool draining;
    struct span node; /* at most 255 bytes */
    uint64_t tags;
    uint64_t id;
    struct amounts capacity; /* without cpus if it states none */
    struct amounts used;
};

struct span wire_encode_announcement(const struct wire_announcement *announcement, uint64_t token,
                                     char room[WIRE_SIZE_MAX]);

/* The node's name points into `datagram`. */
bool wire_decode_announcement(struct span datagram, uint64_t token,
                              struct wire_announcement *announcement);
