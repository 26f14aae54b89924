// The types and constants of the PNA target, which is DPDK's software switch.
//
// DPDK can address only 256 bytes of metadata, and the compiler gives each local variable and each
// temporary a field of its own there.

#include <dpdk/pna.p4>

typedef bit<32> index_t;  // a cell of a register array
typedef bit<64> wide_cell_t;
typedef token_t token_cell_t;

// A branch around operations that would do nothing saves time here.
const bool SKIPS_IDLE_WORK = true;

// Does `work`, which accesses several fields of a cell. Each branch states its access, so that the
// compiler removes the test of it from every field's operation.
#define WITH_ACCESS(cell, work)                  \
    if (cell.access == ACCESS_LOAD) {            \
        cell.access = ACCESS_LOAD;               \
        work;                                    \
    } else if (cell.access == ACCESS_STORE) {    \
        cell.access = ACCESS_STORE;              \
        work;                                    \
    } else {                                     \
        cell.access = ACCESS_EXCHANGE;           \
        work;                                    \
    }

struct cell_t {
    access_t access;
    index_t  index;

    // What an exchange has read. All fields of a width share one of these.
    bit<8>  old8;
    bit<16> old16;
    bit<32> old32;
    bit<64> old64;
}

struct target_metadata_t {
    index_t zero;  // never written
    flag_t  is_recirculating;
}

// Each statistic is a byte counter, because a packet counter can only add 1. The index is a field,
// as DPDK 22.11 adds to the wrong array if both the index and the amount are constants.
#define COUNTER(name) Counter<bit<64>, index_t>(1, PNA_CounterType_t.BYTES) name
#define TOTAL(name)   COUNTER(name)
#define COUNT(name)   name.count(meta.target.zero, 1)
