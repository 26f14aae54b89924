// The steps that serve a request. For each task that the request wants, the packet searches the
// queues from the highest priority down for the oldest eligible task: one that the policies in
// tags.p4, room.p4 and locality.p4 let this executor have.
//
// A request is parked in the same pass that finds the remaining queues empty. So as long as every
// task is eligible for every executor, no task can arrive unnoticed between those two events.
//
// An executor may also ask ahead, for more tasks than it has free slots. That part of a request is
// never parked. So it gets only tasks that are queued, which no idle executor was there to take.

// A packet that has made this many swaps starts no new search. This bounds its number of passes.
const count_t SWAPS_MAX = QUEUE_SIZE;

// STEP_START_REQUEST. Makes the request in this packet the current one, and records the rack of its
// node. A request for no task only replaces the parked ones.
control StartRequest(inout headers_t hdr) {
    apply {
        hdr.recirc.executor_is_sender = 1;
        hdr.recirc.executor_addr = hdr.recirc.sender_addr;
        hdr.recirc.executor_port = hdr.recirc.sender_port;
        hdr.recirc.executor_ticket = hdr.recirc.sender_ticket;
        hdr.recirc.tasks_wanted = hdr.recirc.tasks_requested;
        hdr.recirc.tasks_ahead = (task_count_t)hdr.falcon.request_ahead;
        hdr.recirc.executor_node = (node_t)hdr.falcon.request_node;
        hdr.recirc.executor_rack = (rack_t)hdr.falcon.request_rack;
        hdr.recirc.missing_tags = hdr.falcon.request_tags ^ ALL_TAGS;
        LearnRack.apply(hdr);
        if (hdr.recirc.replaces == 1) {
            WaitersReplace.apply(hdr);
        }
        RESET_SEARCH
        hdr.recirc.step = STEP_DEQUEUE;
        if (hdr.recirc.tasks_wanted == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
        }
    }
}

// Parks the current request for its free slots, if it has any left, and tells the executor if the
// request is new. If there is no room, the request gets no reply, so its executor backs off before
// it asks again.
control Park(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.recirc.tasks_wanted <= hdr.recirc.tasks_ahead) {
            hdr.recirc.tasks_wanted = 0;
            meta.has_room = 1;
        } else {
            hdr.recirc.tasks_wanted = hdr.recirc.tasks_wanted - hdr.recirc.tasks_ahead;
            WaitersAdd.apply(hdr, meta);
        }
        if (meta.has_room == 0) {
            COUNT(unparked, 1);
        } else if (hdr.recirc.executor_is_sender == 1) {
            hdr.falcon.status = hdr.recirc.passed_kinds;
            ReplyToExecutor.apply(hdr, meta, OP_PARKED, KIND_BRIEF, LENGTH_NO_TASK);
        }
        hdr.recirc.step = hdr.recirc.return_step;
    }
}

// Sends the current task to the executor, and starts another search if the request wants more.
control Assign(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(dispatched, 1);
        UseRoom.apply(hdr, meta);
        hdr.falcon.status = hdr.recirc.passed_kinds;
        if (hdr.recirc.mark == MARK_BRIEF) {
            ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, KIND_BRIEF, LENGTH_BRIEF_TASK);
        } else {
            ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, KIND_FULL, LENGTH_FULL_TASK);
        }
        if (hdr.recirc.return_step == STEP_WAKE) {  // no further request needs waking
            CONTINUE_LIST(hdr.recirc.return_step)
        }
        hdr.recirc.queues_left = PRIORITIES;
        hdr.recirc.tasks_passed_before = hdr.recirc.tasks_passed;
        hdr.recirc.tasks_passed = 0;
        hdr.recirc.step = STEP_DEQUEUE;
        if (hdr.recirc.tasks_wanted == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
        }
    }
}

// Assigns the current task if it is eligible, and otherwise passes over it. A queue's head that has
// had too many tag mismatches is returned to its submitter instead. A policy is a control that
// clears meta.is_eligible.
control CheckPolicy(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.is_eligible = meta.has_task;
        CheckTags.apply(hdr, meta);
        CheckRoom.apply(hdr, meta);
        if (meta.is_eligible == 1 && hdr.task.node0 != 0) {
            CheckLocality.apply(hdr, meta);
        }
        if (meta.is_eligible == 1) {
            Assign.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_DEQUEUE && hdr.recirc.mark == MARK_MAX) {
            hdr.recirc.swap_count = hdr.recirc.swap_count + 1;
            ReturnToSubmitter.apply(hdr, meta, STATUS_UNSUITED);
        } else {
            hdr.recirc.swap_count = hdr.recirc.swap_count + 1;
            hdr.recirc.tasks_passed = hdr.recirc.tasks_passed + 1;
            hdr.recirc.step = STEP_SWAP;
        }
    }
}

// STEP_DEQUEUE and STEP_SWAP. Fetches the next task of the search, and tries it on the request.
control Serve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.recirc.step == STEP_SWAP) {
            QueueSwap.apply(hdr, meta);
        } else if (hdr.recirc.swap_count < SWAPS_MAX || hdr.recirc.queues_left != PRIORITIES) {
            QueueRetrieve.apply(hdr, meta);
        }
        if (meta.has_task == 1) {
            CheckPolicy.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_SWAP) {
            hdr.recirc.step = STEP_REQUEUE;
        } else {
            Park.apply(hdr, meta);
        }
    }
}

// STEP_REQUEUE. No task in this queue was eligible. The current task goes back at the tail, and the
// search moves on to the lower priorities. The queue can be full only if other packets have filled
// it during the search, and the task then returns to its submitter.
control Requeue(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueuePutBack.apply(hdr, meta);
        if (meta.has_room == 0) {
            ReturnToSubmitter.apply(hdr, meta, STATUS_NO_SLOT);
        }
        hdr.recirc.queues_left = hdr.recirc.priority;
        hdr.recirc.step = STEP_DEQUEUE;
    }
}
