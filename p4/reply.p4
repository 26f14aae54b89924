// Replies, and the end of a pass.

const PortId_t PORT_HOSTS = (PortId_t)0;
const MirrorSlotId_t REPLY_SLOT = (MirrorSlotId_t)0;
const MirrorSessionId_t REPLY_SESSION = (MirrorSessionId_t)1;  // falcon-swctl aims it at PORT_HOSTS

control Reply(inout headers_t hdr, inout metadata_t meta, in bit<8> op, in bit<8> kind,
              in bit<32> addr, in bit<16> port, in bit<16> length) {
    apply {
        hdr.falcon.op = op;
        hdr.falcon.kind = kind;
        hdr.ipv4.dst = addr;
        hdr.udp.dst = port;
        hdr.udp.length = length;
        meta.replying = 1;
    }
}

// Tells the packet's executor what has become of its request.
control ReplyToExecutor(inout headers_t hdr, inout metadata_t meta, in bit<8> op, in bit<8> kind,
                        in bit<16> length) {
    apply {
        hdr.falcon.ticket = hdr.loop.executor_ticket;
        hdr.falcon.count = hdr.loop.wanted;
        Reply.apply(hdr, meta, op, kind, hdr.loop.executor_addr, hdr.loop.executor_port, length);
    }
}

// The last reply, which carries what is left of the packet's own payload.
control ReplyWithRest(inout headers_t hdr, inout metadata_t meta, in bit<8> op, in bit<32> addr,
                      in bit<16> port, in bit<16> length) {
    apply {
        hdr.task.setInvalid();
        hdr.detail.setInvalid();
        Reply.apply(hdr, meta, op, hdr.loop.sender_kind, addr, port, length);
        hdr.loop.step = STEP_END;
    }
}

// Gives the task in hand back to its submitter.
control SendHome(inout headers_t hdr, inout metadata_t meta, in bit<8> status) {
    apply {
        COUNT(returned, 1);
        hdr.falcon.status = status;
        hdr.falcon.count = 0;
        Reply.apply(hdr, meta, OP_COMPLETED, KIND_BRIEF, hdr.task.home_addr, hdr.task.home_port,
                    BRIEF_LENGTH);
    }
}

// Sets `step` to what a list does next.
#define GO_ON_WITH_LIST(step)     \
    step = STEP_ADD;              \
    if (hdr.loop.left == 0) {     \
        step = STEP_ACKNOWLEDGE;  \
    }

// A packet with work left goes round again, and a copy leaves as its reply. The last reply is the
// packet itself.
control EndPass(inout headers_t hdr, in metadata_t meta) {
    apply {
        send_to_port(PORT_HOSTS);
        hdr.ipv4.length = hdr.udp.length + IPV4_LENGTH;
        if (hdr.loop.step != STEP_END) {
            if (meta.replying == 1) {
                mirror_packet(REPLY_SLOT, REPLY_SESSION);
            }
            recirculate();
        } else if (meta.replying == 1) {
            hdr.loop.setInvalid();
        } else {
            drop_packet();
        }
    }
}
