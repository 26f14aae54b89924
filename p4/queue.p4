// Fetch's work on the task queues, whose registers are in registers.p4. hdr.recirc.priority selects
// the queue. A pass tests the queue's occupancy, then moves a pointer, and then accesses one cell.

// An ACK reports the head's first_ptr as that of the oldest task. A task that is put at the head
// may stand before tasks that swaps have moved far back, so it counts as added this much earlier.
const pointer_t GIVEN_BACK_AGE = 1 << 30;

// A packet that has made this many swaps starts no new search. This bounds its number of passes.
const count_t SWAPS_MAX = QUEUE_SIZE;

// Selects the queue for a step that names one, and withdraws a use of it that must not happen.
control ChooseQueue(inout headers_t hdr, inout metadata_t meta) {
    Read32(queue_limit) read_limit;
    apply {
        if (hdr.recirc.step == STEP_ENQUEUE) {
            read_limit.apply(meta.capacity);
            hdr.recirc.priority = hdr.recirc.list_priority;
#if HAS_TAGS && !HAS_CALLS
            // A call, or needs, would be lost. Neither has all zeros in these bits.
            if (hdr.payload_call.isValid() && (bit<32>)hdr.payload_call.function != 0) {
                meta.queue_use = RING_UNUSED;
            } else if (hdr.payload_call.isValid() && (bit<32>)hdr.payload_call.need_sizes != 0) {
                meta.queue_use = RING_UNUSED;
            }
#endif
        } else if (hdr.recirc.step == STEP_DEQUEUE && hdr.recirc.swap_count >= SWAPS_MAX &&
                   hdr.recirc.queues_left == PRIORITIES) {
            meta.queue_use = RING_UNUSED;
        } else if (hdr.recirc.step == STEP_ACKNOWLEDGE) {
            hdr.recirc.priority = hdr.recirc.list_priority;
#if HAS_TAGS
        } else if (hdr.recirc.step == STEP_INSPECT_HEAD) {
            hdr.recirc.priority = hdr.recirc.queues_left - 1;
#endif
        }
    }
}

// Counts a task into or out of the queue of one priority, and sets `is_counted` on success. A task
// is taken from a queue only if no higher one had a task, and it is not yet searched.
control CountTaskAt(inout headers_t hdr, in ring_use_t use, in count_t capacity,
                    inout flag_t is_counted)(Register<count_t, index_t> occupancy,
                                             priority_t priority) {
    AddIfBelow(occupancy, QUEUE_SIZE) add;
    TakeIfNotEmpty(occupancy) take;
    apply {
        if (use == RING_ADD && hdr.recirc.priority == priority) {
            add.apply(capacity, is_counted);
        } else if (use == RING_TAKE && is_counted == 0 && hdr.recirc.queues_left >= priority + 1) {
            take.apply(is_counted);
            hdr.recirc.priority = priority;
        }
    }
}

control CountTask(inout headers_t hdr, in ring_use_t use, in count_t capacity,
                  inout flag_t is_counted) {
#if PRIORITIES_LOG2
    CountTaskAt(queued_3, 3) count_3;
    CountTaskAt(queued_2, 2) count_2;
    CountTaskAt(queued_1, 1) count_1;
#endif
    CountTaskAt(queued, 0) count_0;
    apply {
#if PRIORITIES_LOG2
        if (!SKIPS_IDLE_WORK || use == RING_TAKE || hdr.recirc.priority != 0) {
            count_3.apply(hdr, use, capacity, is_counted);
            count_2.apply(hdr, use, capacity, is_counted);
            count_1.apply(hdr, use, capacity, is_counted);
        }
#endif
        count_0.apply(hdr, use, capacity, is_counted);
    }
}

// Sets meta.pointer to the position to work on, and moves the pointer that passes it. A new task
// goes at the tail, or at the head if an executor has given it back.
control MovePointer(inout headers_t hdr, inout metadata_t meta) {
    FetchAndIncrement(add_ptr) advance_tail;
    FetchAndIncrement(retrieve_ptr) advance_head;
    DecrementAndFetch(retrieve_ptr) back_up_head;
    ReadPointer(add_ptr) read_tail;
    ReadPointer(retrieve_ptr) read_head;
    apply {
        if (meta.queue_use == RING_TAKE && meta.is_counted == 1) {
            advance_head.apply(hdr.recirc.priority, meta.pointer);
        } else if (hdr.recirc.sender_status == STATUS_AT_HEAD && hdr.recirc.step == STEP_ENQUEUE &&
                   meta.is_counted == 1) {
            back_up_head.apply(hdr.recirc.priority, meta.pointer);
        } else if (meta.is_counted == 1) {
            advance_tail.apply(hdr.recirc.priority, meta.pointer);
        } else if (meta.queue_use == RING_SWAP || meta.queue_use == RING_PEEK) {
            read_tail.apply(hdr.recirc.priority, meta.tail_ptr);
            read_head.apply(hdr.recirc.priority, meta.pointer);
        }
    }
}

// Prepares the first task of the list to be stored, as if it had been added `age` cells earlier.
// The submitter's address is taken from the packet's source, whatever the task says.
control PrepareNewTask(inout headers_t hdr, inout metadata_t meta, in pointer_t age) {
    apply {
        meta.has_task = 1;
        meta.task_cell.access = ACCESS_STORE;
        hdr.payload_task.submitter_addr = hdr.recirc.sender_addr;
        hdr.payload_task.submitter_port = hdr.recirc.sender_port;
        hdr.recirc.first_ptr = meta.pointer - age;
#if HAS_TAGS
        hdr.recirc.mark = hdr.recirc.sender_kind;
#endif
    }
}

// A swap works at hdr.recirc.swap_ptr. Repeated swaps move each task that is passed over back by
// one cell, so those tasks keep their order. If other packets have moved the head past swap_ptr,
// the search continues at the head.
control FindSwapPosition(in headers_t hdr, inout metadata_t meta) {
    pointer_t lead;
    apply {
        Subtract.apply(hdr.recirc.swap_ptr, meta.pointer, lead);
        if (meta.queue_use == RING_SWAP && lead <= HALF_RANGE) {
            meta.pointer = hdr.recirc.swap_ptr;
        }
    }
}

// Chooses what to do with the cell at meta.pointer. A swap or a peek finds no task at the tail. The
// peek then reports a brief task that was added there.
control ChooseTaskAccess(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (meta.queue_use == RING_TAKE && meta.is_counted == 1) {
            meta.has_task = 1;
            meta.task_cell.access = ACCESS_LOAD;
            hdr.recirc.swap_ptr = meta.pointer + 1;
        } else if (hdr.recirc.step == STEP_REQUEUE && meta.is_counted == 1) {
            meta.has_task = 1;
            meta.task_cell.access = ACCESS_EXCHANGE;  // for what is left in a free cell
        } else if (hdr.recirc.sender_status == STATUS_AT_HEAD && meta.is_counted == 1) {
            PrepareNewTask.apply(hdr, meta, GIVEN_BACK_AGE);
        } else if (meta.is_counted == 1) {
            PrepareNewTask.apply(hdr, meta, 0);
        } else if (meta.queue_use == RING_SWAP && meta.pointer != meta.tail_ptr) {
            meta.has_task = 1;
            meta.task_cell.access = ACCESS_EXCHANGE;
            hdr.recirc.swap_ptr = meta.pointer + 1;
        } else if (meta.queue_use == RING_PEEK && meta.pointer != meta.tail_ptr) {
            meta.task_cell.access = ACCESS_LOAD;
        } else if (meta.queue_use == RING_PEEK) {
            hdr.recirc.first_ptr = meta.pointer;
#if HAS_TAGS
            hdr.recirc.mark = MARK_BRIEF;
#endif
        }
    }
}

// Each of these stores the first task of the list, or loads or exchanges the current task.

control AccessBriefTask(inout headers_t hdr, inout cell_t cell) {
    TaskField64(task_job) job;
    TaskField64(task_serial) serial;
    TaskField32(task_submitter_addr) submitter_addr;
    TaskField16(task_submitter_port) submitter_port;
    TaskField16(task_claim_port) claim_port;
    TaskField16(task_node0) node0;
    TaskField16(task_node1) node1;
    TaskField16(task_node2) node2;
    TaskField16(task_skips) skips;
    apply {
        job.apply(cell, hdr.payload_task.job, hdr.task.job);
        serial.apply(cell, hdr.payload_task.serial, hdr.task.serial);
        submitter_addr.apply(cell, hdr.payload_task.submitter_addr, hdr.task.submitter_addr);
        submitter_port.apply(cell, hdr.payload_task.submitter_port, hdr.task.submitter_port);
        claim_port.apply(cell, hdr.payload_task.claim_port, hdr.task.claim_port);
        node0.apply(cell, hdr.payload_task.node0, hdr.task.node0);
        node1.apply(cell, hdr.payload_task.node1, hdr.task.node1);
        node2.apply(cell, hdr.payload_task.node2, hdr.task.node2);
        skips.apply(cell, hdr.payload_task.skips, hdr.task.skips);
    }
}

#if HAS_TAGS
control AccessDetail(inout headers_t hdr, inout cell_t cell) {
    TaskField64(task_tags) tags;
#if HAS_CALLS
    TaskField64(task_call0) call0;
    TaskField64(task_call1) call1;
    TaskField64(task_call2) call2;
    TaskField64(task_call3) call3;
    TaskField64(task_call4) call4;
    TaskField64(task_call5) call5;
    TaskField64(task_call6) call6;
    TaskField64(task_call7) call7;
    TaskField64(task_call8) call8;
    TaskField64(task_call9) call9;
    TaskField64(task_call10) call10;
#endif
    apply {
        tags.apply(cell, hdr.payload_detail.tags, hdr.detail.tags);
#if HAS_CALLS
        call0.apply(cell, hdr.payload_call.function, hdr.call.function);
        call1.apply(cell, hdr.payload_call.need_sizes, hdr.call.need_sizes);
        call2.apply(cell, hdr.payload_call.need_counts, hdr.call.need_counts);
        call3.apply(cell, hdr.payload_call.word3, hdr.call.word3);
        call4.apply(cell, hdr.payload_call.word4, hdr.call.word4);
        call5.apply(cell, hdr.payload_call.word5, hdr.call.word5);
        call6.apply(cell, hdr.payload_call.word6, hdr.call.word6);
        call7.apply(cell, hdr.payload_call.word7, hdr.call.word7);
        call8.apply(cell, hdr.payload_call.word8, hdr.call.word8);
        call9.apply(cell, hdr.payload_call.word9, hdr.call.word9);
        call10.apply(cell, hdr.payload_call.word10, hdr.call.word10);
#endif
    }
}
#endif

// A peek needs only the mark and first_ptr, and a brief task has no detail.
control AccessTask(inout headers_t hdr, inout metadata_t meta) {
#if HAS_TAGS
    Field8(task_mark) mark;
#endif
    Field32(task_first_ptr) first_ptr;
    apply {
#if HAS_TAGS
        mark.apply(meta.task_cell, hdr.recirc.mark);
#endif
        first_ptr.apply(meta.task_cell, hdr.recirc.first_ptr);
        if (!SKIPS_IDLE_WORK || meta.queue_use != RING_PEEK) {
            AccessBriefTask.apply(hdr, meta.task_cell);
#if HAS_TAGS
            if (!SKIPS_IDLE_WORK || hdr.recirc.mark != MARK_BRIEF ||
                meta.task_cell.access == ACCESS_EXCHANGE) {
                AccessDetail.apply(hdr, meta.task_cell);
            }
#endif
        }
    }
}

// Removes the task that has been queued from the list, and keeps what STEP_WAKE must know of it.
control RemoveFromList(inout headers_t hdr) {
    apply {
#if HAS_NEEDS
        if (hdr.payload_call.isValid() && hdr.payload_call.function == 0) {
            hdr.recirc.new_task_sizes = hdr.payload_call.need_sizes;
            hdr.recirc.new_task_counts = hdr.payload_call.need_counts;
        } else {
            hdr.recirc.new_task_sizes = 0;
            hdr.recirc.new_task_counts = 0;
        }
#endif
#if HAS_TAGS
        if (hdr.recirc.sender_kind == KIND_FULL) {
            hdr.recirc.new_task_tags = hdr.payload_detail.tags;
            hdr.payload_detail.setInvalid();
            hdr.payload_call.setInvalid();
        } else {
            hdr.recirc.new_task_tags = 0;
        }
#endif
        hdr.payload_task.setInvalid();
    }
}

// Does what the step needs of a queue, and sets meta.has_task if a task has gone in or come out.
// Where branches save time, CountTask gets its use as a constant, and then needs no tests of it.
control AccessQueue(inout headers_t hdr, inout metadata_t meta) {
    apply {
        ChooseQueue.apply(hdr, meta);
        if (!SKIPS_IDLE_WORK) {
            CountTask.apply(hdr, meta.queue_use, meta.capacity, meta.is_counted);
        } else if (meta.queue_use == RING_ADD) {
            CountTask.apply(hdr, RING_ADD, meta.capacity, meta.is_counted);
        } else if (meta.queue_use == RING_TAKE) {
            CountTask.apply(hdr, RING_TAKE, meta.capacity, meta.is_counted);
        }
        MovePointer.apply(hdr, meta);
        if (!SKIPS_IDLE_WORK || meta.queue_use == RING_SWAP) {
            FindSwapPosition.apply(hdr, meta);
        }
        ChooseTaskAccess.apply(hdr, meta);
        if (!SKIPS_IDLE_WORK || meta.task_cell.access != ACCESS_NONE) {
            LocateTask.apply(hdr.recirc.priority, meta.pointer, meta.task_cell);
            WITH_ACCESS(meta.task_cell, AccessTask.apply(hdr, meta))
        }
        if (meta.task_cell.access == ACCESS_STORE) {
            RemoveFromList.apply(hdr);
        }
    }
}
