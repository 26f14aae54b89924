// The ring of requests that wait for a task. Each control says in meta.found whether it succeeded.

const bit<32> WAITERS_INDEX_MASK = WAITERS_SIZE - 1;

#define START_SERVING            \
    hdr.loop.open = PRIORITIES;  \
    hdr.loop.passed = 0;         \
    hdr.loop.seen = 0;

// Stores the request of the packet's executor, if there is room.
control WaitersAdd(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.limit = WAITERS_SIZE;
        COUNT_IN(waiters)
        if (meta.found == 1) {
            ADVANCE(waiter_add_ptr, 0);
            meta.index = meta.pointer & WAITERS_INDEX_MASK;
            WAITER_CELL(STORE)
            meta.word32 = waiting_slots.read(0);
            WRITE(waiting_slots, 0, meta.word32 + (bit<32>)hdr.loop.wanted);
        }
    }
}

// Makes the oldest request the packet's executor, as one stop on a tour of them all. The stops
// that are left only ever get fewer, so requests parked meanwhile cannot keep a tour going.
control WaitersVisit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.found = 0;
        COUNT_OUT(waiters)
        if (meta.found == 1) {
            ADVANCE(waiter_retrieve_ptr, 0);
            meta.index = meta.pointer & WAITERS_INDEX_MASK;
            WAITER_CELL(LOAD)
            meta.word32 = waiting_slots.read(0);
            WRITE(waiting_slots, 0, meta.word32 - (bit<32>)hdr.loop.wanted);
            hdr.loop.asking = 0;
            START_SERVING
            if (meta.held < hdr.loop.unvisited) {
                hdr.loop.unvisited = meta.held;
            }
            hdr.loop.unvisited = hdr.loop.unvisited - 1;
        }
    }
}
