// The steps of a SWEEP and a LEAVE. Both scan the parked requests once, to remove those of
// executors that are gone.
//
// A SWEEP expires every request, and executors that are still alive then ask again. A LEAVE removes
// only its sender's requests, and serves all others again. falcon-swctl uses that side effect: it
// sends a LEAVE of its own while tasks that were skipped for locality wait.

// Chooses what follows the last request of the scan. A SWEEP goes on to the queues: see tags.p4.
control EndScan(inout headers_t hdr) {
    apply {
        hdr.recirc.return_step = STEP_DONE;
        if (hdr.recirc.step == STEP_EXPIRE) {
            hdr.recirc.queues_left = PRIORITIES;
            hdr.recirc.return_step = STEP_INSPECT_HEAD;
        }
    }
}

// STEP_EXPIRE and STEP_LEAVE. Handles the oldest parked request.
control Sweep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersRetrieve.apply(hdr, meta);
        hdr.recirc.return_step = hdr.recirc.step;
        if (meta.has_waiter == 0 || hdr.recirc.waiters_left == 0) {
            EndScan.apply(hdr);
        }
        if (meta.has_waiter == 0 || hdr.recirc.tasks_wanted == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
        } else if (hdr.recirc.step == STEP_EXPIRE) {
            ReplyToExecutor.apply(hdr, meta, OP_EXPIRED, KIND_BRIEF, LENGTH_NO_TASK);
            hdr.recirc.step = hdr.recirc.return_step;
        } else if (hdr.recirc.executor_addr == hdr.recirc.sender_addr &&
                   hdr.recirc.executor_port == hdr.recirc.sender_port) {
            hdr.recirc.step = hdr.recirc.return_step;
        } else {
            hdr.recirc.step = STEP_DEQUEUE;
        }
    }
}
