// Fetch's work on the ring of waiters. A waiter is a parked request: one that found no eligible
// task, and stays in the switch until a task arrives or a sweep expires it.
//
// A request is parked in the same pass that finds the remaining queues empty, and a waiter is taken
// in the same pass that queues a task. So as long as every task is eligible for every executor, no
// task and no request can miss each other.

// Prepares the first search for a request that has just become the current one.
control ResetSearch(inout headers_t hdr) {
    apply {
        hdr.recirc.queues_left = PRIORITIES;
        hdr.recirc.tasks_passed = 0;
        hdr.recirc.tasks_passed_before = 0;
#if HAS_NEEDS
        hdr.recirc.passed_kinds = 0;
#endif
    }
}

// A request that has found no task is parked for its free slots, and not for those wanted ahead. A
// new task starts a scan over the waiters.
control ChooseWaitersUse(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.recirc.step == STEP_ENQUEUE && meta.is_counted == 1) {
            hdr.recirc.waiters_left = WAITERS_SIZE;
            meta.waiters_use = RING_TAKE;
        } else if (meta.is_counted == 0 && hdr.recirc.step == STEP_DEQUEUE) {
            SubtractOrZero.apply(hdr.recirc.tasks_wanted, hdr.recirc.tasks_ahead);
            meta.waiters_use = RING_ADD;
        }
    }
}

// Stores or loads the current request.
control AccessWaiter(inout headers_t hdr, in cell_t cell) {
    WaiterField32(waiter_addr) addr;
    WaiterField16(waiter_port) port;
    WaiterField32(waiter_ticket) ticket;
    WaiterField16(waiter_wanted) wanted;
    WaiterField16(waiter_node) node;
    WaiterField16(waiter_rack) rack;
#if HAS_TAGS
    WaiterField64(waiter_missing_tags) missing_tags;
#endif
#if HAS_NEEDS
    WaiterField64(waiter_sizes) sizes;
    WaiterField64(waiter_counts) counts;
    WaiterField8(waiter_scope) scope;
#endif
    apply {
        addr.apply(cell, hdr.recirc.executor_addr);
        port.apply(cell, hdr.recirc.executor_port);
        ticket.apply(cell, hdr.recirc.executor_ticket);
        wanted.apply(cell, hdr.recirc.tasks_wanted);
        node.apply(cell, hdr.recirc.executor_node);
        rack.apply(cell, hdr.recirc.executor_rack);
#if HAS_TAGS
        missing_tags.apply(cell, hdr.recirc.missing_tags);
#endif
#if HAS_NEEDS
        sizes.apply(cell, hdr.recirc.free_sizes);
        counts.apply(cell, hdr.recirc.free_counts);
        scope.apply(cell, hdr.recirc.scope);
#endif
    }
}

#if HAS_NEEDS
// Records that the current request replaces those that its executor has sent before.
control ReplaceWaiters(in headers_t hdr) {
    WriteByPort(replacer_addr) write_addr;
    WriteByPort(replacer_ticket) write_ticket;
    apply {
        write_addr.apply(hdr.recirc.sender_port, hdr.recirc.sender_addr);
        write_ticket.apply(hdr.recirc.sender_port, hdr.recirc.sender_ticket);
    }
}

// If a later request has replaced the current one, that wants no task and searches no queue.
control DropIfReplaced(inout headers_t hdr) {
    ReadByPort(replacer_addr) read_addr;
    ReadByPort(replacer_ticket) read_ticket;
    ipv4_addr_t replacer;
    ticket_t    requests_between;
    apply {
        read_addr.apply(hdr.recirc.executor_port, replacer);
        read_ticket.apply(hdr.recirc.executor_port, requests_between);
        requests_between = requests_between - hdr.recirc.executor_ticket;
        requests_between = requests_between - 1;
        if (replacer == hdr.recirc.executor_addr) {
            if (requests_between < HALF_RANGE) {
                hdr.recirc.tasks_wanted = 0;
                hdr.recirc.queues_left = 0;
            }
        }
    }
}
#endif

// Parks the current request, or makes the oldest waiter the current request, if the step calls for
// either. Sets meta.has_waiter if that succeeds.
//
// A scan ends when hdr.recirc.waiters_left is 0. That count only falls, so requests that are parked
// during the scan cannot keep it going.
control AccessWaiters(inout headers_t hdr, inout metadata_t meta) {
    AddIfBelow(waiters, WAITERS_SIZE) add;
    TakeAndCount(waiters) take;
    FetchAndIncrement(waiter_add_ptr) advance_tail;
    FetchAndIncrement(waiter_retrieve_ptr) advance_head;
    Increase(waiting_slots) add_slots;
    Decrease(waiting_slots) remove_slots;
    count_t   occupancy;
    pointer_t pointer;
    apply {
        if (meta.waiters_use == RING_TAKE) {
            take.apply(occupancy);
        } else if (meta.waiters_use == RING_ADD && hdr.recirc.tasks_wanted != 0) {
            add.apply(WAITERS_SIZE, meta.has_waiter);
        }
        if (meta.has_waiter == 1) {
            advance_tail.apply(0, pointer);
            meta.waiter_cell.access = ACCESS_STORE;
        } else if (meta.waiters_use == RING_TAKE && occupancy != 0) {
            advance_head.apply(0, pointer);
            meta.waiter_cell.access = ACCESS_LOAD;
            meta.has_waiter = 1;
            LowerTo.apply(hdr.recirc.waiters_left, occupancy);
        }
        if (!SKIPS_IDLE_WORK || meta.has_waiter == 1) {
            LocateWaiter.apply(pointer, meta.waiter_cell);
            WITH_ACCESS(meta.waiter_cell, AccessWaiter.apply(hdr, meta.waiter_cell))
            if (meta.waiter_cell.access == ACCESS_STORE) {
                add_slots.apply(hdr.recirc.tasks_wanted);
            } else if (meta.waiter_cell.access == ACCESS_LOAD) {
                remove_slots.apply(hdr.recirc.tasks_wanted);
                hdr.recirc.waiters_left = hdr.recirc.waiters_left - 1;
                hdr.recirc.executor_is_sender = 0;
                hdr.recirc.tasks_ahead = 0;
                ResetSearch.apply(hdr);
#if HAS_NEEDS
                DropIfReplaced.apply(hdr);
#endif
            }
        }
    }
}
