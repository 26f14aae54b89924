// STEP_EXPIRE and STEP_LEAVE: visit each waiting request once, to be rid of executors that are
// gone. A LEAVE offers the queues to all who stay, so falcon-swctl sends one of its own while
// skipped tasks wait.

control EndTour(inout headers_t hdr) {
    apply {
        hdr.loop.resume = STEP_END;
        if (hdr.loop.step == STEP_EXPIRE) {
            hdr.loop.open = PRIORITIES;
            hdr.loop.resume = STEP_INSPECT;
        }
    }
}

control Sweep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersVisit.apply(hdr, meta);
        hdr.loop.resume = hdr.loop.step;
        if (meta.found == 0 || hdr.loop.unvisited == 0) {
            EndTour.apply(hdr);
        }
        if (meta.found == 0) {
            hdr.loop.step = hdr.loop.resume;
        } else if (hdr.loop.step == STEP_EXPIRE) {
            ReplyToExecutor.apply(hdr, meta, OP_EXPIRED, KIND_BRIEF, BARE_LENGTH);
            hdr.loop.step = hdr.loop.resume;
        } else if (hdr.loop.executor_addr == hdr.loop.sender_addr &&
                   hdr.loop.executor_port == hdr.loop.sender_port) {
            hdr.loop.step = hdr.loop.resume;
        } else {
            hdr.loop.step = STEP_TAKE;
        }
    }
}
