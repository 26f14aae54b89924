// Packet layouts. falcon-protocol(7) says what each field means to clients.

const bit<16> ETHERTYPE_IPV4 = 0x0800;
const bit<8>  IPV4_NO_OPTIONS = 0x45;
const bit<8>  PROTOCOL_UDP = 17;

const bit<24> MAGIC_AND_VERSION = 0x466101;  // "Fa", 1
const bit<8>  KIND_COMMAND = 0;
const bit<16> LIST_MAX = 32;  // keeps a job packet within any Ethernet MTU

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
const bit<16> ONE_TASK_LENGTH = 80;
const bit<8>  TASK_LENGTH_LOG2 = 5;

// The work that a packet does in one pass.
const bit<8> STEP_END = 0;
const bit<8> STEP_ADD = 1;      // queue the next task of the list
const bit<8> STEP_TAKE = 2;     // serve an executor that has just asked
const bit<8> STEP_OFFER = 3;    // serve an executor that was waiting
const bit<8> STEP_FORWARD = 4;  // pass a completion to its submitter
const bit<8> STEP_EXPIRE = 5;   // send a waiting executor away, to ask again if it lives
const bit<8> STEP_LEAVE = 6;    // forget a waiting executor if it sent this packet
const bit<8> STEP_REFUSE = 7;   // return the rest of the list, as the queue is full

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

header falcon_t {
    bit<24> magic_and_version;
    bit<8>  op;
    bit<8>  kind;
    bit<8>  status;
    bit<16> count;
    bit<64> token;
    bit<32> ticket;
    bit<32> epoch;
    bit<32> add_ptr;
    bit<32> retrieve_ptr;
    bit<64> place;
}

header task_t {
    bit<64> job;
    bit<64> serial;
    bit<32> home_addr;
    bit<16> home_port;
    bit<16> claim_port;
    bit<64> place;
}

// What a packet remembers between passes. Only a recirculated packet is parsed for it, so no
// sender can forge a step.
header loop_t {
    bit<8>  step;
    bit<8>  resume;     // the step to return to once the executor below is served
    bit<16> left;       // tasks still in the list
    bit<32> unvisited;  // waiting requests that a sweep has still to visit
    bit<32> sender_addr;
    bit<16> sender_port;
    bit<32> sender_ticket;
    bit<32> executor_addr;
    bit<16> executor_port;
    bit<32> executor_ticket;
    bit<16> wanted;  // tasks that the executor still wants
}

// A recirculating packet starts as the reply that it sends, so that a mirrored copy is that reply.
struct headers_t {
    ethernet_t ethernet;
    ipv4_t     ipv4;
    udp_t      udp;
    falcon_t   falcon;
    task_t     task;  // the task in the reply
    loop_t     loop;
    task_t     head;  // the first task of the list; the rest stays unparsed
}

// DPDK addresses only 256 bytes of metadata, and the compiler gives every local variable a field
// of its own there. So the steps share these.
struct metadata_t {
    bit<8>  replying;  // 1 when this pass has made a reply
    bit<32> held;      // entries in a ring, before this pass changed it
    bit<32> index;
    bit<64> total;
}
