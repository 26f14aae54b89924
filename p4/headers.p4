// Types, constants and packet headers. falcon-protocol(7) says what each field means to clients.

typedef bit<48> mac_addr_t;
typedef bit<32> ipv4_addr_t;
typedef bit<16> l4_port_t;
typedef bit<16> length_t;      // in bytes
typedef bit<8>  flag_t;        // 0 or 1
typedef bit<8>  opcode_t;      // OP_*
typedef bit<8>  kind_t;        // KIND_*
typedef bit<8>  status_t;      // STATUS_*
typedef bit<8>  step_t;        // STEP_*
typedef bit<8>  mark_t;        // MARK_*
typedef bit<16> task_count_t;  // tasks in a list, or wanted by a request
typedef bit<64> token_t;       // shared by the switch and its clients
typedef bit<32> ticket_t;      // chosen by a client, and repeated in each reply
typedef bit<32> epoch_t;       // identifies one run of the switch
typedef bit<32> sequence_t;    // numbers a job's lists of calls
typedef bit<64> job_t;         // identifies one run of a submitter
typedef bit<64> serial_t;      // numbers a job's tasks
typedef bit<32> priority_t;    // below PRIORITIES; the highest is served first
typedef bit<16> node_t;        // the hash of a node's name, or 0 for none
typedef bit<16> rack_t;        // the hash of a rack's name, or 0 for none
typedef bit<16> skips_t;       // how often a task has been passed over for locality
typedef bit<64> tags_t;        // a set of tags, as a Bloom filter
typedef bit<64> amounts_t;     // several amounts of resources; see room.p4
typedef bit<8>  scope_t;       // SCOPE_*
typedef bit<32> pointer_t;     // a position in a ring buffer, which wraps at 2^32
typedef bit<32> index_t;       // a cell of a register array
typedef bit<32> count_t;

const bit<16> ETHERTYPE_IPV4 = 0x0800;
const bit<8>  IPV4_NO_OPTIONS = 0x45;
const bit<8>  PROTOCOL_UDP = 17;

const bit<24> MAGIC_AND_VERSION = 0x466102;  // "Fa", 2

// A brief task is a task_t. A full task is a task_t and then a detail_t. The longest list of either
// kind fits any Ethernet MTU.
const kind_t       KIND_BRIEF = 0;
const kind_t       KIND_FULL = 1;
const kind_t       KIND_ROOM = 2;  // is added to either, if a room_t follows the falcon_t
const task_count_t BRIEF_LIST_MAX = 32;
const task_count_t FULL_LIST_MAX = 11;

// A queued task's mark holds its kind and its count of tag mismatches in one byte. The mark starts
// as the kind. For a full task it rises by 1 whenever an executor lacks one of the task's tags.
const mark_t MARK_BRIEF = KIND_BRIEF;
const mark_t MARK_MISMATCHED = 2;  // one mismatch
const mark_t MARK_MAX = 33;        // 32 mismatches

const priority_t PRIORITIES = 4;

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

// Opcodes that the switch accepts.
const opcode_t OP_SUBMIT = 0x01;
const opcode_t OP_REQUEST = 0x02;
const opcode_t OP_COMPLETE = 0x03;
const opcode_t OP_LEAVE = 0x04;
const opcode_t OP_SWEEP = 0x05;

// Opcodes that the switch sends, and never accepts.
const opcode_t OP_ACK = 0x81;
const opcode_t OP_ASSIGN = 0x82;
const opcode_t OP_COMPLETED = 0x83;
const opcode_t OP_PARKED = 0x84;
const opcode_t OP_EXPIRED = 0x85;

// Tickets and sequence numbers wrap. One is later than another if it is ahead by at most this much.
const bit<32> HALF_RANGE = 0x7fffffff;

const length_t IPV4_HEADER_LENGTH = 20;
const length_t ROOM_LENGTH = 18;

// Values of the UDP length field, which includes the UDP and Falcon headers.
const length_t LENGTH_NO_TASK = 48;
const length_t LENGTH_BRIEF_TASK = 80;
const length_t LENGTH_FULL_TASK = 176;

// A brief task has 32 bytes, and a full task 128.
const bit<8> BRIEF_TASK_LOG2 = 5;
const bit<8> FULL_TASK_LOG2 = 7;

// The work that a packet does in one pass.
const step_t STEP_DONE = 0;
const step_t STEP_ENQUEUE = 1;             // queue the next task of the list
const step_t STEP_DEQUEUE = 2;             // take the head of a queue, and try it on the request
const step_t STEP_SWAP = 3;                // exchange an ineligible task for the next, and try that
const step_t STEP_REQUEUE = 4;             // add the last ineligible task at the tail
const step_t STEP_START_REQUEST = 5;       // read the packet's request, and record the node's rack
const step_t STEP_ACKNOWLEDGE = 6;         // answer a list, and return the tasks that did not fit
const step_t STEP_FORWARD_RESULTS = 7;     // send a batch of function results to the submitter
const step_t STEP_FORWARD_COMPLETION = 8;  // send a completion to the submitter
const step_t STEP_WAKE = 9;                // offer a new task to the next parked request
const step_t STEP_EXPIRE = 10;             // remove a parked request, and tell its executor
const step_t STEP_LEAVE = 11;              // remove a parked request if it is the sender's
const step_t STEP_INSPECT_HEAD = 12;       // see whether a queue's head has had a tag mismatch
const step_t STEP_EVICT_HEAD = 13;         // return that task to its submitter
const step_t STEP_CHECK_SEQUENCE = 14;     // refuse a duplicate list of calls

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

header falcon_t {
    bit<24>      magic_and_version;
    opcode_t     op;
    kind_t       kind;
    status_t     status;
    task_count_t count;
    token_t      token;
    ticket_t     ticket;
    bit<32>      arg0;
    bit<32>      arg1;
    bit<32>      arg2;
    bit<64>      arg3;
}

// The meaning of arg0 to arg3 depends on the opcode. P4 has no union of fields, so the program
// uses these aliases, as in hdr.falcon.list_priority.

// In a SUBMIT. Only a list of calls has an epoch and a sequence number.
#define list_priority arg0  // priority_t
#define list_epoch    arg1  // epoch_t
#define list_sequence arg2  // sequence_t

// In a REQUEST or a COMPLETE. The last three describe the executor.
#define request_ahead arg0  // task_count_t, in the low 16 bits: the tasks that have no free slot yet
#define request_node arg1  // node_t, in the low 16 bits
#define request_rack arg2  // rack_t, in the low 16 bits
#define request_tags arg3  // tags_t

// In an ACK, the pointers are those of the list's queue.
#define ack_epoch               arg0  // epoch_t
#define ack_add_ptr             arg1  // pointer_t
#define ack_retrieve_ptr        arg2  // pointer_t
#define ack_sequence_and_oldest arg3  // sequence_t, and then the first_ptr of the queue's head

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

// A batch of results starts with a task_t that holds their number in place of a serial.
#define result_count serial

// The second part of a full task: its required tags, and a function call that the switch stores and
// forwards without reading it.
header detail_t {
    tags_t  tags;
    bit<64> call0;
    bit<64> call1;
    bit<64> call2;
    bit<64> call3;
    bit<64> call4;
    bit<64> call5;
    bit<64> call6;
    bit<64> call7;
    bit<64> call8;
    bit<64> call9;
    bit<64> call10;
}

// A task that has needs has no call. Its function is 0, and its needs follow that.
#define function    call0
#define need_sizes  call1  // amounts_t, and never 0
#define need_counts call2  // amounts_t

// The state that a packet carries from one pass to the next. The parser extracts this header only
// from a recirculated packet, so a client cannot forge it.
header recirc_t {
    step_t step;
    step_t return_step;  // the step that follows when the current request is served or parked

    // Fields of the packet as it arrived, saved because each reply overwrites the headers.
    kind_t       sender_kind;
    status_t     sender_status;
    length_t     sender_length;
    l4_port_t    sender_port;
    ipv4_addr_t  sender_addr;
    ticket_t     sender_ticket;
    priority_t   sender_priority;
    task_count_t sender_count;

    // The result of STEP_CHECK_SEQUENCE.
    sequence_t last_sequence;  // of the last list of calls that was accepted from this job
    flag_t     is_duplicate;

    // A scan over the parked requests.
    count_t   waiters_left;    // the most requests that the scan may still visit
    tags_t    new_task_tags;   // the tags required by the task that STEP_WAKE offers
    amounts_t new_task_sizes;  // its needs, or 0
    amounts_t new_task_counts;

    // The current request, which is the one being served.
    flag_t       executor_is_sender;  // 1 if the request came in this packet, 0 if it was parked
    ipv4_addr_t  executor_addr;
    l4_port_t    executor_port;
    ticket_t     executor_ticket;
    task_count_t tasks_wanted;
    task_count_t tasks_ahead;  // the last of those, which are wanted only from a backlog
    node_t       executor_node;
    rack_t       executor_rack;
    tags_t       missing_tags;  // the complement of the tags that the executor provides
    amounts_t    free_sizes;    // its room, with the guard bits set
    amounts_t    free_counts;
    scope_t      scope;
    flag_t       replaces;
    status_t     passed_kinds;  // PASSED_*

    // The search for a task that is eligible for the current request.
    priority_t queues_left;          // the queues of priorities below this are not yet searched
    priority_t priority;             // selects the queue, and is that of the current task
    pointer_t  swap_ptr;             // where the next STEP_SWAP exchanges tasks
    count_t    swap_count;           // over all passes of this packet
    count_t    tasks_passed;         // tasks passed over in this search
    count_t    tasks_passed_before;  // tasks passed over in the request's previous search

    // What the queue stores with the current task.
    pointer_t first_ptr;  // the add pointer at which the task was first queued
    mark_t    mark;
}

// Aliases of sender_count, by the packet's opcode.
#define tasks_left      sender_count  // SUBMIT: the tasks of the list that are not yet queued
#define tasks_requested sender_count  // REQUEST and COMPLETE: the tasks that the sender asks for

// The headers are in the order of the wire. All that a reply needs comes before recirc, so a
// mirrored copy of a recirculating packet is a valid reply up to its UDP length.
struct headers_t {
    ethernet_t ethernet;
    ipv4_t     ipv4;
    udp_t      udp;
    falcon_t   falcon;
    room_t     room;  // only until Admit, and never sent
    task_t     task;  // the current task: the one taken from a queue, or a completed one
    detail_t   detail;
    recirc_t   recirc;
    task_t     payload_task;  // the first task of a list or a batch; what follows is not parsed
    detail_t   payload_detail;
}
