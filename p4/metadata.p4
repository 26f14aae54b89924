// The variables of one pass. What must outlast a pass belongs in recirc_t.
//
// DPDK can address only 256 bytes of metadata. The compiler takes most of them, because it gives
// every local variable and temporary a field of its own. So the program declares no local
// variables, and short-lived values share storage through the aliases below.

typedef bit<8> locality_t;  // LOCALITY_*, in locality.p4

struct metadata_t {
    PortIdUint_t input_port;
    flag_t       has_reply;  // this pass has filled in the headers of a reply
    flag_t       shared_flag;
    locality_t   locality;   // how near the executor is to the current task's data
    count_t      occupancy;  // the entries in a ring, before this pass added or removed one
    bit<32>      shared32_a;
    pointer_t    pointer;  // the position in a ring that this pass works on
    index_t      index;    // the cell at that position
    bit<8>       shared8;
    bit<16>      shared16;
    bit<32>      shared32_b;
    bit<64>      shared64;
}

// Use a shared field only through an alias, as in meta.has_room. Writing one alias overwrites the
// others of its group, so two aliases of a group must never be live at the same time.

#define has_room    shared_flag  // flag_t: a cell of a ring was reserved
#define has_task    shared_flag  // flag_t: a task was taken from a queue
#define has_waiter  shared_flag  // flag_t: a request was taken from the parked requests
#define is_eligible shared_flag  // flag_t: every policy lets the executor have the current task

#define evict_status shared8  // status_t: why an evicted task returns to its submitter
#define is_sized     shared8  // flag_t: the current task has needs
#define suits_waiter shared8  // flag_t: the new task may be eligible for the parked request
#define old_value8   shared8  // CELL_SWAP's temporary

#define expected_length shared16  // length_t: the UDP length that the opcode and count imply
#define ack_length      shared16  // length_t: the UDP length of an ACK
#define preferred_rack  shared16  // rack_t: the rack of one of the task's preferred nodes
#define skip_limit      shared16  // skips_t: node_limit or rack_limit
#define old_value16     shared16  // CELL_SWAP's temporary

#define capacity     shared32_a  // count_t: the most entries that a ring may hold
#define tail_ptr     shared32_a  // pointer_t: a queue's add pointer
#define replacer     shared32_a  // ipv4_addr_t: a cell of replacer_addr
#define sequence_gap shared32_a  // sequence_t: how many sequence numbers a list has jumped over

#define switch_epoch  shared32_b  // epoch_t: the value of the epoch register
#define parked_slots  shared32_b  // count_t: the value of the waiting_slots register
#define tasks_refused shared32_b  // count_t: the tasks that an ACK returns
#define ticket_gap    shared32_b  // ticket_t: the requests between a parked and a replacing one
#define new_value     shared32_b  // WRITE's temporary
#define old_value32   shared32_b  // CELL_SWAP's temporary

#define switch_token     shared64  // token_t: the value of the token register
#define sequence_index   shared64  // a job's cell in call_sequence
#define shifted_sequence shared64  // a sequence_t in the high 32 bits
#define spare            shared64  // amounts_t: what is left of a room, or a field of one
#define old_value64      shared64  // CELL_SWAP's temporary
