// What a packet holds: recirc_t from one pass to the next, and metadata_t within a pass.

// The work that a packet does in one pass.
typedef bit<8> step_t;
const step_t STEP_DONE = 0;
const step_t STEP_ENQUEUE = 1;          // queue the next task of the list
const step_t STEP_DEQUEUE = 2;          // take the head of a queue, and try it on the request
const step_t STEP_SWAP = 3;             // exchange an ineligible task for the next, and try that
const step_t STEP_REQUEUE = 4;          // add the last ineligible task at the tail
const step_t STEP_ACKNOWLEDGE = 6;      // answer a list, and return the tasks that were not queued
const step_t STEP_FORWARD_RESULTS = 7;  // send a batch of function results to the submitter
const step_t STEP_WAKE = 9;             // offer a new task to the next parked request
const step_t STEP_EXPIRE = 10;          // remove a parked request, and tell its executor
const step_t STEP_LEAVE = 11;           // remove a parked request if it is the sender's
const step_t STEP_INSPECT_HEAD = 12;    // see whether a queue's head has had a tag mismatch
const step_t STEP_EVICT_HEAD = 13;      // return that task to its submitter

// A queued task's mark holds its kind and its count of tag mismatches in one byte. The mark starts
// as the kind. For a full task it rises by 1 whenever an executor lacks one of the task's tags.
typedef bit<8> mark_t;
const mark_t MARK_BRIEF = KIND_BRIEF;
const mark_t MARK_MISMATCHED = 2;  // one mismatch
const mark_t MARK_MAX = 33;        // 32 mismatches

// The parser extracts this header only from a recirculated packet, so a client cannot forge it.
header recirc_t {
    step_t step;
    step_t return_step;  // the step that follows when the current request is served or parked

    // Fields of the packet as it arrived, saved because each reply overwrites the headers.
    kind_t       sender_kind;
    status_t     sender_status;
    l4_port_t    sender_port;
    ipv4_addr_t  sender_addr;
    ticket_t     sender_ticket;
    task_count_t tasks_left;  // the tasks of a list that are not yet queued
    priority_t   list_priority;
    step_t       list_step;  // how the list goes on: STEP_ENQUEUE, or STEP_ACKNOWLEDGE at its end

    // The current request, which is the one being served.
    flag_t       executor_is_sender;  // 1 if the request came in this packet, 0 if it was parked
    ipv4_addr_t  executor_addr;
    ticket_t     executor_ticket;
    l4_port_t    executor_port;
    task_count_t tasks_wanted;
    task_count_t tasks_ahead;  // the last of those, which are wanted only from a backlog
    node_t       executor_node;
    rack_t       executor_rack;

    // The search for a task that is eligible for the current request.
    priority_t queues_left;          // the queues of priorities below this are not yet searched
    priority_t priority;             // selects the queue, and is that of the current task
    pointer_t  swap_ptr;             // where the next STEP_SWAP exchanges tasks
    count_t    swap_count;           // over all passes of this packet
    count_t    tasks_passed;         // tasks passed over in this search
    count_t    tasks_passed_before;  // tasks passed over in the request's previous search

    count_t   waiters_left;  // the most parked requests that a scan over them may still visit
    pointer_t first_ptr;     // the add pointer at which the current task was first queued

#if HAS_TAGS
    tags_t missing_tags;   // the complement of the tags that the current request's executor has
    tags_t new_task_tags;  // the tags required by the task that STEP_WAKE offers
    mark_t mark;           // of the current task
#endif
#if HAS_CALLS
    length_t   sender_length;
    sequence_t last_sequence;  // of the last list of calls that was accepted from this job
    flag_t     is_duplicate;   // the list is refused for its sequence number
#endif
#if HAS_NEEDS
    amounts_t free_sizes;  // the current request's room, with the guard bits set
    amounts_t free_counts;
    scope_t   scope;
    status_t  passed_kinds;    // PASSED_*
    amounts_t new_task_sizes;  // the needs of the task that STEP_WAKE offers, or 0
    amounts_t new_task_counts;
#endif
}

struct headers_t {
    ethernet_t ethernet;
    ipv4_t     ipv4;
    udp_t      udp;
    falcon_t   falcon;

    // These are only read, by Admit, which puts `ack` in their place. They are never emitted.
    list_t    submit;
    request_t request;
    room_t    room;

    ack_t    ack;
    recirc_t recirc;

    // The current task: the one taken from a queue, or a completed one.
    task_t   task;
    detail_t detail;
    call_t   call;

    // The start of a batch, or the first task of a list. What follows it is not parsed.
    batch_t  batch;
    task_t   payload_task;
    detail_t payload_detail;
    call_t   payload_call;
}

typedef bit<8> pass_t;
const pass_t PASS_REFUSED = 0;  // the packet was not admitted
const pass_t PASS_FIRST = 1;
const pass_t PASS_LATER = 2;

// What a pass does with a ring: a task queue, or the parked requests.
typedef bit<8> ring_use_t;
const ring_use_t RING_UNUSED = 0;
const ring_use_t RING_ADD = 1;
const ring_use_t RING_TAKE = 2;
const ring_use_t RING_SWAP = 3;
const ring_use_t RING_PEEK = 4;

// StartPass gives those fields that a step may leave alone their first values.
struct metadata_t {
    // What Admit or Fetch tells Decide.
    pass_t pass;
    flag_t has_task;    // a task has gone into a queue, or has come out of one
    flag_t has_waiter;  // a request has been parked, or has been taken from the parked ones

    // Within Admit or Fetch.
    flag_t     is_datagram;  // set by the target: a new packet is UDP over IPv4, with no options
    ring_use_t queue_use;
    ring_use_t waiters_use;
    count_t    capacity;    // the most tasks that the queue may hold after an addition
    flag_t     is_counted;  // the queue had room for one more task, or had one to take
    pointer_t  pointer;     // the position in the queue that this pass works on
    pointer_t  tail_ptr;    // the queue's add pointer, in a swap or a peek
    cell_t     task_cell;
    cell_t     waiter_cell;

    // Within Decide.
    skips_t node_limit;
    skips_t rack_limit;
    rack_t  rack0;  // the racks of the current task's preferred nodes
    rack_t  rack1;
    rack_t  rack2;
    flag_t  is_eligible;   // every policy lets the executor have the current task
    flag_t  returns_task;  // the current task goes back to its submitter
#if HAS_NEEDS
    flag_t    is_sized;  // the current task has needs
    amounts_t spare;     // what would be left of a room
#endif

    // What Decide tells the target. The rest of a reply is in hdr.falcon and what follows it.
    flag_t      has_reply;
    ipv4_addr_t reply_addr;
    l4_port_t   reply_port;
    length_t    reply_length;  // its UDP length, which decides whether it includes the current task

    target_metadata_t target;
}
