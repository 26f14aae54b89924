// The parts of the parser that both targets use. No field can be trusted until Admit has validated
// the packet.

// Gives the metadata their first values in a pass.
parser StartPass(packet_in pkt, inout metadata_t meta) {
    state start {
        meta.pass = PASS_REFUSED;
        meta.has_task = 0;
        meta.has_waiter = 0;
        meta.is_counted = 0;
        meta.task_cell.access = ACCESS_NONE;
        meta.waiter_cell.access = ACCESS_NONE;
        meta.returns_task = 0;
        meta.has_reply = 0;
        transition accept;
    }
}

// Parses what follows hdr.falcon in a new packet.
parser ParseNewPacket(packet_in pkt, inout headers_t hdr) {
    state start {
        transition select(hdr.falcon.op) {
            OP_COMPLETE: parse_complete;
            OP_REQUEST: parse_request;
            default: parse_submit;
        }
    }
    state parse_request {
        pkt.extract(hdr.request);
        transition select(hdr.falcon.kind) {
            KIND_BRIEF + KIND_ROOM: parse_room;
            default: accept;
        }
    }
    state parse_complete {
        pkt.extract(hdr.request);
        transition select(hdr.falcon.kind) {
            KIND_BRIEF + KIND_ROOM: parse_room_and_task;
            KIND_FULL + KIND_ROOM: parse_room;
            KIND_BRIEF: parse_completed_task;
            default: accept;
        }
    }
    state parse_room {
        pkt.extract(hdr.room);
        transition accept;
    }
    state parse_room_and_task {
        pkt.extract(hdr.room);
        transition parse_completed_task;
    }
    state parse_completed_task {
        pkt.extract(hdr.task);
        transition accept;
    }
    state parse_submit {
        pkt.extract(hdr.submit);
#if HAS_CALLS
        transition select(hdr.falcon.count) {
            0: accept;
            default: parse_job;
        }
    }
    state parse_job {  // for CheckSequence
        pkt.extract(hdr.payload_task);
#endif
        transition accept;
    }
}

// Parses the payload of a recirculated packet. That is only the first task of a list. Each
// STEP_ENQUEUE removes that task from the packet, so the next finds the next task in its place.
parser ParsePayload(packet_in pkt, inout headers_t hdr) {
    state start {
        transition select(hdr.recirc.step) {
            STEP_ENQUEUE: parse_task;
#if HAS_CALLS
            STEP_FORWARD_RESULTS: parse_batch;
#endif
            default: accept;
        }
    }
#if HAS_CALLS
    state parse_batch {
        pkt.extract(hdr.batch);
        transition accept;
    }
#endif
    state parse_task {
        pkt.extract(hdr.payload_task);
#if HAS_TAGS
        transition select(hdr.recirc.sender_kind) {
            KIND_BRIEF: accept;
            default: parse_detail;
        }
    }
    state parse_detail {
        pkt.extract(hdr.payload_detail);
        pkt.extract(hdr.payload_call);
#endif
        transition accept;
    }
}
