// The steps of a SUBMIT, which carries a list of tasks. Each task is first added to its queue. The
// parked requests are then served again, oldest first, until one of them takes a task. An ACK
// answers the whole list.

// STEP_WAKE. Makes the oldest parked request the current one, to be served in the next pass. If its
// executor lacks the new task's tags, or room for it, no queue is searched and the request is
// parked again: it has already been tried on all other tasks.
control Wake(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersRetrieve.apply(hdr, meta);
        if (meta.has_waiter == 0) {
            CONTINUE_LIST(hdr.recirc.step)
        } else {
            meta.suits_waiter = 1;
            REQUIRE_ROOM(hdr.recirc.new_task_sizes, hdr.recirc.new_task_counts, meta.suits_waiter)
            if (hdr.recirc.scope != SCOPE_ANY && hdr.recirc.new_task_sizes == 0) {
                meta.suits_waiter = 0;
            }
            meta.spare = hdr.recirc.new_task_tags & hdr.recirc.missing_tags;
            if (meta.suits_waiter == 0 || meta.spare != 0) {
                hdr.recirc.queues_left = 0;
            }
            hdr.recirc.step = STEP_DEQUEUE;
            hdr.recirc.return_step = STEP_WAKE;
            if (hdr.recirc.waiters_left == 0) {
                CONTINUE_LIST(hdr.recirc.return_step)
            }
        }
    }
}

// STEP_CHECK_SEQUENCE. An executor starts a function call without asking the submitter, so a list
// of calls that the network has duplicated must not be queued twice. Such a list is accepted only
// if it has this switch's epoch, and a later sequence number than the job's last accepted list.
// That also refuses a list that was overtaken, or was meant for an earlier run of the switch.
control CheckSequence(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.switch_epoch = epoch.read(0);
        meta.sequence_index = hdr.payload_task.job & (SEQUENCE_CELLS - 1);
        hdr.recirc.last_sequence = call_sequence.read(meta.sequence_index);
        hdr.recirc.step = STEP_ENQUEUE;
        if (hdr.falcon.status == STATUS_HAS_CALLS) {
            hdr.recirc.is_duplicate = 1;
            hdr.recirc.step = STEP_ACKNOWLEDGE;
            meta.sequence_gap = hdr.falcon.list_sequence - hdr.recirc.last_sequence;
            meta.sequence_gap = meta.sequence_gap - 1;
            if (hdr.falcon.list_epoch == meta.switch_epoch) {
                if (meta.sequence_gap < HALF_RANGE) {
                    hdr.recirc.last_sequence = hdr.falcon.list_sequence;
                    call_sequence.write(meta.sequence_index, hdr.recirc.last_sequence);
                    hdr.recirc.is_duplicate = 0;
                    hdr.recirc.step = STEP_ENQUEUE;
                }
            }
        }
    }
}

// STEP_ENQUEUE. Queues the next task of the list, and starts a scan over the parked requests in the
// same pass. If the queue is full, the rest of the list goes back in the ACK.
control Enqueue(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueueAdd.apply(hdr, meta);
        if (meta.has_room == 1) {
            hdr.recirc.tasks_left = hdr.recirc.tasks_left - 1;
            hdr.recirc.waiters_left = WAITERS_SIZE;
            Wake.apply(hdr, meta);
            COUNT(enqueued, 1);
        } else {
            hdr.recirc.step = STEP_ACKNOWLEDGE;
        }
    }
}

// STEP_ACKNOWLEDGE. Sends the ACK, with the tasks that were not queued. It also reports the queue's
// pointers, from which the submitter can tell when its tasks have been handed out.
control Acknowledge(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.recirc.priority = hdr.recirc.sender_priority;
        QueuePeek.apply(hdr, meta);
        hdr.falcon.ack_add_ptr = meta.tail_ptr;
        hdr.falcon.ack_retrieve_ptr = meta.pointer;
        meta.shifted_sequence = (bit<64>)hdr.recirc.last_sequence;
        meta.shifted_sequence = meta.shifted_sequence << 32;
        hdr.falcon.ack_sequence_and_oldest = (bit<64>)hdr.recirc.first_ptr;
        hdr.falcon.ack_sequence_and_oldest =
            hdr.falcon.ack_sequence_and_oldest | meta.shifted_sequence;
        hdr.falcon.status = 0;
        meta.skip_limit = rack_limit.read(0);
        if (meta.skip_limit != 0) {
            hdr.falcon.status = STATUS_LOCALITY;
        }
        hdr.falcon.ack_epoch = epoch.read(0);
        meta.tasks_refused = (count_t)hdr.recirc.tasks_left;
        if (hdr.recirc.is_duplicate == 0) {
            COUNT(rejected, meta.tasks_refused);
        } else {
            COUNT(repeated, meta.tasks_refused);
        }
        hdr.falcon.ticket = hdr.recirc.sender_ticket;
        hdr.falcon.count = hdr.recirc.tasks_left;
        meta.ack_length = hdr.recirc.tasks_left << BRIEF_TASK_LOG2;
        if (hdr.recirc.sender_kind == KIND_FULL) {
            meta.ack_length = hdr.recirc.tasks_left << FULL_TASK_LOG2;
        }
        meta.ack_length = meta.ack_length + LENGTH_NO_TASK;
        ReplyWithPayload.apply(hdr, meta, OP_ACK, hdr.recirc.sender_addr, hdr.recirc.sender_port,
                               meta.ack_length);
    }
}
