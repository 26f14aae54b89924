// All state of the switch. As on an ASIC, a pass touches each register at most once (a read, then
// perhaps a write), and in the order of this file.

const bit<32> QUEUE_SIZE = 131072;
const bit<8>  QUEUE_SIZE_LOG2 = 17;
const bit<32> CELLS = PRIORITIES * QUEUE_SIZE;
const bit<32> WAITERS_SIZE = 65536;
const bit<32> NODES = 65536;
const bit<64> SEQUENCES = 65536;

// Totals. They are indexed by the one input port, because DPDK 22.11 sends an addition with two
// constants to the wrong array. To add any amount takes a counter of bytes.
#define TOTAL(name) Counter<bit<64>, bit<32>>(1, PNA_CounterType_t.BYTES) name
#define COUNT(name, amount) name.count(meta.port, amount)

// Admission: the token, set by falcon-swctl, and the packets dropped.
Register<bit<64>, bit<32>>(1) token;
TOTAL(malformed);
TOTAL(unauthorized);

// Set by falcon-swctl.
Register<bit<32>, bit<32>>(1, QUEUE_SIZE) queue_limit;

// A ring of tasks for each priority. A pointer is a round number in 15 bits and an index in 17. The
// count of tasks is changed first, and only if the step can succeed, so neither pointer overshoots
// or needs repair. Each count is a register of its own, so that one pass can look at them all.
Register<bit<32>, bit<32>>(1) queued_3;
Register<bit<32>, bit<32>>(1) queued_2;
Register<bit<32>, bit<32>>(1) queued_1;
Register<bit<32>, bit<32>>(1) queued;
Register<bit<32>, bit<32>>(PRIORITIES) add_ptr;
Register<bit<32>, bit<32>>(PRIORITIES) retrieve_ptr;

// The registers of a cell: each one's name, its width, and the field that it keeps.
#define BRIEF_CELL(EACH, task)                     \
    EACH(task_mark, 8, hdr.loop.mark)              \
    EACH(task_origin, 32, hdr.loop.origin)         \
    EACH(task_job, 64, task.job)                   \
    EACH(task_serial, 64, task.serial)             \
    EACH(task_home_addr, 32, task.home_addr)       \
    EACH(task_home_port, 16, task.home_port)       \
    EACH(task_claim_port, 16, task.claim_port)     \
    EACH(task_node0, 16, task.node0)               \
    EACH(task_node1, 16, task.node1)               \
    EACH(task_node2, 16, task.node2)               \
    EACH(task_skips, 16, task.skips)
#define DETAIL_CELL(EACH, detail)                  \
    EACH(task_tags, 64, detail.tags)               \
    EACH(task_call0, 64, detail.call0)             \
    EACH(task_call1, 64, detail.call1)             \
    EACH(task_call2, 64, detail.call2)             \
    EACH(task_call3, 64, detail.call3)             \
    EACH(task_call4, 64, detail.call4)             \
    EACH(task_call5, 64, detail.call5)             \
    EACH(task_call6, 64, detail.call6)             \
    EACH(task_call7, 64, detail.call7)             \
    EACH(task_call8, 64, detail.call8)             \
    EACH(task_call9, 64, detail.call9)             \
    EACH(task_call10, 64, detail.call10)

#define DECLARE(name, width, field) Register<bit<width>, bit<32>>(CELLS) name;
BRIEF_CELL(DECLARE, hdr.task)
DETAIL_CELL(DECLARE, hdr.detail)

// The rack of each node that has asked for a task: a copy for each node that a task may prefer.
Register<bit<16>, bit<16>>(NODES) rack_of_node0;
Register<bit<16>, bit<16>>(NODES) rack_of_node1;
Register<bit<16>, bit<16>>(NODES) rack_of_node2;

// Set by falcon-swctl. With both at 0, the policy is FIFO.
Register<bit<16>, bit<32>>(1) node_limit;
Register<bit<16>, bit<32>>(1) rack_limit;

// Requests that found no task, in a ring of the same kind. It is a store of its own because tasks
// and executors that do not suit each other wait at once.
Register<bit<32>, bit<32>>(1) waiters;
Register<bit<32>, bit<32>>(1) waiter_add_ptr;
Register<bit<32>, bit<32>>(1) waiter_retrieve_ptr;

#define WAITER_CELL(EACH)                              \
    EACH(waiter_addr, 32, hdr.loop.executor_addr)      \
    EACH(waiter_port, 16, hdr.loop.executor_port)      \
    EACH(waiter_ticket, 32, hdr.loop.executor_ticket)  \
    EACH(waiter_wanted, 16, hdr.loop.wanted)           \
    EACH(waiter_node, 16, hdr.loop.node)               \
    EACH(waiter_rack, 16, hdr.loop.rack)               \
    EACH(waiter_lacks, 64, hdr.loop.lacks)

#define DECLARE_WAITER(name, width, field) Register<bit<width>, bit<32>>(WAITERS_SIZE) name;
WAITER_CELL(DECLARE_WAITER)

Register<bit<32>, bit<32>>(1) waiting_slots;

// Set by falcon-swctl, anew whenever the state above starts empty.
Register<bit<32>, bit<32>>(1) epoch;

// The sequence number of the last list of calls that was accepted, by the job's last 16 bits.
Register<bit<32>, bit<64>>((bit<32>)SEQUENCES) call_sequence;

TOTAL(enqueued);
TOTAL(rejected);
TOTAL(repeated);
TOTAL(skipped);
TOTAL(placed_node);
TOTAL(placed_rack);
TOTAL(placed_remote);
TOTAL(dispatched);
TOTAL(completed);
TOTAL(returned);
TOTAL(unparked);

// What can be done to the cell at meta.index.
#define STORE(name, width, field) name.write(meta.index, field);
#define LOAD(name, width, field) field = name.read(meta.index);
#define EXCHANGE(name, width, field)              \
    meta.word##width = name.read(meta.index);     \
    name.write(meta.index, field);                \
    field = meta.word##width;

// An expression as an argument would take a field of the metadata for itself.
#define WRITE(name, at, value)  \
    meta.word32 = value;        \
    name.write(at, meta.word32)

// Read and add, the one access that an ASIC allows. The old value is left in meta.pointer.
#define ADVANCE(name, at)          \
    meta.pointer = name.read(at);  \
    WRITE(name, at, meta.pointer + 1)
