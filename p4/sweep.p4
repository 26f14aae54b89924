// STEP_EXPIRE and STEP_LEAVE: visit each waiting request once, to be rid of executors that are gone.

// Chooses whether another request is visited after this one. The count only ever falls, so
// requests parked meanwhile cannot keep a sweep going.
control CountVisit(inout headers_t hdr, in metadata_t meta) {
    apply {
        if (meta.held < hdr.loop.unvisited) {
            hdr.loop.unvisited = meta.held;
        }
        hdr.loop.unvisited = hdr.loop.unvisited - 1;
        hdr.loop.resume = STEP_END;
        if (hdr.loop.unvisited != 0) {
            hdr.loop.resume = hdr.loop.step;
        }
    }
}

control Sweep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersRetrieve.apply(hdr, meta);
        if (meta.held == 0) {
            hdr.loop.step = STEP_END;
        } else {
            CountVisit.apply(hdr, meta);
            if (hdr.loop.step == STEP_EXPIRE) {
                ReplyToExecutor.apply(hdr, meta, OP_EXPIRED, BARE_LENGTH);
                hdr.loop.step = hdr.loop.resume;
            } else if (hdr.loop.executor_addr == hdr.loop.sender_addr &&
                       hdr.loop.executor_port == hdr.loop.sender_port) {
                hdr.loop.step = hdr.loop.resume;
            } else {
                hdr.loop.step = STEP_OFFER;
            }
        }
    }
}
