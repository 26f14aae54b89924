// Operations on the task queues, whose registers are in registers.p4. hdr.recirc.priority selects
// the queue. "The current task" is the one in hdr.task and hdr.detail.

const pointer_t QUEUE_INDEX_MASK = QUEUE_SIZE - 1;

// An ACK reports the head's first_ptr as that of the oldest task. A task that is put at the head may
// stand before tasks that swaps have moved far back, so it counts as added this many cells earlier.
const pointer_t GIVEN_BACK_AGE = 1 << 30;

// Sets meta.index to the cell that meta.pointer refers to.
control QueueIndex(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.index = (hdr.recirc.priority << QUEUE_SIZE_LOG2) | (meta.pointer & QUEUE_INDEX_MASK);
    }
}

// Counts one more task and sets meta.has_room, unless the queue holds meta.capacity tasks.
control QueueReserve(in headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.recirc.priority == 0) {
            INCREMENT_UNLESS_FULL(queued, meta.has_room)
        } else if (hdr.recirc.priority == 1) {
            INCREMENT_UNLESS_FULL(queued_1, meta.has_room)
        } else if (hdr.recirc.priority == 2) {
            INCREMENT_UNLESS_FULL(queued_2, meta.has_room)
        } else {
            INCREMENT_UNLESS_FULL(queued_3, meta.has_room)
        }
    }
}

// Moves the first task of the packet's list into its queue, and sets meta.has_room if it fits. It
// goes at the tail, or at the head if an executor has given it back. The submitter's address is
// taken from the packet's source, whatever the task says.
control QueueAdd(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.capacity = queue_limit.read(0);
        hdr.recirc.priority = hdr.recirc.sender_priority;
        QueueReserve.apply(hdr, meta);
        if (meta.has_room == 1) {
            if (hdr.recirc.sender_status == STATUS_AT_HEAD) {
                DECREMENT_AND_FETCH(retrieve_ptr, hdr.recirc.priority);
                hdr.recirc.first_ptr = meta.pointer - GIVEN_BACK_AGE;
            } else {
                FETCH_AND_INCREMENT(add_ptr, hdr.recirc.priority);
                hdr.recirc.first_ptr = meta.pointer;
            }
            QueueIndex.apply(hdr, meta);
            hdr.recirc.mark = hdr.recirc.sender_kind;
            hdr.payload_task.submitter_addr = hdr.recirc.sender_addr;
            hdr.payload_task.submitter_port = hdr.recirc.sender_port;
            TASK_FIELDS(CELL_STORE, hdr.payload_task)
            hdr.recirc.new_task_tags = 0;
            hdr.recirc.new_task_sizes = 0;
            hdr.recirc.new_task_counts = 0;
            if (hdr.recirc.sender_kind == KIND_FULL) {
                DETAIL_FIELDS(CELL_STORE, hdr.payload_detail)
                hdr.recirc.new_task_tags = hdr.payload_detail.tags;
                if (hdr.payload_detail.function == 0) {
                    hdr.recirc.new_task_sizes = hdr.payload_detail.need_sizes;
                    hdr.recirc.new_task_counts = hdr.payload_detail.need_counts;
                }
            }
            hdr.payload_task.setInvalid();
            hdr.payload_detail.setInvalid();
        }
    }
}

// Adds the current task at the tail, and sets meta.has_room if it fits. The task has been accepted
// before, so queue_limit does not apply: only the ring's size does.
control QueuePutBack(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.capacity = QUEUE_SIZE;
        QueueReserve.apply(hdr, meta);
        if (meta.has_room == 1) {
            FETCH_AND_INCREMENT(add_ptr, hdr.recirc.priority);
            QueueIndex.apply(hdr, meta);
            TASK_FIELDS(CELL_STORE, hdr.task)
            DETAIL_FIELDS(CELL_STORE, hdr.detail)
        }
    }
}

// Tries the queue of one priority, if no higher queue had a task and this one is not yet searched.
// The test uses >= because p4c v1.2.3.9 silently drops a test by < or > that follows &&.
#define TRY_QUEUE(name, its_priority)                                        \
    if (meta.has_task == 0 && hdr.recirc.queues_left >= its_priority + 1) {  \
        hdr.recirc.priority = its_priority;                                  \
        DECREMENT_UNLESS_EMPTY(name, meta.has_task)                          \
    }

// Removes the head of the highest queue that has a task, among the priorities below
// hdr.recirc.queues_left. On success it sets meta.has_task, and the head becomes the current task.
control QueueRetrieve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        TRY_QUEUE(queued_3, 3)
        TRY_QUEUE(queued_2, 2)
        TRY_QUEUE(queued_1, 1)
        TRY_QUEUE(queued, 0)
        if (meta.has_task == 1) {
            FETCH_AND_INCREMENT(retrieve_ptr, hdr.recirc.priority);
            hdr.recirc.swap_ptr = meta.pointer + 1;
            QueueIndex.apply(hdr, meta);
            TASK_FIELDS(CELL_LOAD, hdr.task)
            DETAIL_FIELDS(CELL_LOAD, hdr.detail)
        }
    }
}

// Exchanges the current task for the one at hdr.recirc.swap_ptr and sets meta.has_task, unless that
// pointer has reached the tail. Repeated swaps move each task that is passed over back by one cell,
// so those tasks keep their order. If other packets have moved the head past swap_ptr, the search
// continues at the head.
control QueueSwap(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.tail_ptr = add_ptr.read(hdr.recirc.priority);
        meta.pointer = retrieve_ptr.read(hdr.recirc.priority);
        if (hdr.recirc.swap_ptr - meta.pointer <= QUEUE_SIZE) {
            meta.pointer = hdr.recirc.swap_ptr;
        }
        if (meta.pointer != meta.tail_ptr) {
            hdr.recirc.swap_ptr = meta.pointer + 1;
            QueueIndex.apply(hdr, meta);
            TASK_FIELDS(CELL_SWAP, hdr.task)
            DETAIL_FIELDS(CELL_SWAP, hdr.detail)
            meta.has_task = 1;
        }
    }
}

// Reads a queue without changing it: the add pointer into meta.tail_ptr, the retrieve pointer into
// meta.pointer, and the head's mark and first_ptr into hdr.recirc. If the queue is empty, the mark
// is MARK_BRIEF and first_ptr is the retrieve pointer.
control QueuePeek(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.tail_ptr = add_ptr.read(hdr.recirc.priority);
        meta.pointer = retrieve_ptr.read(hdr.recirc.priority);
        hdr.recirc.mark = MARK_BRIEF;
        hdr.recirc.first_ptr = meta.pointer;
        if (meta.pointer != meta.tail_ptr) {
            QueueIndex.apply(hdr, meta);
            hdr.recirc.mark = task_mark.read(meta.index);
            hdr.recirc.first_ptr = task_first_ptr.read(meta.index);
        }
    }
}
