// Completions, on which a request may ride.

// STEP_FORWARD. A completion with no home port is only counted.
control Forward(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(completed, 1);
        if (hdr.task.home_port != 0) {
            hdr.falcon.count = 0;
            Reply.apply(hdr, meta, OP_COMPLETED, KIND_BRIEF, hdr.task.home_addr,
                        hdr.task.home_port, BRIEF_LENGTH);
        }
        hdr.loop.step = STEP_END;
        if (hdr.loop.left != 0) {
            hdr.loop.step = STEP_LEARN;
        }
    }
}

// STEP_RELAY. Results of one job pass unread, behind a task whose serial is their number.
control Relay(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(completed, (bit<32>)hdr.head.serial);
        hdr.falcon.count = 0;
        ReplyWithRest.apply(hdr, meta, OP_COMPLETED, hdr.head.home_addr, hdr.head.home_port,
                            hdr.loop.sender_length);
    }
}
