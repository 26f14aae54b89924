// Packet layouts. falcon-protocol(7) says what each field means to clients.

const bit<16> ETHERTYPE_IPV4 = 0x0800;
const bit<8>  IPV4_NO_OPTIONS = 0x45;
const bit<8>  PROTOCOL_UDP = 17;

const bit<24> MAGIC_AND_VERSION = 0x466102;  // "Fa", 2

// A full task is a brief one and its detail. A list of either fits any Ethernet MTU.
const bit<8>  KIND_BRIEF = 0;
const bit<8>  KIND_FULL = 1;
const bit<16> BRIEF_LIST_MAX = 32;
const bit<16> FULL_LIST_MAX = 11;

// What the switch knows of a task. The first two are its kind.
// A full task's mark rises each time that an executor lacks its tags.
const bit<8> MARK_UNSUITED = 2;
const bit<8> MARK_OBSTRUCTING = 33;

const bit<32> PRIORITIES = 4;

// The status of a completion, of a list, and of an ACK.
const bit<8> STATUS_NO_SLOT = 2;
const bit<8> STATUS_UNSUITED = 4;
const bit<8> LIST_HAS_CALLS = 1;
const bit<8> ACK_LOCALITY = 2;

// Sent to the switch.
const bit<8> OP_SUBMIT = 0x01;
const bit<8> OP_REQUEST = 0x02;
const bit<8> OP_COMPLETE = 0x03;
const bit<8> OP_LEAVE = 0x04;
const bit<8> OP_SWEEP = 0x05;

// Sent by the switch, and never accepted by it.
const bit<8> OP_ACK = 0x81;
const bit<8> OP_ASSIGN = 0x82;
const bit<8> OP_COMPLETED = 0x83;
const bit<8> OP_PARKED = 0x84;
const bit<8> OP_EXPIRED = 0x85;

// Lengths in bytes, as the UDP header counts them.
const bit<16> IPV4_LENGTH = 20;
const bit<16> BARE_LENGTH = 48;
const bit<16> BRIEF_LENGTH = 80;  // with one task
const bit<16> FULL_LENGTH = 176;
const bit<8>  BRIEF_TASK_LOG2 = 5;
const bit<8>  FULL_TASK_LOG2 = 7;

// The work that a packet does in one pass.
const bit<8> STEP_END = 0;
const bit<8> STEP_ADD = 1;          // queue the next task of the list
const bit<8> STEP_TAKE = 2;         // show the executor the head of a queue
const bit<8> STEP_SWAP = 3;         // exchange a task that does not suit it for the next
const bit<8> STEP_PUT_BACK = 4;     // queue the last task that did not
const bit<8> STEP_LEARN = 5;        // note the executor's rack
const bit<8> STEP_ACKNOWLEDGE = 6;  // answer a list, and return what found no room
const bit<8> STEP_RELAY = 7;        // pass functions' results to their submitter
const bit<8> STEP_FORWARD = 8;      // pass a completion to its submitter
const bit<8> STEP_WAKE = 9;         // offer a new task to the next waiting executor
const bit<8> STEP_EXPIRE = 10;      // send a waiting executor away, to ask again if it lives
const bit<8> STEP_LEAVE = 11;       // forget a waiting executor if it sent this packet
const bit<8> STEP_INSPECT = 12;     // see whether the head of a queue is unsuited
const bit<8> STEP_EVICT = 13;       // send it home
const bit<8> STEP_CHECK = 14;       // refuse a list of calls that has come before

header ethernet_t {
    bit<48> dst;
    bit<48> src;
    bit<16> ethertype;
}

header ipv4_t {
    bit<8>  version_ihl;
    bit<8>  tos;
    bit<16> length;
    bit<16> id;
    bit<16> fragment;
    bit<8>  ttl;
    bit<8>  protocol;
    bit<16> checksum;
    bit<32> src;
    bit<32> dst;
}

header udp_t {
    bit<16> src;
    bit<16> dst;
    bit<16> length;
    bit<16> checksum;
}

// A field with two names has the first on its way in, and the second in an ACK. A list of calls
// has its epoch in place of the node, and its sequence number in place of the rack.
header falcon_t {
    bit<24> magic_and_version;
    bit<8>  op;
    bit<8>  kind;
    bit<8>  status;
    bit<16> count;
    bit<64> token;
    bit<32> ticket;
    bit<32> priority_or_epoch;
    bit<32> node_or_add_ptr;
    bit<32> rack_or_retrieve_ptr;
    bit<64> tags_or_oldest;
}

header task_t {
    bit<64> job;
    bit<64> serial;
    bit<32> home_addr;
    bit<16> home_port;
    bit<16> claim_port;
    bit<16> node0;  // the preferred nodes, all 0 if there are none
    bit<16> node1;
    bit<16> node2;
    bit<16> skips;
}

// The switch carries a function's call, and does not look into it.
header detail_t {
    bit<64> tags;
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

// What a packet remembers between passes. Only a recirculated packet is parsed for it, so no
// sender can forge a step.
header loop_t {
    bit<8> step;
    bit<8> resume;  // the step to return to once the executor is served

    // The packet as it came.
    bit<8>  sender_kind;
    bit<16> sender_length;
    bit<16> sender_port;
    bit<32> sender_addr;
    bit<32> sender_ticket;
    bit<32> sender_priority;
    bit<16> left;      // tasks still in the list
    bit<32> accepted;  // the sequence number of its job's last list of calls
    bit<8>  is_repeat;

    // A tour of the waiting executors.
    bit<32> unvisited;
    bit<64> needs;  // the tags of the task that it is for

    // The executor being served.
    bit<8>  asking;  // 1 if it sent this packet, 0 if it was waiting
    bit<32> executor_addr;
    bit<16> executor_port;
    bit<32> executor_ticket;
    bit<16> wanted;  // tasks that it still wants
    bit<16> node;
    bit<16> rack;
    bit<64> lacks;  // the tags that it does not provide

    // The search for a task that suits it.
    bit<32> open;    // the queues of priorities below this are still to be searched
    bit<32> level;   // the priority of the task in hand
    bit<32> cursor;  // the pointer to swap at
    bit<32> swaps;   // made by this packet
    bit<32> passed;  // tasks passed over in this search
    bit<32> seen;    // and in the search for the executor's last slot
    bit<32> origin;  // the add pointer at which the task in hand was first queued
    bit<8>  mark;
}

// A recirculating packet starts as the reply that it sends, so that a mirrored copy is that reply.
struct headers_t {
    ethernet_t ethernet;
    ipv4_t     ipv4;
    udp_t      udp;
    falcon_t   falcon;
    task_t     task;  // the task in hand
    detail_t   detail;
    loop_t     loop;
    task_t     head;  // the first task of the list; the rest stays unparsed
    detail_t   head_detail;
}

// DPDK addresses only 256 bytes of metadata, and the compiler gives every local variable a field
// of its own there. So the steps share these.
struct metadata_t {
    bit<32> port;      // by which the packet came
    bit<8>  replying;  // 1 when this pass has made a reply
    bit<8>  found;     // 1 when a ring had an entry to give, or room for one
    bit<8>  reach;
    bit<32> held;      // entries in a ring
    bit<32> limit;
    bit<32> pointer;
    bit<32> index;
    bit<8>  word8;
    bit<16> word16;
    bit<32> word32;
    bit<64> word64;
}
