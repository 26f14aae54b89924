// Arithmetic that a Tofino cannot do within a condition. A condition can test 44 bits, and order
// only 12 of them, against constants. So these compute in an action of their own, whose result the
// next stage can test.

#define IS_AT_MOST(count, limit) (count[15:8] == 0 && count[7:0] <= (bit<8>)limit)

control Subtract(in bit<32> a, in bit<32> b, out bit<32> difference) {
    action subtract() {
        difference = a - b;
    }
    apply {
        subtract();
    }
}

control SubtractOrZero(inout bit<16> value, in bit<16> amount) {
    apply {
        value = value |-| amount;
    }
}

control LowerTo(inout count_t value, in count_t limit) {
    apply {
        value = min(value, limit);
    }
}

// Clears `holds` if the sets have a bit in common.
control RequireDisjoint(in tags_t a, in tags_t b, inout flag_t holds) {
    bit<32> common_low;
    bit<32> common_high;
    action intersect() {
        common_low = a[31:0] & b[31:0];
        common_high = a[63:32] & b[63:32];
    }
    apply {
        intersect();
        if (common_low != 0) {
            holds = 0;
        } else if (common_high != 0) {
            holds = 0;
        }
    }
}

// A hash unit moves bits between fields of different widths, which an action cannot.

control LocateTask(in priority_t priority, in pointer_t pointer, inout cell_t cell) {
    Hash<index_t>(HashAlgorithm_t.IDENTITY) bits;
    apply {
#if PRIORITIES_LOG2
        cell.index = bits.get({priority[PRIORITIES_LOG2 - 1:0], pointer[QUEUE_SIZE_LOG2 - 1:0]});
#else
        cell.index = bits.get({pointer[QUEUE_SIZE_LOG2 - 1:0]});
#endif
    }
}

control LocateWaiter(in pointer_t pointer, inout cell_t cell) {
    Hash<index_t>(HashAlgorithm_t.IDENTITY) bits;
    apply {
        cell.index = bits.get({(bit<(16 - WAITERS_SIZE_LOG2)>)0, pointer[WAITERS_SIZE_LOG2 - 1:0]});
    }
}
