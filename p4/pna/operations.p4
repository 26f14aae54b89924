// The operations that cells.p4 lists, as reads and writes. They are atomic because DPDK does not
// switch between packets at these instructions.

control Read16(out bit<16> value)(Register<bit<16>, index_t> cells) {
    apply {
        value = cells.read(0);
    }
}

control Read32(out bit<32> value)(Register<bit<32>, index_t> cells) {
    apply {
        value = cells.read(0);
    }
}

control MatchToken(in token_t offered, out flag_t matches)(Register<token_cell_t, index_t> cells) {
    apply {
        matches = 0;
        if (cells.read(0) == offered) {
            matches = 1;
        }
    }
}

control AddIfBelow(in count_t limit, inout flag_t done)(Register<count_t, index_t> cells,
                                                        count_t size) {
    apply {
        count_t value = cells.read(0);
        if (value < limit) {
            if (value != size) {
                value = value + 1;
                cells.write(0, value);
                done = 1;
            }
        }
    }
}

control TakeIfNotEmpty(inout flag_t done)(Register<count_t, index_t> cells) {
    apply {
        count_t value = cells.read(0);
        if (value != 0) {
            value = value - 1;
            cells.write(0, value);
            done = 1;
        }
    }
}

control TakeAndCount(out count_t before)(Register<count_t, index_t> cells) {
    apply {
        before = cells.read(0);
        if (before != 0) {
            cells.write(0, before - 1);
        }
    }
}

control Increase(in task_count_t amount)(Register<count_t, index_t> cells) {
    apply {
        count_t value = cells.read(0);
        value = value + (count_t)amount;
        cells.write(0, value);
    }
}

control Decrease(in task_count_t amount)(Register<count_t, index_t> cells) {
    apply {
        count_t value = cells.read(0);
        value = value - (count_t)amount;
        cells.write(0, value);
    }
}

control AddToTotal(in metadata_t meta, in count_t amount)(Counter<bit<64>, index_t> total) {
    apply {
        total.count(meta.target.zero, amount);
    }
}

control ReadPointer(in ring_t ring, out pointer_t pointer)(Register<pointer_t, ring_t> cells) {
    apply {
        pointer = cells.read(ring);
    }
}

control FetchAndIncrement(in ring_t ring, out pointer_t before)(Register<pointer_t, ring_t> cells) {
    apply {
        before = cells.read(ring);
        cells.write(ring, before + 1);
    }
}

control DecrementAndFetch(in ring_t ring, out pointer_t after)(Register<pointer_t, ring_t> cells) {
    apply {
        after = cells.read(ring);
        after = after - 1;
        cells.write(ring, after);
    }
}

control Record(in node_t node, in rack_t rack)(Register<rack_t, node_t> cells) {
    apply {
        cells.write(node, rack);
    }
}

control LookUp(in node_t node, out rack_t rack)(Register<rack_t, node_t> cells) {
    apply {
        rack = cells.read(node);
    }
}

// P4 has no generic controls, so a macro repeats these for each width. SKIPS_IDLE_WORK keeps
// ACCESS_NONE from reaching them.
#define ACCESS_FIELD(width, stored, field)          \
    if (cell.access == ACCESS_LOAD) {               \
        field = cells.read(cell.index);             \
    } else if (cell.access == ACCESS_STORE) {       \
        cells.write(cell.index, stored);            \
    } else {                                        \
        cell.old##width = cells.read(cell.index);   \
        cells.write(cell.index, field);             \
        field = cell.old##width;                    \
    }

#define FIELD_OPERATIONS(width)                                                                \
    control Field##width(inout cell_t cell, inout bit<width> field)(                           \
        Register<bit<width>, index_t> cells) {                                                 \
        apply { ACCESS_FIELD(width, field, field) }                                            \
    }                                                                                          \
    control TaskField##width(inout cell_t cell, in bit<width> stored, inout bit<width> field)( \
        Register<bit<width>, index_t> cells) {                                                 \
        apply { ACCESS_FIELD(width, stored, field) }                                           \
    }                                                                                          \
    control WaiterField##width(in cell_t cell, inout bit<width> field)(                        \
        Register<bit<width>, index_t> cells) {                                                 \
        apply {                                                                                \
            if (cell.access == ACCESS_LOAD) {                                                  \
                field = cells.read(cell.index);                                                \
            } else {                                                                           \
                cells.write(cell.index, field);                                                \
            }                                                                                  \
        }                                                                                      \
    }

FIELD_OPERATIONS(8)
FIELD_OPERATIONS(16)
FIELD_OPERATIONS(32)
FIELD_OPERATIONS(64)

// The operations below serve calls and needs, which no ASIC's profile has.

control ReadByPort(in l4_port_t port, out bit<32> value)(Register<bit<32>, l4_port_t> cells) {
    apply {
        value = cells.read(port);
    }
}

control WriteByPort(in l4_port_t port, in bit<32> value)(Register<bit<32>, l4_port_t> cells) {
    apply {
        cells.write(port, value);
    }
}

control ReadSequence(in job_t cell, out sequence_t last)(Register<sequence_t, job_t> cells) {
    apply {
        last = cells.read(cell);
    }
}

// Stores `offered` and sets `done` if it is later than the cell's value. `last` is the value after.
control AdvanceIfLater(in job_t cell, in sequence_t offered, out sequence_t last,
                       inout flag_t done)(Register<sequence_t, job_t> cells) {
    apply {
        last = cells.read(cell);
        if (offered - last - 1 < HALF_RANGE) {
            cells.write(cell, offered);
            last = offered;
            done = 1;
        }
    }
}
