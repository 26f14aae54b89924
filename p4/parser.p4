// The parts of the parser that both targets use. No field can be trusted until Admit has validated
// the packet.

// Gives the metadata their first values in a pass.
parser StartPass(packet_in pkt, inout metadata_t meta) {
    state start {
        meta.pass = PASS_REFUSED;
        meta.has_task = 0;
        meta.has_waiter = 0;
        meta.queue_use = RING_UNUSED;
        meta.waiters_use = RING_UNUSED;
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

// Says what a recirculated packet's step does with the rings, and parses its payload. That is only
// the first task of a list. Each STEP_ENQUEUE removes that task from the packet, so the next finds
// the next task in its place.
parser ParseStep(packet_in pkt, inout headers_t hdr, inout metadata_t meta) {
    state start {
        meta.pass = PASS_LATER;
        transition select(hdr.recirc.step) {
            STEP_ENQUEUE: add_from_list;
            STEP_DEQUEUE: take_task;
            STEP_ACKNOWLEDGE: peek;
#if HAS_CALLS
            STEP_FORWARD_RESULTS: parse_batch;
#endif
            STEP_SWAP: swap;
            STEP_REQUEUE: put_back;
#if HAS_TAGS
            STEP_INSPECT_HEAD: peek;
            STEP_EVICT_HEAD: take_task;
#endif
            default: take_waiter;
        }
    }
    state add_from_list {
        meta.queue_use = RING_ADD;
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
    state put_back {  // the task has been accepted before, so only the ring's size limits it
        meta.queue_use = RING_ADD;
        meta.capacity = QUEUE_SIZE;
        transition accept;
    }
    state take_task {
        meta.queue_use = RING_TAKE;
        transition accept;
    }
    state swap {
        meta.queue_use = RING_SWAP;
        transition accept;
    }
    state peek {
        meta.queue_use = RING_PEEK;
        transition accept;
    }
    state take_waiter {
        meta.waiters_use = RING_TAKE;
        transition accept;
    }
#if HAS_CALLS
    state parse_batch {
        pkt.extract(hdr.batch);
        transition accept;
    }
#endif
}
