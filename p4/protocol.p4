// The types, constants and headers of the wire. falcon-protocol(7) says what each field means.

typedef bit<48> mac_addr_t;
typedef bit<32> ipv4_addr_t;
typedef bit<16> l4_port_t;
typedef bit<16> length_t;      // in bytes
typedef bit<8>  flag_t;        // 0 or 1
typedef bit<8>  opcode_t;      // OP_*
typedef bit<8>  kind_t;        // KIND_*
typedef bit<8>  status_t;      // STATUS_*
typedef bit<16> task_count_t;  // tasks in a list, or wanted by a request
typedef bit<64> token_t;       // shared by the switch and its clients
typedef bit<32> ticket_t;      // chosen by a client, and repeated in each reply
typedef bit<32> epoch_t;       // identifies one run of the switch
typedef bit<32> sequence_t;    // numbers a job's lists of calls
typedef bit<64> job_t;         // identifies one run of a submitter
typedef bit<64> serial_t;      // numbers a job's tasks
typedef bit<8>  priority_t;    // the highest is served first
typedef bit<16> node_t;        // the hash of a node's name, or 0 for none
typedef bit<16> rack_t;        // the hash of a rack's name, or 0 for none
typedef bit<16> skips_t;       // how often a task has been passed over for locality
typedef bit<64> tags_t;        // a set of tags, as a Bloom filter
typedef bit<64> amounts_t;     // several amounts of resources; see room.p4
typedef bit<8>  scope_t;       // SCOPE_*
typedef bit<32> pointer_t;     // a position in a ring buffer, which wraps at 2^32
typedef bit<32> count_t;

const bit<16>  ETHERTYPE_IPV4 = 0x0800;
const bit<8>   IPV4_NO_OPTIONS = 0x45;
const length_t IPV4_HEADER_LENGTH = 20;
const bit<8>   PROTOCOL_UDP = 17;

const bit<24> MAGIC_AND_VERSION = 0x466102;  // "Fa", 2

// A brief task is a task_t. A full task is a task_t, a detail_t and a call_t. The longest list of
// either kind fits any Ethernet MTU.
const kind_t       KIND_BRIEF = 0;
const kind_t       KIND_FULL = 1;
const kind_t       KIND_ROOM = 2;  // is added to either, if a room_t follows the request_t
const task_count_t BRIEF_LIST_MAX = 32;
const task_count_t FULL_LIST_MAX = 11;

// What the protocol allows, and what the profile has.
const priority_t PRIORITIES_MAX = 4;
const priority_t PRIORITIES = 1 << PRIORITIES_LOG2;
const count_t    QUEUE_SIZE = 1 << QUEUE_SIZE_LOG2;
const count_t    WAITERS_SIZE = 1 << WAITERS_SIZE_LOG2;

// The tasks that a request is for.
const scope_t SCOPE_ANY = 0;
const scope_t SCOPE_SIZED = 1;  // only tasks that have needs
const scope_t SCOPE_GPUS = 2;   // only tasks that need a GPU

const status_t STATUS_NO_SLOT = 2;    // in a completion: submit the task again at once
const status_t STATUS_UNSUITED = 4;   // in a completion: executors have passed the task over
const status_t STATUS_HAS_CALLS = 1;  // in a SUBMIT: the tasks carry function calls
const status_t STATUS_AT_HEAD = 2;    // in a SUBMIT: each task goes before those that are queued
const status_t STATUS_LOCALITY = 2;   // in an ACK: the locality policy is on

// Bits in the status of an ASSIGN or a PARKED: what its request has passed over for lack of room.
const status_t PASSED_SIZED = 1;  // a task
const status_t PASSED_GPUS = 2;   // a task that needs a GPU

// Bits in the status of an ACK, an ASSIGN or a PARKED: the features that the profile lacks.
const status_t LACKS_PRIORITIES = 4;
const status_t LACKS_TAGS = 8;
const status_t LACKS_CALLS = 16;
const status_t LACKS_NEEDS = 32;
const status_t LACKS = (PRIORITIES == PRIORITIES_MAX ? 0 : LACKS_PRIORITIES) |
                       LACKS_TAGS * (1 - HAS_TAGS) | LACKS_CALLS * (1 - HAS_CALLS) |
                       LACKS_NEEDS * (1 - HAS_NEEDS);

// A brief ACK has no sequence number. In its place, one byte each says how often to halve 131,072
// for the size of a queue, and 65,536 for the most requests that can be parked.
const sequence_t RING_HALVINGS = (17 - QUEUE_SIZE_LOG2) * 256 + (16 - WAITERS_SIZE_LOG2);

// Opcodes that the scheduler accepts.
const opcode_t OP_SUBMIT = 0x01;
const opcode_t OP_REQUEST = 0x02;
const opcode_t OP_COMPLETE = 0x03;
const opcode_t OP_LEAVE = 0x04;
const opcode_t OP_SWEEP = 0x05;

// Opcodes for the control plane.
const opcode_t OP_ANNOUNCE = 0x06;
const opcode_t OP_CENSUS = 0x07;

// Opcodes that the switch sends, and never accepts.
const opcode_t OP_ACK = 0x81;
const opcode_t OP_ASSIGN = 0x82;
const opcode_t OP_COMPLETED = 0x83;
const opcode_t OP_PARKED = 0x84;
const opcode_t OP_EXPIRED = 0x85;

// Pointers, tickets and sequence numbers wrap. One is later than another if it is ahead by at most
// this much.
const bit<32> HALF_RANGE = 0x7fffffff;

// Values of the UDP length field, which includes the UDP and Falcon headers.
const length_t LENGTH_NO_TASK = 48;
const length_t LENGTH_BRIEF_TASK = 80;
const length_t LENGTH_FULL_TASK = 176;
const length_t ROOM_LENGTH = 18;

// A brief task has 32 bytes, and a full task 128.
const bit<8> BRIEF_TASK_LOG2 = 5;
const bit<8> FULL_TASK_LOG2 = 7;

header ethernet_t {
    mac_addr_t dst;
    mac_addr_t src;
    bit<16>    ethertype;
}

header ipv4_t {
    bit<8>      version_ihl;
    bit<8>      tos;
    length_t    length;
    bit<16>     id;
    bit<16>     fragment;
    bit<8>      ttl;
    bit<8>      protocol;
    bit<16>     checksum;
    ipv4_addr_t src;
    ipv4_addr_t dst;
}

header udp_t {
    l4_port_t src;
    l4_port_t dst;
    length_t  length;
    bit<16>   checksum;
}

// One of the next three headers follows this one, as the opcode says.
header falcon_t {
    bit<24>      magic_and_version;
    opcode_t     op;
    kind_t       kind;
    status_t     status;
    task_count_t count;
    token_t      token;
    ticket_t     ticket;
}

// In a SUBMIT. Only a list of calls has an epoch and a sequence number.
header list_t {
    bit<24>    priority_high;  // must be 0
    priority_t priority;
    epoch_t    epoch;
    sequence_t sequence;
    bit<64>    reserved;
}

// In a REQUEST or a COMPLETE.
header request_t {
    bit<16>      reserved0;
    task_count_t ahead;  // the tasks wanted that have no free slot yet
    bit<16>      reserved1;
    node_t       node;
    bit<16>      reserved2;
    rack_t       rack;
    tags_t       tags;
}

// In an ACK. The pointers are those of the list's queue. Other replies have it, with all zeros.
header ack_t {
    epoch_t    epoch;
    pointer_t  add_ptr;
    pointer_t  retrieve_ptr;
    sequence_t sequence;    // the last that was accepted from the job, or RING_HALVINGS
    pointer_t  oldest_ptr;  // the first_ptr of the queue's head
}

// What an executor has free. A REQUEST or a COMPLETE may state it.
header room_t {
    amounts_t sizes;
    amounts_t counts;
    scope_t   scope;
    flag_t    replaces;  // the sender's parked requests are no longer to be served
}

header task_t {
    job_t       job;
    serial_t    serial;
    ipv4_addr_t submitter_addr;
    l4_port_t   submitter_port;  // UDP
    l4_port_t   claim_port;      // TCP
    node_t      node0;           // the preferred nodes, or all 0 if there are none
    node_t      node1;
    node_t      node2;
    skips_t     skips;
}

// A batch of results starts with this, in the place of a task.
header batch_t {
    job_t       job;
    bit<32>     reserved0;
    count_t     results;
    ipv4_addr_t submitter_addr;
    l4_port_t   submitter_port;
}

header detail_t {
    tags_t tags;  // that the task requires
}

// A function call, which the switch stores and forwards without reading it. If `function` is 0,
// there is no call, and the next two words are the task's needs, or 0 if it has none.
header call_t {
    bit<64>   function;
    amounts_t need_sizes;
    amounts_t need_counts;
    bit<64>   word3;
    bit<64>   word4;
    bit<64>   word5;
    bit<64>   word6;
    bit<64>   word7;
    bit<64>   word8;
    bit<64>   word9;
    bit<64>   word10;
}
