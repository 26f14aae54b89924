// The steps that serve a request. For each task that the request wants, the packet searches the
// queues from the highest priority down for the oldest eligible task: one that the policies in
// tags.p4, room.p4 and locality.p4 let this executor have.
//
// An executor may also ask ahead, for more tasks than it has free slots. That part of a request is
// never parked. So it gets only tasks that are queued, which no idle executor was there to take.

// Ends a request that has found no more tasks, and tells the executor if the request is new. If
// Fetch had no room to park it, it gets no reply, so its executor backs off before it asks again.
control EndRequest(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (meta.has_waiter == 0 && hdr.recirc.tasks_wanted != 0) {
            COUNT(unparked);
        } else if (hdr.recirc.executor_is_sender == 1) {
            ReportSearch.apply(hdr);
            ReplyToExecutor.apply(hdr, meta, OP_PARKED, KIND_BRIEF, LENGTH_NO_TASK);
        }
        hdr.recirc.step = hdr.recirc.return_step;
    }
}

// Sends the current task to the executor, and starts another search if the request wants more.
control Assign(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(dispatched);
        hdr.recirc.tasks_wanted = hdr.recirc.tasks_wanted - 1;
        hdr.recirc.queues_left = PRIORITIES;
        hdr.recirc.tasks_passed_before = hdr.recirc.tasks_passed;
        hdr.recirc.tasks_passed = 0;
        ReportSearch.apply(hdr);
#if HAS_NEEDS
        UseRoom.apply(hdr, meta);
#endif
        if (hdr.recirc.return_step == STEP_WAKE) {  // no further request needs waking
            hdr.recirc.return_step = hdr.recirc.list_step;
        }
        ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, KIND_BRIEF, LENGTH_BRIEF_TASK);
#if HAS_TAGS
        if (hdr.recirc.mark != MARK_BRIEF) {
            hdr.falcon.kind = KIND_FULL;
            meta.reply_length = LENGTH_FULL_TASK;
        }
#endif
        if (hdr.recirc.tasks_wanted == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
        } else {
            hdr.recirc.step = STEP_DEQUEUE;
        }
    }
}

// Assigns the current task if it is eligible, and otherwise passes over it. A queue's head that has
// had too many tag mismatches is returned to its submitter instead. A policy is a control that
// clears meta.is_eligible.
control CheckPolicy(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.is_eligible = 1;
#if HAS_TAGS
        CheckTags.apply(hdr, meta);
#endif
#if HAS_NEEDS
        CheckRoom.apply(hdr, meta);
#endif
        if (meta.is_eligible == 1 && hdr.task.node0 != 0) {
            CheckLocality.apply(hdr, meta);
        }
        if (meta.is_eligible == 1) {
            Assign.apply(hdr, meta);
#if HAS_TAGS
        } else if (hdr.recirc.step == STEP_DEQUEUE && hdr.recirc.mark == MARK_MAX) {
            hdr.recirc.swap_count = hdr.recirc.swap_count + 1;
            GiveUpTask.apply(hdr, meta, STATUS_UNSUITED);
#endif
        } else {
            hdr.recirc.swap_count = hdr.recirc.swap_count + 1;
            hdr.recirc.tasks_passed = hdr.recirc.tasks_passed + 1;
            hdr.recirc.step = STEP_SWAP;
        }
    }
}

// STEP_DEQUEUE and STEP_SWAP. Tries the next task of the search on the request, if Fetch found one.
control Serve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (meta.has_task == 1) {
            CheckPolicy.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_SWAP) {
            hdr.recirc.step = STEP_REQUEUE;
        } else {
            EndRequest.apply(hdr, meta);
        }
    }
}

// STEP_REQUEUE. No task in this queue was eligible. Fetch has put the current task back at the
// tail, and the search moves on to the lower priorities. The queue can be full only if other
// packets have filled it during the search, and the task then returns to its submitter.
control Requeue(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.recirc.queues_left = hdr.recirc.priority;
        hdr.recirc.step = STEP_DEQUEUE;
        if (meta.has_task == 0) {
            GiveUpTask.apply(hdr, meta, STATUS_NO_SLOT);
        }
    }
}
