// The rings of tasks, one for each priority. Each control sets meta.found if it succeeds.

const bit<32> QUEUE_INDEX_MASK = QUEUE_SIZE - 1;

#define WITH_COUNT_OF_LEVEL(DO)        \
    if (hdr.loop.level == 0) {         \
        DO(queued)                     \
    } else if (hdr.loop.level == 1) {  \
        DO(queued_1)                   \
    } else if (hdr.loop.level == 2) {  \
        DO(queued_2)                   \
    } else {                           \
        DO(queued_3)                   \
    }

#define COUNT_IN(count)                  \
    meta.held = count.read(0);           \
    if (meta.held < meta.limit) {        \
        WRITE(count, 0, meta.held + 1);  \
        meta.found = 1;                  \
    }

#define COUNT_OUT(count)                 \
    meta.held = count.read(0);           \
    if (meta.held != 0) {                \
        WRITE(count, 0, meta.held - 1);  \
        meta.found = 1;                  \
    }

// p4c v1.2.3.9 drops a test by < or > that follows &&, so this one is by >=.
#define COUNT_OUT_IF_OPEN(count, priority)                   \
    if (meta.found == 0 && hdr.loop.open >= priority + 1) {  \
        hdr.loop.level = priority;                           \
        COUNT_OUT(count)                                     \
    }

// Sets meta.index to the cell of meta.pointer.
control Locate(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.index = (hdr.loop.level << QUEUE_SIZE_LOG2) | (meta.pointer & QUEUE_INDEX_MASK);
    }
}

// Finds a cell at the tail, if fewer than meta.limit are taken.
control QueueMakeRoom(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WITH_COUNT_OF_LEVEL(COUNT_IN)
        if (meta.found == 1) {
            ADVANCE(add_ptr, hdr.loop.level);
            Locate.apply(hdr, meta);
        }
    }
}

// Moves the head of the packet's list into the queue. The task's home is the packet's source,
// whatever the list says.
control QueueAdd(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.limit = queue_limit.read(0);
        hdr.loop.level = hdr.loop.sender_priority;
        QueueMakeRoom.apply(hdr, meta);
        if (meta.found == 1) {
            hdr.loop.mark = hdr.loop.sender_kind;
            hdr.loop.origin = meta.pointer;
            hdr.head.home_addr = hdr.loop.sender_addr;
            hdr.head.home_port = hdr.loop.sender_port;
            hdr.head.skips = 0;
            BRIEF_CELL(STORE, hdr.head)
            hdr.loop.needs = 0;
            if (hdr.loop.sender_kind == KIND_FULL) {
                DETAIL_CELL(STORE, hdr.head_detail)
                hdr.loop.needs = hdr.head_detail.tags;
            }
            hdr.head.setInvalid();
            hdr.head_detail.setInvalid();
        }
    }
}

// Moves the task in hand to the tail. It has been admitted, so only the ring's size limits it.
control QueuePutBack(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.limit = QUEUE_SIZE;
        QueueMakeRoom.apply(hdr, meta);
        if (meta.found == 1) {
            BRIEF_CELL(STORE, hdr.task)
            DETAIL_CELL(STORE, hdr.detail)
        }
    }
}

// Takes in hand the oldest task of the highest priority that is open.
control QueueRetrieve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT_OUT_IF_OPEN(queued_3, 3)
        COUNT_OUT_IF_OPEN(queued_2, 2)
        COUNT_OUT_IF_OPEN(queued_1, 1)
        COUNT_OUT_IF_OPEN(queued, 0)
        if (meta.found == 1) {
            ADVANCE(retrieve_ptr, hdr.loop.level);
            hdr.loop.cursor = meta.pointer + 1;
            Locate.apply(hdr, meta);
            BRIEF_CELL(LOAD, hdr.task)
            DETAIL_CELL(LOAD, hdr.detail)
        }
    }
}

// Exchanges the task in hand for the one at the cursor. So each task that is passed over moves back
// by one cell, and keeps its order. A cursor that other requests have overtaken goes to the head.
control QueueSwap(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.limit = add_ptr.read(hdr.loop.level);
        meta.pointer = retrieve_ptr.read(hdr.loop.level);
        if (hdr.loop.cursor - meta.pointer <= QUEUE_SIZE) {
            meta.pointer = hdr.loop.cursor;
        }
        if (meta.pointer != meta.limit) {
            hdr.loop.cursor = meta.pointer + 1;
            Locate.apply(hdr, meta);
            BRIEF_CELL(EXCHANGE, hdr.task)
            DETAIL_CELL(EXCHANGE, hdr.detail)
            meta.found = 1;
        }
    }
}

// Reads the pointers into meta.limit and meta.pointer, and the head's mark and origin into the
// loop header. An empty ring's origin is its pointer.
control QueuePeek(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.limit = add_ptr.read(hdr.loop.level);
        meta.pointer = retrieve_ptr.read(hdr.loop.level);
        hdr.loop.mark = KIND_BRIEF;
        hdr.loop.origin = meta.pointer;
        if (meta.pointer != meta.limit) {
            Locate.apply(hdr, meta);
            hdr.loop.mark = task_mark.read(meta.index);
            hdr.loop.origin = task_origin.read(meta.index);
        }
    }
}
