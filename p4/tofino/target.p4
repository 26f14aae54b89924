// The types and constants of the Tofino target, for both generations of the chip.

#if __TARGET_TOFINO__ == 1
#include <tna.p4>
#else
#include <t2na.p4>
#endif

#if HAS_CALLS
#error "this target has no operations for calls and needs"
#endif

typedef bit<16> index_t;  // a cell of a register array

// A stateful ALU gives 32 bits. So a register for a field of 64 holds the low half, and the
// operation has a second one for the high half.
typedef bit<32> wide_cell_t;

struct token_cell_t {
    bit<32> low;
    bit<32> high;
}

// Every stage takes its time, with work or without. On a Tofino 1, a branch that spans several
// stages would also keep other work out of them.
const bool SKIPS_IDLE_WORK = false;

// Each register has one place in the pipeline, so work on a cell cannot branch by its access.
#define WITH_ACCESS(cell, work) work;

struct cell_t {
    access_t access;
    index_t  index;
}

struct target_metadata_t {
    flag_t     is_for_scheduler;
    bit<8>     reply_tag;  // the first byte of a mirrored packet
    MirrorId_t reply_session;
}

// A counter can only add 1, so a total is a register. It wraps at 2^32.
#define COUNTER(name) Counter<bit<64>, index_t>(1, CounterType_t.PACKETS) name
#define TOTAL(name)   Register<count_t, index_t>(1) name
#define COUNT(name)   name.count(0)
