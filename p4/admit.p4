// The first pass of a packet: check it, and choose its first step.

// These set the step that the opcode asks for, and leave in meta.word16 the length that it needs.

control ChooseBriefStep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.word16 = BARE_LENGTH;
        if (hdr.falcon.op == OP_COMPLETE) {
            meta.word16 = BRIEF_LENGTH;
            hdr.loop.step = STEP_FORWARD;
        } else if (hdr.falcon.op == OP_REQUEST) {
            if (hdr.falcon.count != 0) {
                hdr.loop.step = STEP_LEARN;
            }
        } else if (hdr.falcon.op == OP_SUBMIT) {
            if (hdr.falcon.count <= BRIEF_LIST_MAX) {
                meta.word16 = (hdr.falcon.count << BRIEF_TASK_LOG2) + BARE_LENGTH;
                hdr.loop.step = STEP_ADD;
            }
        } else if (hdr.falcon.op == OP_SWEEP) {
            hdr.loop.step = STEP_EXPIRE;
        } else if (hdr.falcon.op == OP_LEAVE) {
            hdr.loop.step = STEP_LEAVE;
        }
    }
}

// Results may have any length. A request that rides on them is served first.
control ChooseFullStep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.word16 = hdr.udp.length;
        if (hdr.falcon.op == OP_SUBMIT && hdr.falcon.count <= FULL_LIST_MAX) {
            meta.word16 = (hdr.falcon.count << FULL_TASK_LOG2) + BARE_LENGTH;
            hdr.loop.step = STEP_ADD;
        } else if (hdr.falcon.op == OP_COMPLETE && hdr.udp.length >= BRIEF_LENGTH) {
            hdr.loop.step = STEP_RELAY;
            if (hdr.falcon.count != 0) {
                hdr.loop.step = STEP_LEARN;
                hdr.loop.resume = STEP_RELAY;
            }
        }
    }
}

control CheckList(inout headers_t hdr) {
    apply {
        if (hdr.falcon.priority_or_epoch >= PRIORITIES) {
            hdr.loop.step = STEP_END;
        } else if (hdr.falcon.count == 0) {
            hdr.loop.step = STEP_ACKNOWLEDGE;
        } else if (hdr.falcon.kind == KIND_FULL) {
            hdr.loop.step = STEP_CHECK;
        }
    }
}

// Notes who sent the packet, and makes the switch the source of whatever leaves.
control TurnAround(inout headers_t hdr) {
    apply {
        hdr.loop.sender_kind = hdr.falcon.kind;
        hdr.loop.sender_length = hdr.udp.length;
        hdr.loop.sender_addr = hdr.ipv4.src;
        hdr.loop.sender_port = hdr.udp.src;
        hdr.loop.sender_ticket = hdr.falcon.ticket;
        hdr.loop.sender_priority = hdr.falcon.priority_or_epoch;
        hdr.loop.left = hdr.falcon.count;
        hdr.loop.unvisited = WAITERS_SIZE;
        hdr.loop.swaps = 0;
        hdr.loop.accepted = 0;
        hdr.loop.is_repeat = 0;
        hdr.ipv4.src = hdr.ipv4.dst;
        hdr.udp.src = hdr.udp.dst;
        hdr.task.setValid();
        hdr.detail.setValid();
    }
}

// Leaves the step at STEP_END, and counts why, for a packet that must be dropped.
control Admit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.word64 = token.read(0);
        hdr.loop.setValid();
        hdr.loop.step = STEP_END;
        hdr.loop.resume = STEP_END;
        if (hdr.ethernet.ethertype == ETHERTYPE_IPV4 && hdr.ipv4.version_ihl == IPV4_NO_OPTIONS &&
            hdr.ipv4.protocol == PROTOCOL_UDP &&
            hdr.falcon.magic_and_version == MAGIC_AND_VERSION) {
            if (hdr.falcon.kind == KIND_BRIEF) {
                ChooseBriefStep.apply(hdr, meta);
            } else if (hdr.falcon.kind == KIND_FULL) {
                ChooseFullStep.apply(hdr, meta);
            }
            if (hdr.udp.length != meta.word16) {
                hdr.loop.step = STEP_END;
            } else if (hdr.loop.step == STEP_ADD) {
                CheckList.apply(hdr);
            }
        }
        if (hdr.loop.step == STEP_END) {
            COUNT(malformed, 1);
        } else if (hdr.falcon.token != meta.word64) {
            hdr.loop.step = STEP_END;
            COUNT(unauthorized, 1);
        } else {
            TurnAround.apply(hdr);
        }
    }
}
