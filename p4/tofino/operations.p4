// The operations that cells.p4 lists, each as a RegisterAction: one instruction of a stateful ALU.

control Read16(out bit<16> setting)(Register<bit<16>, index_t> cells) {
    RegisterAction<bit<16>, index_t, bit<16>>(cells) operation = {
        void apply(inout bit<16> value, out bit<16> result) {
            result = value;
        }
    };
    apply {
        setting = operation.execute(0);
    }
}

control Read32(out bit<32> setting)(Register<bit<32>, index_t> cells) {
    RegisterAction<bit<32>, index_t, bit<32>>(cells) operation = {
        void apply(inout bit<32> value, out bit<32> result) {
            result = value;
        }
    };
    apply {
        setting = operation.execute(0);
    }
}

control MatchToken(in token_t offered, out flag_t matches)(Register<token_cell_t, index_t> cells) {
    RegisterAction<token_cell_t, index_t, flag_t>(cells) operation = {
        void apply(inout token_cell_t value, out flag_t result) {
            result = 0;
            if (value.low == offered[31:0] && value.high == offered[63:32]) {
                result = 1;
            }
        }
    };
    apply {
        matches = operation.execute(0);
    }
}

control AddIfBelow(in count_t limit, inout flag_t done)(Register<count_t, index_t> cells,
                                                        count_t size) {
    RegisterAction<count_t, index_t, flag_t>(cells) operation = {
        void apply(inout count_t value, out flag_t result) {
            result = 0;
            if (value < limit && value != size) {
                value = value + 1;
                result = 1;
            }
        }
    };
    apply {
        done = operation.execute(0);
    }
}

control TakeIfNotEmpty(inout flag_t done)(Register<count_t, index_t> cells) {
    RegisterAction<count_t, index_t, flag_t>(cells) operation = {
        void apply(inout count_t value, out flag_t result) {
            result = 0;
            if (value != 0) {
                value = value - 1;
                result = 1;
            }
        }
    };
    apply {
        done = operation.execute(0);
    }
}

control TakeAndCount(out count_t before)(Register<count_t, index_t> cells) {
    RegisterAction<count_t, index_t, count_t>(cells) operation = {
        void apply(inout count_t value, out count_t result) {
            result = value;
            if (value != 0) {
                value = value - 1;
            }
        }
    };
    apply {
        before = operation.execute(0);
    }
}

control Increase(in task_count_t amount)(Register<count_t, index_t> cells) {
    RegisterAction<count_t, index_t, count_t>(cells) operation = {
        void apply(inout count_t value) {
            value = value + (count_t)amount;
        }
    };
    apply {
        operation.execute(0);
    }
}

control Decrease(in task_count_t amount)(Register<count_t, index_t> cells) {
    RegisterAction<count_t, index_t, count_t>(cells) operation = {
        void apply(inout count_t value) {
            value = value - (count_t)amount;
        }
    };
    apply {
        operation.execute(0);
    }
}

control AddToTotal(in metadata_t meta, in count_t amount)(Register<count_t, index_t> cells) {
    RegisterAction<count_t, index_t, count_t>(cells) operation = {
        void apply(inout count_t value) {
            value = value + amount;
        }
    };
    apply {
        operation.execute(0);
    }
}

control ReadPointer(in ring_t ring, out pointer_t pointer)(Register<pointer_t, ring_t> cells) {
    RegisterAction<pointer_t, ring_t, pointer_t>(cells) operation = {
        void apply(inout pointer_t value, out pointer_t result) {
            result = value;
        }
    };
    apply {
        pointer = operation.execute(ring);
    }
}

control FetchAndIncrement(in ring_t ring, out pointer_t before)(Register<pointer_t, ring_t> cells) {
    RegisterAction<pointer_t, ring_t, pointer_t>(cells) operation = {
        void apply(inout pointer_t value, out pointer_t result) {
            result = value;
            value = value + 1;
        }
    };
    apply {
        before = operation.execute(ring);
    }
}

control DecrementAndFetch(in ring_t ring, out pointer_t after)(Register<pointer_t, ring_t> cells) {
    RegisterAction<pointer_t, ring_t, pointer_t>(cells) operation = {
        void apply(inout pointer_t value, out pointer_t result) {
            value = value - 1;
            result = value;
        }
    };
    apply {
        after = operation.execute(ring);
    }
}

control Record(in node_t node, in rack_t rack)(Register<rack_t, node_t> cells) {
    RegisterAction<rack_t, node_t, rack_t>(cells) operation = {
        void apply(inout rack_t value) {
            value = rack;
        }
    };
    apply {
        operation.execute(node);
    }
}

control LookUp(in node_t node, out rack_t rack)(Register<rack_t, node_t> cells) {
    RegisterAction<rack_t, node_t, rack_t>(cells) operation = {
        void apply(inout rack_t value, out rack_t result) {
            result = value;
        }
    };
    apply {
        rack = operation.execute(node);
    }
}

// One table chooses among a field's three instructions. P4 has no generic controls, so a macro
// repeats it for each width. The compiler warns that one action of the table reads what another
// writes. Only one of them runs in a pass.
#define ACCESS_FIELD(T, stored, field)                               \
    RegisterAction<T, index_t, T>(cells) store_cell = {              \
        void apply(inout T value) { value = stored; }                \
    };                                                               \
    RegisterAction<T, index_t, T>(cells) load_cell = {               \
        void apply(inout T value, out T result) { result = value; }  \
    };                                                               \
    RegisterAction<T, index_t, T>(cells) exchange_cell = {           \
        void apply(inout T value, out T result) {                    \
            result = value;                                          \
            value = field;                                           \
        }                                                            \
    };                                                               \
    action store() { store_cell.execute(cell.index); }               \
    action load() { field = load_cell.execute(cell.index); }         \
    action exchange() { field = exchange_cell.execute(cell.index); } \
    @hidden table choose {                                           \
        key = { cell.access: ternary; }                              \
        actions = { store; load; exchange; @defaultonly NoAction; }  \
        const entries = {                                            \
            ACCESS_STORE: store();                                   \
            ACCESS_LOAD: load();                                     \
            ACCESS_EXCHANGE: exchange();                             \
        }                                                            \
        const default_action = NoAction();                           \
        size = 3;                                                    \
    }                                                                \
    apply { choose.apply(); }

#define FIELD_OPERATIONS(width)                                                             \
    control Field##width(in cell_t cell, inout bit<width> field)(                           \
        Register<bit<width>, index_t> cells) {                                              \
        ACCESS_FIELD(bit<width>, field, field)                                              \
    }                                                                                       \
    control TaskField##width(in cell_t cell, in bit<width> stored, inout bit<width> field)( \
        Register<bit<width>, index_t> cells) {                                              \
        ACCESS_FIELD(bit<width>, stored, field)                                             \
    }                                                                                       \
    control WaiterField##width(in cell_t cell, inout bit<width> field)(                     \
        Register<bit<width>, index_t> cells) {                                              \
        ACCESS_FIELD(bit<width>, field, field)                                              \
    }

FIELD_OPERATIONS(8)
FIELD_OPERATIONS(16)
FIELD_OPERATIONS(32)

// A field of 64 bits has a register for each half. A slice is not passed to the controls above,
// because the compiler would copy it in and out, in two more stages.

control LowHalf(in cell_t cell, in bit<64> stored, inout bit<64> field)(
    Register<bit<32>, index_t> cells) {
    ACCESS_FIELD(bit<32>, stored[31:0], field[31:0])
}

control HighHalf(in cell_t cell, in bit<64> stored, inout bit<64> field) {
    Register<bit<32>, index_t>(TASK_CELLS) cells;
    ACCESS_FIELD(bit<32>, stored[63:32], field[63:32])
}

control TaskField64(in cell_t cell, in bit<64> stored, inout bit<64> field)(
    Register<wide_cell_t, index_t> cells) {
    LowHalf(cells) low;
    HighHalf() high;
    apply {
        low.apply(cell, stored, field);
        high.apply(cell, stored, field);
    }
}

control WaiterLowHalf(in cell_t cell, inout bit<64> field)(Register<bit<32>, index_t> cells) {
    ACCESS_FIELD(bit<32>, field[31:0], field[31:0])
}

control WaiterHighHalf(in cell_t cell, inout bit<64> field) {
    Register<bit<32>, index_t>(WAITERS_SIZE) cells;
    ACCESS_FIELD(bit<32>, field[63:32], field[63:32])
}

control WaiterField64(in cell_t cell, inout bit<64> field)(Register<wide_cell_t, index_t> cells) {
    WaiterLowHalf(cells) low;
    WaiterHighHalf() high;
    apply {
        low.apply(cell, field);
        high.apply(cell, field);
    }
}
