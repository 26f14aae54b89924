// The steps of a SWEEP and a LEAVE. Both scan the parked requests once, to remove those of
// executors that are gone.
//
// A SWEEP expires every request, and executors that are still alive then ask again. A LEAVE removes
// only its sender's requests, and serves all others again. falcon-swctl uses that side effect: it
// sends a LEAVE of its own while tasks that were skipped for locality wait.

// Chooses what follows the current request. A SWEEP ends at the queues' heads: see tags.p4.
control ContinueScan(inout headers_t hdr, in metadata_t meta) {
    apply {
        if (meta.has_waiter == 1 && hdr.recirc.waiters_left != 0) {
            hdr.recirc.return_step = hdr.recirc.step;
#if HAS_TAGS
        } else if (hdr.recirc.step == STEP_EXPIRE) {
            hdr.recirc.queues_left = PRIORITIES;
            hdr.recirc.return_step = STEP_INSPECT_HEAD;
#endif
        } else {
            hdr.recirc.return_step = STEP_DONE;
        }
    }
}

// STEP_EXPIRE and STEP_LEAVE. Handles the parked request that Fetch has taken, if any.
control Sweep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        ContinueScan.apply(hdr, meta);
        if (meta.has_waiter == 0 || hdr.recirc.tasks_wanted == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
        } else if (hdr.recirc.step == STEP_EXPIRE) {
            ReplyToExecutor.apply(hdr, meta, OP_EXPIRED, KIND_BRIEF, LENGTH_NO_TASK);
            hdr.recirc.step = hdr.recirc.return_step;
        } else if (hdr.recirc.executor_addr != hdr.recirc.sender_addr) {
            hdr.recirc.step = STEP_DEQUEUE;
        } else if (hdr.recirc.executor_port != hdr.recirc.sender_port) {
            hdr.recirc.step = STEP_DEQUEUE;
        } else {
            hdr.recirc.step = hdr.recirc.return_step;
        }
    }
}
