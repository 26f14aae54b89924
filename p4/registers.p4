// All state of the switch, and the macros that access it.
//
// The program keeps to the rule of a switch ASIC: a pass accesses each register at most once, and
// in the order in which this file declares them. An access is a read, a write, or a read and then a
// write of the same cell. tests/unit/p4/register_rule_test.c checks every path.

const count_t QUEUE_SIZE = 131072;
const bit<8>  QUEUE_SIZE_LOG2 = 17;
const count_t TASK_CELLS = PRIORITIES * QUEUE_SIZE;
const count_t WAITERS_SIZE = 65536;
const count_t NODES = 65536;
const count_t PORTS = 65536;
const bit<64> SEQUENCE_CELLS = 65536;

// The statistics that falcon-swctl(1) shows. Each is a byte counter, because a packet counter can
// only add 1. The index is the input port, which is always 0, and not the constant 0: DPDK 22.11
// adds to the wrong array if both the index and the amount are constants.
#define COUNTER(name) Counter<bit<64>, index_t>(1, PNA_CounterType_t.BYTES) name
#define COUNT(name, amount) name.count(meta.input_port, amount)

// The token that every packet must carry, set by falcon-swctl, and the counts of dropped packets.
Register<token_t, index_t>(1) token;
COUNTER(malformed);
COUNTER(unauthorized);

// The most tasks that submitters may put in each queue. Set by falcon-swctl.
Register<count_t, index_t>(1, QUEUE_SIZE) queue_limit;

// The task queues: one ring buffer for each priority. The low 17 bits of a pointer are its index in
// the ring, and the high 15 bits count the rounds.
//
// A pass tests and updates the queue's occupancy before it moves a pointer, so neither pointer ever
// overshoots or needs repair. Each priority's occupancy is a separate register, so that one pass
// can test them all. `queued` is that of priority 0.
Register<count_t, index_t>(1) queued_3;
Register<count_t, index_t>(1) queued_2;
Register<count_t, index_t>(1) queued_1;
Register<count_t, index_t>(1) queued;
Register<pointer_t, index_t>(PRIORITIES) add_ptr;
Register<pointer_t, index_t>(PRIORITIES) retrieve_ptr;

// A queued task is spread over one register array for each of its fields. These X macros list the
// arrays: they call EACH with an array's name, its width in bits, and the field that it stores.
#define TASK_FIELDS(EACH, task)                         \
    EACH(task_mark, 8, hdr.recirc.mark)                 \
    EACH(task_first_ptr, 32, hdr.recirc.first_ptr)      \
    EACH(task_job, 64, task.job)                        \
    EACH(task_serial, 64, task.serial)                  \
    EACH(task_submitter_addr, 32, task.submitter_addr)  \
    EACH(task_submitter_port, 16, task.submitter_port)  \
    EACH(task_claim_port, 16, task.claim_port)          \
    EACH(task_node0, 16, task.node0)                    \
    EACH(task_node1, 16, task.node1)                    \
    EACH(task_node2, 16, task.node2)                    \
    EACH(task_skips, 16, task.skips)
#define DETAIL_FIELDS(EACH, detail)     \
    EACH(task_tags, 64, detail.tags)    \
    EACH(task_call0, 64, detail.call0)  \
    EACH(task_call1, 64, detail.call1)  \
    EACH(task_call2, 64, detail.call2)  \
    EACH(task_call3, 64, detail.call3)  \
    EACH(task_call4, 64, detail.call4)  \
    EACH(task_call5, 64, detail.call5)  \
    EACH(task_call6, 64, detail.call6)  \
    EACH(task_call7, 64, detail.call7)  \
    EACH(task_call8, 64, detail.call8)  \
    EACH(task_call9, 64, detail.call9)  \
    EACH(task_call10, 64, detail.call10)

#define DECLARE_TASK_ARRAY(name, width, field) Register<bit<width>, index_t>(TASK_CELLS) name;
TASK_FIELDS(DECLARE_TASK_ARRAY, hdr.task)
DETAIL_FIELDS(DECLARE_TASK_ARRAY, hdr.detail)

// The rack of each node that has sent a request. There are three equal copies, so that one pass can
// look up all three of a task's preferred nodes.
Register<rack_t, node_t>(NODES) rack_of_node0;
Register<rack_t, node_t>(NODES) rack_of_node1;
Register<rack_t, node_t>(NODES) rack_of_node2;

// The limits of locality.p4, set by falcon-swctl. When both are 0, the policy is FIFO.
Register<skips_t, index_t>(1) node_limit;
Register<skips_t, index_t>(1) rack_limit;

// The parked requests, or waiters: a ring buffer that works like a task queue. It cannot share a
// queue's cells, because tasks and requests wait at the same time when no task is eligible.
Register<count_t, index_t>(1) waiters;
Register<pointer_t, index_t>(1) waiter_add_ptr;
Register<pointer_t, index_t>(1) waiter_retrieve_ptr;

#define WAITER_FIELDS(EACH)                                 \
    EACH(waiter_addr, 32, hdr.recirc.executor_addr)         \
    EACH(waiter_port, 16, hdr.recirc.executor_port)         \
    EACH(waiter_ticket, 32, hdr.recirc.executor_ticket)     \
    EACH(waiter_wanted, 16, hdr.recirc.tasks_wanted)        \
    EACH(waiter_node, 16, hdr.recirc.executor_node)         \
    EACH(waiter_rack, 16, hdr.recirc.executor_rack)         \
    EACH(waiter_missing_tags, 64, hdr.recirc.missing_tags)  \
    EACH(waiter_sizes, 64, hdr.recirc.free_sizes)           \
    EACH(waiter_counts, 64, hdr.recirc.free_counts)         \
    EACH(waiter_scope, 8, hdr.recirc.scope)

#define DECLARE_WAITER_ARRAY(name, width, field) Register<bit<width>, index_t>(WAITERS_SIZE) name;
WAITER_FIELDS(DECLARE_WAITER_ARRAY)

// The number of tasks that all parked requests want together.
Register<count_t, index_t>(1) waiting_slots;

// The address and the ticket of the last request from each UDP port that has replaced its sender's
// parked requests. Those stay in the ring, and are dropped when their turn comes.
Register<ipv4_addr_t, l4_port_t>(PORTS) replacer_addr;
Register<ticket_t, l4_port_t>(PORTS) replacer_ticket;

// falcon-swctl sets a new epoch whenever the state above starts empty.
Register<epoch_t, index_t>(1) epoch;

// The sequence number of the last list of calls that was accepted, indexed by the low 16 bits of
// the job.
Register<sequence_t, bit<64>>((bit<32>)SEQUENCE_CELLS) call_sequence;

COUNTER(enqueued);
COUNTER(rejected);
COUNTER(repeated);
COUNTER(skipped);
COUNTER(placed_node);
COUNTER(placed_rack);
COUNTER(placed_remote);
COUNTER(dispatched);
COUNTER(completed);
COUNTER(returned);
COUNTER(unparked);

// Operations on the cell at meta.index, to be passed as EACH to the X macros above.
#define CELL_STORE(name, width, field) name.write(meta.index, field);
#define CELL_LOAD(name, width, field) field = name.read(meta.index);
#define CELL_SWAP(name, width, field)               \
    meta.old_value##width = name.read(meta.index);  \
    name.write(meta.index, field);                  \
    field = meta.old_value##width;

// Writes the value of a 32-bit expression. If the expression were passed to write() directly, the
// compiler would add a metadata field for it at each use.
#define WRITE(name, cell, value)  \
    meta.new_value = value;       \
    name.write(cell, meta.new_value)

// Adds 1 to a ring's pointer in one access, and leaves the old value in meta.pointer.
#define FETCH_AND_INCREMENT(name, cell)  \
    meta.pointer = name.read(cell);      \
    WRITE(name, cell, meta.pointer + 1)

// Subtracts 1 from a ring's pointer in one access, and leaves the new value in meta.pointer.
#define DECREMENT_AND_FETCH(name, cell)  \
    meta.pointer = name.read(cell);      \
    meta.pointer = meta.pointer - 1;     \
    name.write(cell, meta.pointer)

// Adds 1 to a ring's occupancy and sets `done`, unless the ring holds meta.capacity entries.
#define INCREMENT_UNLESS_FULL(name, done)    \
    meta.occupancy = name.read(0);           \
    if (meta.occupancy < meta.capacity) {    \
        WRITE(name, 0, meta.occupancy + 1);  \
        done = 1;                            \
    }

// Subtracts 1 from a ring's occupancy and sets `done`, unless the ring is empty.
#define DECREMENT_UNLESS_EMPTY(name, done)   \
    meta.occupancy = name.read(0);           \
    if (meta.occupancy != 0) {               \
        WRITE(name, 0, meta.occupancy - 1);  \
        done = 1;                            \
    }
