// The ring of requests that wait for a task.

const bit<32> WAITERS_INDEX_MASK = WAITERS_SIZE - 1;

// Stores the request of the packet's executor, if there is room.
control WaitersAdd(in headers_t hdr, inout metadata_t meta, out bool parked) {
    apply {
        parked = false;
        meta.held = waiters.read(0);
        if (meta.held != WAITERS_SIZE) {
            waiters.write(0, meta.held + 1);
            FETCH_ADD(waiter_add_ptr, meta.index, 1);
            meta.index = meta.index & WAITERS_INDEX_MASK;
            waiter_addr.write(meta.index, hdr.loop.executor_addr);
            waiter_port.write(meta.index, hdr.loop.executor_port);
            waiter_ticket.write(meta.index, hdr.loop.executor_ticket);
            waiter_wanted.write(meta.index, hdr.loop.wanted);
            COUNT(waiting_slots, (bit<64>)hdr.loop.wanted);
            parked = true;
        }
    }
}

// Makes the oldest request the packet's executor. There was none if meta.held is 0.
control WaitersRetrieve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.held = waiters.read(0);
        if (meta.held != 0) {
            waiters.write(0, meta.held - 1);
            FETCH_ADD(waiter_retrieve_ptr, meta.index, 1);
            meta.index = meta.index & WAITERS_INDEX_MASK;
            hdr.loop.executor_addr = waiter_addr.read(meta.index);
            hdr.loop.executor_port = waiter_port.read(meta.index);
            hdr.loop.executor_ticket = waiter_ticket.read(meta.index);
            hdr.loop.wanted = waiter_wanted.read(meta.index);
            meta.total = waiting_slots.read(0);
            waiting_slots.write(0, meta.total - (bit<64>)hdr.loop.wanted);
        }
    }
}
