// Operations on the ring of waiters. A waiter is a parked request: one that found no eligible task,
// and stays in the switch until a task arrives or a sweep expires it.

const pointer_t WAITERS_INDEX_MASK = WAITERS_SIZE - 1;

// Prepares the first search for a request that has just become the current one.
#define RESET_SEARCH                      \
    hdr.recirc.passed_kinds = 0;          \
    hdr.recirc.queues_left = PRIORITIES;  \
    hdr.recirc.tasks_passed = 0;          \
    hdr.recirc.tasks_passed_before = 0;

// Adds the current request at the tail, and sets meta.has_room if it fits.
control WaitersAdd(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.capacity = WAITERS_SIZE;
        INCREMENT_UNLESS_FULL(waiters, meta.has_room)
        if (meta.has_room == 1) {
            FETCH_AND_INCREMENT(waiter_add_ptr, 0);
            meta.index = meta.pointer & WAITERS_INDEX_MASK;
            WAITER_FIELDS(CELL_STORE)
            meta.parked_slots = waiting_slots.read(0);
            WRITE(waiting_slots, 0, meta.parked_slots + (count_t)hdr.recirc.tasks_wanted);
        }
    }
}

// Records that the current request replaces those that its executor has sent before.
control WaitersReplace(in headers_t hdr) {
    apply {
        replacer_addr.write(hdr.recirc.executor_port, hdr.recirc.executor_addr);
        replacer_ticket.write(hdr.recirc.executor_port, hdr.recirc.executor_ticket);
    }
}

// If a later request has replaced the current one, that wants no task and searches no queue.
control DropIfReplaced(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.replacer = replacer_addr.read(hdr.recirc.executor_port);
        meta.ticket_gap = replacer_ticket.read(hdr.recirc.executor_port);
        meta.ticket_gap = meta.ticket_gap - hdr.recirc.executor_ticket;
        meta.ticket_gap = meta.ticket_gap - 1;
        if (meta.replacer == hdr.recirc.executor_addr) {
            if (meta.ticket_gap < HALF_RANGE) {
                hdr.recirc.tasks_wanted = 0;
                hdr.recirc.queues_left = 0;
            }
        }
    }
}

// Removes the oldest waiter and makes it the current request. Sets meta.has_waiter if there is one.
// This is one step of a scan over all waiters, which ends when hdr.recirc.waiters_left is 0. That
// count only falls, so requests that are parked during the scan cannot keep it going.
control WaitersRetrieve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.has_waiter = 0;
        DECREMENT_UNLESS_EMPTY(waiters, meta.has_waiter)
        if (meta.has_waiter == 1) {
            FETCH_AND_INCREMENT(waiter_retrieve_ptr, 0);
            meta.index = meta.pointer & WAITERS_INDEX_MASK;
            WAITER_FIELDS(CELL_LOAD)
            meta.parked_slots = waiting_slots.read(0);
            WRITE(waiting_slots, 0, meta.parked_slots - (count_t)hdr.recirc.tasks_wanted);
            hdr.recirc.executor_is_sender = 0;
            hdr.recirc.tasks_ahead = 0;
            RESET_SEARCH
            DropIfReplaced.apply(hdr, meta);
            if (meta.occupancy < hdr.recirc.waiters_left) {
                hdr.recirc.waiters_left = meta.occupancy;
            }
            hdr.recirc.waiters_left = hdr.recirc.waiters_left - 1;
        }
    }
}
