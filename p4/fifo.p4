// The FIFO policy. Every task goes through the queue, and each one added wakes the request that
// has waited longest. A request is parked in the pass that finds the queue empty, so no task can
// slip in between the two.

// Ends a job packet: returns the tasks still in its list, and says where the queue stands.
control Acknowledge(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.falcon.add_ptr = add_ptr.read(0);
        hdr.falcon.retrieve_ptr = retrieve_ptr.read(0);
        hdr.falcon.epoch = epoch.read(0);
        COUNT(rejected, (bit<64>)hdr.loop.left);
        hdr.falcon.ticket = hdr.loop.sender_ticket;
        hdr.falcon.count = hdr.loop.left;
        hdr.task.setInvalid();
        bit<16> list_length = hdr.loop.left << TASK_LENGTH_LOG2;
        Reply.apply(hdr, meta, OP_ACK, hdr.loop.sender_addr, hdr.loop.sender_port,
                    list_length + BARE_LENGTH);
        hdr.loop.step = STEP_END;
    }
}

control WakeExecutor(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersRetrieve.apply(hdr, meta);
        if (meta.held != 0) {
            hdr.loop.step = STEP_OFFER;
            hdr.loop.resume = STEP_ADD;
        }
    }
}

// STEP_ADD, with tasks left
control Submit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        bool added;
        QueueAdd.apply(hdr, meta, added);
        if (added) {
            hdr.loop.left = hdr.loop.left - 1;
            WakeExecutor.apply(hdr, meta);
            COUNT(enqueued, 1);
        } else {
            hdr.loop.step = STEP_REFUSE;
        }
    }
}

// A request that does not fit gets no answer, so its executor backs off before it asks again.
control Park(inout headers_t hdr, inout metadata_t meta) {
    apply {
        bool parked;
        WaitersAdd.apply(hdr, meta, parked);
        if (!parked) {
            COUNT(unparked, 1);
        } else if (hdr.loop.step == STEP_TAKE) {
            ReplyToExecutor.apply(hdr, meta, OP_PARKED, BARE_LENGTH);
        }
        hdr.loop.step = hdr.loop.resume;
    }
}

// STEP_TAKE and STEP_OFFER
control Serve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueueRetrieve.apply(hdr, meta);
        if (meta.held != 0) {
            COUNT(dispatched, 1);
            hdr.loop.wanted = hdr.loop.wanted - 1;
            ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, ONE_TASK_LENGTH);
            if (hdr.loop.wanted == 0) {
                hdr.loop.step = hdr.loop.resume;
            }
        } else {
            Park.apply(hdr, meta);
        }
    }
}

// STEP_FORWARD. A completion with no home port is only counted. A request may ride on it.
control Forward(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(completed, 1);
        if (hdr.task.home_port != 0) {
            hdr.falcon.count = 0;
            Reply.apply(hdr, meta, OP_COMPLETED, hdr.task.home_addr, hdr.task.home_port,
                        ONE_TASK_LENGTH);
        }
        hdr.loop.step = STEP_END;
        if (hdr.loop.wanted != 0) {
            hdr.loop.step = STEP_TAKE;
        }
    }
}
