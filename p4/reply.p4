// Replies, and the end of a pass. A pass sends at most one reply. The controls here write it into
// the packet's own headers, and EndPass sends it.

const PortId_t PORT_HOSTS = (PortId_t)0;
const MirrorSlotId_t REPLY_SLOT = (MirrorSlotId_t)0;
const MirrorSessionId_t REPLY_SESSION = (MirrorSessionId_t)1;  // falcon-swctl aims it at PORT_HOSTS

// Addresses this pass's reply. `length` is its UDP length, which decides whether the receiver sees
// the current task.
control Reply(inout headers_t hdr, inout metadata_t meta, in opcode_t op, in kind_t kind,
              in ipv4_addr_t addr, in l4_port_t port, in length_t length) {
    apply {
        hdr.falcon.op = op;
        hdr.falcon.kind = kind;
        hdr.ipv4.dst = addr;
        hdr.udp.dst = port;
        hdr.udp.length = length;
        meta.has_reply = 1;
    }
}

// Replies to the current request, with its ticket and the number of tasks that it still wants.
control ReplyToExecutor(inout headers_t hdr, inout metadata_t meta, in opcode_t op, in kind_t kind,
                        in length_t length) {
    apply {
        hdr.falcon.ticket = hdr.recirc.executor_ticket;
        hdr.falcon.count = hdr.recirc.tasks_wanted;
        Reply.apply(hdr, meta, op, kind, hdr.recirc.executor_addr, hdr.recirc.executor_port,
                    length);
    }
}

// Makes the packet's last reply, which carries what is left of its payload: tasks or results.
control ReplyWithPayload(inout headers_t hdr, inout metadata_t meta, in opcode_t op,
                         in ipv4_addr_t addr, in l4_port_t port, in length_t length) {
    apply {
        hdr.task.setInvalid();
        hdr.detail.setInvalid();
        Reply.apply(hdr, meta, op, hdr.recirc.sender_kind, addr, port, length);
        hdr.recirc.step = STEP_DONE;
    }
}

// Gives the current task back to its submitter, as a completion whose status says why.
control ReturnToSubmitter(inout headers_t hdr, inout metadata_t meta, in status_t status) {
    apply {
        COUNT(returned, 1);
        hdr.falcon.status = status;
        hdr.falcon.count = 0;
        Reply.apply(hdr, meta, OP_COMPLETED, KIND_BRIEF, hdr.task.submitter_addr,
                    hdr.task.submitter_port, LENGTH_BRIEF_TASK);
    }
}

// Sets `step` to the next step of a SUBMIT: queue another task, or send the ACK if none is left.
#define CONTINUE_LIST(step)            \
    step = STEP_ENQUEUE;               \
    if (hdr.recirc.tasks_left == 0) {  \
        step = STEP_ACKNOWLEDGE;       \
    }

// If the packet has work left, it recirculates, and a mirrored copy leaves as the reply. Otherwise
// the packet itself leaves as the reply, or is dropped if there is none.
control EndPass(inout headers_t hdr, in metadata_t meta) {
    apply {
        send_to_port(PORT_HOSTS);
        hdr.ipv4.length = hdr.udp.length + IPV4_HEADER_LENGTH;
        if (hdr.recirc.step != STEP_DONE) {
            if (meta.has_reply == 1) {
                mirror_packet(REPLY_SLOT, REPLY_SESSION);
            }
            recirculate();
        } else if (meta.has_reply == 1) {
            hdr.recirc.setInvalid();
        } else {
            drop_packet();
        }
    }
}
