// The first pass of a packet: check it, and choose its first step.

// Sets the step that the opcode asks for, if the packet has that opcode's exact length.
control ChooseStep(inout headers_t hdr) {
    apply {
        bit<16> length = BARE_LENGTH;
        if (hdr.falcon.op == OP_COMPLETE) {
            length = ONE_TASK_LENGTH;
            hdr.loop.step = STEP_FORWARD;
        } else if (hdr.falcon.op == OP_REQUEST) {
            if (hdr.falcon.count != 0) {
                hdr.loop.step = STEP_TAKE;
            }
        } else if (hdr.falcon.op == OP_SUBMIT) {
            if (hdr.falcon.count <= LIST_MAX) {
                length = length + (hdr.falcon.count << TASK_LENGTH_LOG2);
                hdr.loop.step = STEP_ADD;
            }
        } else if (hdr.falcon.op == OP_SWEEP) {
            hdr.loop.step = STEP_EXPIRE;
        } else if (hdr.falcon.op == OP_LEAVE) {
            hdr.loop.step = STEP_LEAVE;
        }
        if (hdr.udp.length != length) {
            hdr.loop.step = STEP_END;
        }
    }
}

// Notes who sent the packet, and makes the switch the source of whatever leaves.
control TurnAround(inout headers_t hdr) {
    apply {
        hdr.loop.resume = STEP_END;
        hdr.loop.left = hdr.falcon.count;
        hdr.loop.unvisited = WAITERS_SIZE;
        hdr.loop.sender_addr = hdr.ipv4.src;
        hdr.loop.sender_port = hdr.udp.src;
        hdr.loop.sender_ticket = hdr.falcon.ticket;
        hdr.loop.executor_addr = hdr.ipv4.src;
        hdr.loop.executor_port = hdr.udp.src;
        hdr.loop.executor_ticket = hdr.falcon.ticket;
        hdr.loop.wanted = hdr.falcon.count;
        hdr.ipv4.src = hdr.ipv4.dst;
        hdr.udp.src = hdr.udp.dst;
        hdr.task.setValid();
    }
}

// Leaves the step at STEP_END, and counts why, for a packet that must be dropped.
control Admit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        bit<64> expected = token.read(0);
        hdr.loop.setValid();
        hdr.loop.step = STEP_END;
        if (hdr.ethernet.ethertype == ETHERTYPE_IPV4 && hdr.ipv4.version_ihl == IPV4_NO_OPTIONS &&
            hdr.ipv4.protocol == PROTOCOL_UDP && hdr.falcon.kind == KIND_COMMAND &&
            hdr.falcon.magic_and_version == MAGIC_AND_VERSION) {
            ChooseStep.apply(hdr);
        }
        if (hdr.loop.step == STEP_END) {
            COUNT(malformed, 1);
        } else if (hdr.falcon.token != expected) {
            hdr.loop.step = STEP_END;
            COUNT(unauthorized, 1);
        } else {
            TurnAround.apply(hdr);
        }
    }
}
