// The arithmetic that an ASIC cannot do within a condition. See tofino/arithmetic.p4.

#define IS_AT_MOST(count, limit) (count <= limit)

control Subtract(in bit<32> a, in bit<32> b, out bit<32> difference) {
    apply {
        difference = a - b;
    }
}

control SubtractOrZero(inout bit<16> value, in bit<16> amount) {
    apply {
        if (value <= amount) {
            value = 0;
        } else {
            value = value - amount;
        }
    }
}

control LowerTo(inout count_t value, in count_t limit) {
    apply {
        if (limit < value) {
            value = limit;
        }
    }
}

// Clears `holds` if the sets have a bit in common.
control RequireDisjoint(in tags_t a, in tags_t b, inout flag_t holds) {
    apply {
        if ((a & b) != 0) {
            holds = 0;
        }
    }
}

control LocateTask(in priority_t priority, in pointer_t pointer, inout cell_t cell) {
    apply {
        cell.index = pointer & (QUEUE_SIZE - 1);
        if (priority != 0) {
            cell.index = cell.index | ((index_t)priority << QUEUE_SIZE_LOG2);
        }
    }
}

control LocateWaiter(in pointer_t pointer, inout cell_t cell) {
    apply {
        cell.index = pointer & (WAITERS_SIZE - 1);
    }
}
