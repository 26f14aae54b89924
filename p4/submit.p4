// The steps of a SUBMIT, which carries a list of tasks. Each task is first added to its queue. The
// parked requests are then served again, oldest first, until one of them takes a task. An ACK
// answers the whole list.

// Has the parked request that Fetch has taken served in the next pass. If its executor lacks the
// new task's tags, or room for it, no queue is searched and the request is parked again: it has
// already been tried on all other tasks.
control Wake(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.recirc.step = STEP_DEQUEUE;
        if (hdr.recirc.waiters_left == 0) {
            hdr.recirc.return_step = hdr.recirc.list_step;
        } else {
            hdr.recirc.return_step = STEP_WAKE;
        }
#if HAS_TAGS
        meta.is_eligible = 1;
        RequireDisjoint.apply(hdr.recirc.new_task_tags, hdr.recirc.missing_tags, meta.is_eligible);
#if HAS_NEEDS
        CheckRoomForNewTask.apply(hdr, meta);
#endif
        if (meta.is_eligible == 0) {
            hdr.recirc.queues_left = 0;
        }
#endif
    }
}

// STEP_ENQUEUE and STEP_WAKE. Offers the list's newest task to a parked request, if there is one.
// If Fetch could not queue the task, the rest of the list goes back in the ACK.
control Offer(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (meta.has_task == 1) {
            COUNT(enqueued);
            hdr.recirc.tasks_left = hdr.recirc.tasks_left - 1;
        }
        if (hdr.recirc.tasks_left == 0 || (hdr.recirc.step == STEP_ENQUEUE && meta.has_task == 0)) {
            hdr.recirc.list_step = STEP_ACKNOWLEDGE;
        }
        if (meta.has_waiter == 1) {
            Wake.apply(hdr, meta);
        } else {
            hdr.recirc.step = hdr.recirc.list_step;
        }
    }
}

// Fetch's part of STEP_ACKNOWLEDGE. It reports the queue's pointers, from which the submitter can
// tell when its tasks have been handed out.
control ReportQueue(inout headers_t hdr, in metadata_t meta) {
    Read32(epoch) read_epoch;
    apply {
        read_epoch.apply(hdr.ack.epoch);
        hdr.ack.add_ptr = meta.tail_ptr;
        hdr.ack.retrieve_ptr = meta.pointer;
        hdr.ack.oldest_ptr = hdr.recirc.first_ptr;
        if (hdr.recirc.sender_kind == KIND_BRIEF) {
            hdr.ack.sequence = RING_HALVINGS;
#if HAS_CALLS
        } else {
            hdr.ack.sequence = hdr.recirc.last_sequence;
#endif
        }
    }
}

// STEP_ACKNOWLEDGE. Sends the ACK, with the tasks that were not queued.
control Acknowledge(inout headers_t hdr, inout metadata_t meta) {
    AddToTotal(rejected) count_rejected;
#if HAS_CALLS
    AddToTotal(repeated) count_repeated;
#endif
    apply {
#if HAS_CALLS
        if (hdr.recirc.is_duplicate == 1) {
            count_repeated.apply(meta, (count_t)hdr.recirc.tasks_left);
        } else
#endif
        {
            count_rejected.apply(meta, (count_t)hdr.recirc.tasks_left);
        }
        hdr.falcon.ticket = hdr.recirc.sender_ticket;
        hdr.falcon.count = hdr.recirc.tasks_left;
        meta.reply_addr = hdr.recirc.sender_addr;
        meta.reply_port = hdr.recirc.sender_port;
        ReplyWithPayload.apply(hdr, meta, OP_ACK);
        if (meta.rack_limit == 0) {
            hdr.falcon.status = LACKS;
        } else {
            hdr.falcon.status = LACKS | STATUS_LOCALITY;
        }
        if (hdr.recirc.sender_kind == KIND_BRIEF) {
            meta.reply_length = hdr.recirc.tasks_left << BRIEF_TASK_LOG2;
        } else {
            meta.reply_length = hdr.recirc.tasks_left << FULL_TASK_LOG2;
        }
        meta.reply_length = meta.reply_length + LENGTH_NO_TASK;
    }
}
