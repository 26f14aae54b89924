// Admission: the first pass validates a packet, and chooses its first step.

// For a packet of KIND_BRIEF, sets the first step and meta.expected_length. The step stays
// STEP_DONE if the opcode or the count is invalid.
control ChooseBriefStep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.expected_length = LENGTH_NO_TASK;
        if (hdr.falcon.op == OP_COMPLETE) {
            meta.expected_length = LENGTH_BRIEF_TASK;
            hdr.recirc.step = STEP_FORWARD_COMPLETION;
        } else if (hdr.falcon.op == OP_REQUEST) {
            if (hdr.falcon.count != 0 || hdr.recirc.replaces == 1) {
                hdr.recirc.step = STEP_START_REQUEST;
            }
        } else if (hdr.falcon.op == OP_SUBMIT) {
            if (hdr.falcon.count <= BRIEF_LIST_MAX) {
                meta.expected_length = (hdr.falcon.count << BRIEF_TASK_LOG2) + LENGTH_NO_TASK;
                hdr.recirc.step = STEP_ENQUEUE;
            }
        } else if (hdr.falcon.op == OP_SWEEP) {
            hdr.recirc.step = STEP_EXPIRE;
        } else if (hdr.falcon.op == OP_LEAVE) {
            hdr.recirc.step = STEP_LEAVE;
        }
    }
}

// Does the same for a packet of KIND_FULL. A full COMPLETE holds a batch of results, which may have
// any length. If it also asks for tasks, that request is served before the results are forwarded.
control ChooseFullStep(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.expected_length = hdr.udp.length;
        if (hdr.falcon.op == OP_SUBMIT && hdr.falcon.count <= FULL_LIST_MAX) {
            meta.expected_length = (hdr.falcon.count << FULL_TASK_LOG2) + LENGTH_NO_TASK;
            hdr.recirc.step = STEP_ENQUEUE;
        } else if (hdr.falcon.op == OP_COMPLETE && hdr.udp.length >= LENGTH_BRIEF_TASK) {
            hdr.recirc.step = STEP_FORWARD_RESULTS;
            if (hdr.falcon.count != 0 || hdr.recirc.replaces == 1) {
                hdr.recirc.step = STEP_START_REQUEST;
                hdr.recirc.return_step = STEP_FORWARD_RESULTS;
            }
        }
    }
}

// Adjusts the first step of a SUBMIT. An invalid priority drops it, an empty list is only
// acknowledged, and a full list has its sequence number checked first.
control CheckList(inout headers_t hdr) {
    apply {
        if (hdr.falcon.list_priority >= PRIORITIES) {
            hdr.recirc.step = STEP_DONE;
        } else if (hdr.falcon.count == 0) {
            hdr.recirc.step = STEP_ACKNOWLEDGE;
        } else if (hdr.falcon.kind == KIND_FULL) {
            hdr.recirc.step = STEP_CHECK_SEQUENCE;
        }
    }
}

// Saves the sender's fields in hdr.recirc, and makes the switch the source address of all replies.
// It also adds the task headers, so that every recirculated packet has the same layout.
control SaveSender(inout headers_t hdr) {
    apply {
        hdr.recirc.sender_kind = hdr.falcon.kind;
        hdr.recirc.sender_status = hdr.falcon.status;
        hdr.recirc.sender_length = hdr.udp.length;
        hdr.recirc.sender_addr = hdr.ipv4.src;
        hdr.recirc.sender_port = hdr.udp.src;
        hdr.recirc.sender_ticket = hdr.falcon.ticket;
        hdr.recirc.sender_priority = hdr.falcon.list_priority;
        hdr.recirc.sender_count = hdr.falcon.count;
        hdr.recirc.waiters_left = WAITERS_SIZE;
        hdr.recirc.swap_count = 0;
        hdr.recirc.last_sequence = 0;
        hdr.recirc.is_duplicate = 0;
        hdr.ipv4.src = hdr.ipv4.dst;
        hdr.udp.src = hdr.udp.dst;
        hdr.task.setValid();
        hdr.detail.setValid();
    }
}

// Adds hdr.recirc to a new packet. If the packet is malformed or has the wrong token, it is counted
// and its step is STEP_DONE, so that EndPass drops it.
control Admit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.switch_token = token.read(0);
        hdr.recirc.setValid();
        hdr.recirc.step = STEP_DONE;
        hdr.recirc.return_step = STEP_DONE;
        if (hdr.ethernet.ethertype == ETHERTYPE_IPV4 && hdr.ipv4.version_ihl == IPV4_NO_OPTIONS &&
            hdr.ipv4.protocol == PROTOCOL_UDP &&
            hdr.falcon.magic_and_version == MAGIC_AND_VERSION) {
            TakeRoom.apply(hdr);
            if (hdr.falcon.kind == KIND_BRIEF) {
                ChooseBriefStep.apply(hdr, meta);
            } else if (hdr.falcon.kind == KIND_FULL) {
                ChooseFullStep.apply(hdr, meta);
            }
            if (hdr.udp.length != meta.expected_length) {
                hdr.recirc.step = STEP_DONE;
            } else if (hdr.recirc.step == STEP_ENQUEUE) {
                CheckList.apply(hdr);
            }
        }
        if (hdr.recirc.step == STEP_DONE) {
            COUNT(malformed, 1);
        } else if (hdr.falcon.token != meta.switch_token) {
            hdr.recirc.step = STEP_DONE;
            COUNT(unauthorized, 1);
        } else {
            SaveSender.apply(hdr);
        }
    }
}
