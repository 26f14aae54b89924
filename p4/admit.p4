// Admission: the first pass validates a packet, and chooses its first step. It touches no ring, so
// on an ASIC it can run in any pipe.

// Sets `expected` to the bytes that the opcode and the count imply after the headers. It is left
// alone if the opcode, the kind, the count or the priority is invalid.
control ExpectLength(in headers_t hdr, in length_t length, inout length_t expected) {
    apply {
        if (hdr.falcon.op == OP_COMPLETE && hdr.falcon.kind == KIND_BRIEF) {
            expected = LENGTH_BRIEF_TASK - LENGTH_NO_TASK;
#if HAS_CALLS
        } else if (hdr.falcon.op == OP_COMPLETE && hdr.falcon.kind == KIND_FULL) {
            // A batch of results has any length, unless the subtraction of the headers has wrapped.
            if (length >= LENGTH_BRIEF_TASK - LENGTH_NO_TASK && length <= hdr.udp.length) {
                expected = length;
            }
#endif
        } else if (hdr.falcon.op == OP_SUBMIT && hdr.submit.priority_high == 0 &&
                   hdr.submit.priority <= PRIORITIES_MAX - 1) {
            if (hdr.falcon.kind == KIND_BRIEF && IS_AT_MOST(hdr.falcon.count, BRIEF_LIST_MAX)) {
                expected = hdr.falcon.count << BRIEF_TASK_LOG2;
            } else if (hdr.falcon.kind == KIND_FULL &&
                       IS_AT_MOST(hdr.falcon.count, FULL_LIST_MAX)) {
                expected = hdr.falcon.count << FULL_TASK_LOG2;
            }
        } else if (hdr.falcon.op == OP_REQUEST && hdr.falcon.kind == KIND_BRIEF) {
            if (hdr.falcon.count != 0 || (hdr.room.isValid() && hdr.room.replaces == 1)) {
                expected = 0;
            }
        } else if (hdr.falcon.kind == KIND_BRIEF &&
                   (hdr.falcon.op == OP_SWEEP || hdr.falcon.op == OP_LEAVE)) {
            expected = 0;
        }
    }
}

// Saves the sender's fields in hdr.recirc. It also adds the headers of a reply, so that every
// recirculated packet has the same layout.
control SaveSender(inout headers_t hdr) {
    apply {
        hdr.recirc.setValid();
        hdr.recirc.sender_kind = hdr.falcon.kind;
        hdr.recirc.sender_status = hdr.falcon.status;
        hdr.recirc.sender_addr = hdr.ipv4.src;
        hdr.recirc.sender_port = hdr.udp.src;
        hdr.recirc.sender_ticket = hdr.falcon.ticket;
        hdr.recirc.return_step = STEP_DONE;
        hdr.recirc.swap_count = 0;
        hdr.recirc.waiters_left = WAITERS_SIZE;
        hdr.ack = {0, 0, 0, 0, 0};
        hdr.task.setValid();
#if HAS_TAGS
        hdr.detail = {0};
#endif
    }
}

// Chooses the first step of a SUBMIT. A list that is empty, or that the profile cannot hold, is
// only acknowledged.
control StartList(inout headers_t hdr) {
    apply {
        hdr.recirc.tasks_left = hdr.falcon.count;
        hdr.recirc.list_step = STEP_ENQUEUE;
#if HAS_CALLS
        hdr.recirc.last_sequence = 0;
        hdr.recirc.is_duplicate = 0;
#endif
        if (PRIORITIES != PRIORITIES_MAX && hdr.submit.priority >= PRIORITIES) {
            hdr.recirc.list_priority = 0;
            hdr.recirc.step = STEP_ACKNOWLEDGE;
        } else if (hdr.falcon.count == 0 || (HAS_TAGS == 0 && hdr.falcon.kind == KIND_FULL)) {
            hdr.recirc.list_priority = hdr.submit.priority;
            hdr.recirc.step = STEP_ACKNOWLEDGE;
        } else {
            hdr.recirc.list_priority = hdr.submit.priority;
            hdr.recirc.step = STEP_ENQUEUE;
#if HAS_CALLS
            if (hdr.falcon.kind == KIND_FULL) {
                CheckSequence.apply(hdr);
            }
#endif
        }
    }
}

// Makes the request in a REQUEST or a COMPLETE the current one. A batch of results is forwarded
// after its request is served.
control StartRequest(inout headers_t hdr) {
    apply {
        hdr.recirc.executor_is_sender = 1;
        hdr.recirc.executor_addr = hdr.ipv4.src;
        hdr.recirc.executor_port = hdr.udp.src;
        hdr.recirc.executor_ticket = hdr.falcon.ticket;
        hdr.recirc.tasks_wanted = hdr.falcon.count;
        hdr.recirc.tasks_ahead = hdr.request.ahead;
        hdr.recirc.executor_node = hdr.request.node;
        hdr.recirc.executor_rack = hdr.request.rack;
        ResetSearch.apply(hdr);
#if HAS_TAGS
        hdr.recirc.missing_tags = hdr.request.tags ^ ALL_TAGS;
#endif
#if HAS_CALLS
        if (hdr.falcon.kind == KIND_FULL) {
            hdr.recirc.return_step = STEP_FORWARD_RESULTS;
        }
#endif
#if HAS_NEEDS
        SaveRoom.apply(hdr);
#endif
        if (hdr.falcon.count == 0) {
            hdr.recirc.step = hdr.recirc.return_step;
#if !HAS_NEEDS
        } else if (hdr.room.isValid() && hdr.room.scope != SCOPE_ANY) {  // there are no such tasks
            hdr.recirc.step = STEP_DONE;
#endif
        } else {
            hdr.recirc.step = STEP_DEQUEUE;
        }
    }
}

// Adds hdr.recirc to a new packet, and sets meta.pass. A packet that is malformed or has the wrong
// token is only counted.
control Admit(inout headers_t hdr, inout metadata_t meta) {
    MatchToken(token) match_token;
    flag_t   has_token;
    length_t length;  // of what follows the headers
    length_t expected;
    apply {
        match_token.apply(hdr.falcon.token, has_token);
        if (hdr.room.isValid()) {
            hdr.falcon.kind = hdr.falcon.kind - KIND_ROOM;
            length = hdr.udp.length - (LENGTH_NO_TASK + ROOM_LENGTH);
        } else {
            length = hdr.udp.length - LENGTH_NO_TASK;
        }
        expected = length + 1;  // so that they differ, unless the packet is found valid
        if (meta.is_datagram == 1 && hdr.falcon.magic_and_version == MAGIC_AND_VERSION) {
            ExpectLength.apply(hdr, length, expected);
        }
        if (length != expected) {
            COUNT(malformed);
        } else if (has_token == 0) {
            COUNT(unauthorized);
        } else {
            meta.pass = PASS_FIRST;
            SaveSender.apply(hdr);
#if HAS_CALLS
            hdr.recirc.sender_length = length + LENGTH_NO_TASK;
#endif
            if (hdr.falcon.op == OP_SUBMIT) {
                StartList.apply(hdr);
            } else if (hdr.falcon.op == OP_SWEEP) {
                hdr.recirc.step = STEP_EXPIRE;
            } else if (hdr.falcon.op == OP_LEAVE) {
                hdr.recirc.step = STEP_LEAVE;
            } else {
                StartRequest.apply(hdr);
            }
        }
    }
}
