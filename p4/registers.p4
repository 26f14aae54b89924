// All state of the switch. As on an ASIC, a pass touches each register at most once (a read, then
// perhaps a write), and in the order of this file.

const bit<32> QUEUE_SIZE = 131072;
const bit<32> WAITERS_SIZE = 65536;

// Admission: the token, set by falcon-swctl, and totals of the packets dropped.
Register<bit<64>, bit<32>>(1) token;
Register<bit<64>, bit<32>>(1) malformed;
Register<bit<64>, bit<32>>(1) unauthorized;

// Set by falcon-swctl.
Register<bit<32>, bit<32>>(1, QUEUE_SIZE) queue_limit;

// The task queue. A pointer is a round number in 15 bits and an index in 17. `queued` is changed
// first, and only if the step can succeed, so neither pointer overshoots or needs repair.
Register<bit<32>, bit<32>>(1) queued;
Register<bit<32>, bit<32>>(1) add_ptr;
Register<bit<32>, bit<32>>(1) retrieve_ptr;
Register<bit<64>, bit<32>>(QUEUE_SIZE) task_job;
Register<bit<64>, bit<32>>(QUEUE_SIZE) task_serial;
Register<bit<32>, bit<32>>(QUEUE_SIZE) task_home_addr;
Register<bit<16>, bit<32>>(QUEUE_SIZE) task_home_port;
Register<bit<16>, bit<32>>(QUEUE_SIZE) task_claim_port;
Register<bit<64>, bit<32>>(QUEUE_SIZE) task_place;

// Requests that found no task, in a ring of the same kind. It is a store of its own because a
// policy that passes over tasks has tasks and executors waiting at once.
Register<bit<32>, bit<32>>(1) waiters;
Register<bit<32>, bit<32>>(1) waiter_add_ptr;
Register<bit<32>, bit<32>>(1) waiter_retrieve_ptr;
Register<bit<32>, bit<32>>(WAITERS_SIZE) waiter_addr;
Register<bit<16>, bit<32>>(WAITERS_SIZE) waiter_port;
Register<bit<32>, bit<32>>(WAITERS_SIZE) waiter_ticket;
Register<bit<16>, bit<32>>(WAITERS_SIZE) waiter_wanted;
Register<bit<64>, bit<32>>(1) waiting_slots;

// Set by falcon-swctl, anew whenever the state above starts empty.
Register<bit<32>, bit<32>>(1) epoch;

// Totals. They are registers because DPDK 22.11 sends `regadd` with two constants, which is what a
// Counter compiles to, to the wrong array.
Register<bit<64>, bit<32>>(1) enqueued;
Register<bit<64>, bit<32>>(1) rejected;
Register<bit<64>, bit<32>>(1) dispatched;
Register<bit<64>, bit<32>>(1) completed;
Register<bit<64>, bit<32>>(1) unparked;

// Read and add, the one access that an ASIC allows. The old value is left in `old`.
#define FETCH_ADD(register, old, n) \
    old = register.read(0);         \
    register.write(0, old + (n))

#define COUNT(register, n) FETCH_ADD(register, meta.total, n)
