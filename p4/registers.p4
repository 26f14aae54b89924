// All state of the switch. It is accessed only through the target's operations.p4, in which each
// operation is one atomic access to one cell.
//
// The program keeps to the rule of a switch ASIC: a pass accesses each register at most once, and
// in the order in which this file declares them. tests/unit/p4/register_rule_test.c checks every
// path. A COUNTER or a TOTAL is a statistic that falcon-swctl(1) shows.

const count_t NODES = 65536;
const count_t PORTS = 65536;
const count_t SEQUENCE_CELLS = 65536;

// ---- The registers of Admit and Fetch.

// The token that every packet must carry, set by the control plane, and the packets dropped.
Register<token_cell_t, index_t>(1) token;
COUNTER(malformed);
COUNTER(unauthorized);

// The most tasks that submitters may put in each queue. Set by the control plane.
Register<count_t, index_t>(1, QUEUE_SIZE) queue_limit;

// The task queues: one ring buffer for each priority. The low bits of a pointer are its index in
// the ring, and the others count the rounds.
//
// A pass tests and updates the queue's occupancy before it moves a pointer, so neither pointer ever
// overshoots or needs repair. Each priority's occupancy is a separate register, so that one pass
// can test them all. `queued` is that of priority 0.
#if PRIORITIES_LOG2
Register<count_t, index_t>(1) queued_3;
Register<count_t, index_t>(1) queued_2;
Register<count_t, index_t>(1) queued_1;
#endif
Register<count_t, index_t>(1) queued;
Register<pointer_t, ring_t>((count_t)PRIORITIES) add_ptr;
Register<pointer_t, ring_t>((count_t)PRIORITIES) retrieve_ptr;

// A queued task is spread over one register array for each of its fields.
#if HAS_TAGS
Register<mark_t, index_t>(TASK_CELLS) task_mark;
#endif
Register<pointer_t, index_t>(TASK_CELLS)   task_first_ptr;
Register<wide_cell_t, index_t>(TASK_CELLS) task_job;
Register<wide_cell_t, index_t>(TASK_CELLS) task_serial;
Register<ipv4_addr_t, index_t>(TASK_CELLS) task_submitter_addr;
Register<l4_port_t, index_t>(TASK_CELLS)   task_submitter_port;
Register<l4_port_t, index_t>(TASK_CELLS)   task_claim_port;
Register<node_t, index_t>(TASK_CELLS)      task_node0;
Register<node_t, index_t>(TASK_CELLS)      task_node1;
Register<node_t, index_t>(TASK_CELLS)      task_node2;
Register<skips_t, index_t>(TASK_CELLS)     task_skips;
#if HAS_TAGS
Register<wide_cell_t, index_t>(TASK_CELLS) task_tags;
#endif
#if HAS_CALLS
Register<wide_cell_t, index_t>(TASK_CELLS) task_call0;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call1;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call2;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call3;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call4;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call5;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call6;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call7;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call8;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call9;
Register<wide_cell_t, index_t>(TASK_CELLS) task_call10;
#endif

// The parked requests, or waiters: a ring buffer that works like a task queue. It cannot share a
// queue's cells, because tasks and requests wait at the same time when no task is eligible.
Register<count_t, index_t>(1)  waiters;
Register<pointer_t, ring_t>(1) waiter_add_ptr;
Register<pointer_t, ring_t>(1) waiter_retrieve_ptr;

Register<ipv4_addr_t, index_t>(WAITERS_SIZE)  waiter_addr;
Register<l4_port_t, index_t>(WAITERS_SIZE)    waiter_port;
Register<ticket_t, index_t>(WAITERS_SIZE)     waiter_ticket;
Register<task_count_t, index_t>(WAITERS_SIZE) waiter_wanted;
Register<node_t, index_t>(WAITERS_SIZE)       waiter_node;
Register<rack_t, index_t>(WAITERS_SIZE)       waiter_rack;
#if HAS_TAGS
Register<wide_cell_t, index_t>(WAITERS_SIZE) waiter_missing_tags;
#endif
#if HAS_NEEDS
Register<wide_cell_t, index_t>(WAITERS_SIZE) waiter_sizes;
Register<wide_cell_t, index_t>(WAITERS_SIZE) waiter_counts;
Register<scope_t, index_t>(WAITERS_SIZE)     waiter_scope;
#endif

// The number of tasks that all parked requests want together.
Register<count_t, index_t>(1) waiting_slots;

#if HAS_NEEDS
// The address and the ticket of the last request from each UDP port that has replaced its sender's
// parked requests. Those stay in the ring, and are dropped when their turn comes.
Register<ipv4_addr_t, l4_port_t>(PORTS) replacer_addr;
Register<ticket_t, l4_port_t>(PORTS)    replacer_ticket;
#endif

// The control plane sets a new epoch whenever the state above starts empty.
Register<epoch_t, index_t>(1) epoch;

#if HAS_CALLS
// The sequence number of the last list of calls that was accepted, by the low 16 bits of the job.
Register<sequence_t, job_t>(SEQUENCE_CELLS) call_sequence;
#endif

// ---- The registers of Decide. None of them holds a task or a request.

// The limits of locality.p4, set by the control plane. When both are 0, the policy is FIFO.
Register<skips_t, index_t>(1) node_limit;
Register<skips_t, index_t>(1) rack_limit;

// The rack of each node that has sent a request. There are three equal copies, so that one pass can
// look up all three of a task's preferred nodes.
Register<rack_t, node_t>(NODES) rack_of_node0;
Register<rack_t, node_t>(NODES) rack_of_node1;
Register<rack_t, node_t>(NODES) rack_of_node2;

COUNTER(enqueued);
TOTAL(rejected);
#if HAS_CALLS
TOTAL(repeated);
#endif
COUNTER(skipped);
COUNTER(placed_node);
COUNTER(placed_rack);
COUNTER(placed_remote);
COUNTER(dispatched);
TOTAL(completed);
COUNTER(unparked);
COUNTER(returned);
