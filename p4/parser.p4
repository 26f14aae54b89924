// The parser and the deparser. DPDK extracts headers without checking the packet's length, so no
// field can be trusted until Admit has validated the packet.
//
// Only the first task of a list is parsed. Each STEP_ENQUEUE removes that task from the packet, so
// the next pass finds the next task in its place.

parser FalconParser(packet_in pkt, out headers_t hdr, inout metadata_t meta,
                    in pna_main_parser_input_metadata_t istd) {
    state start {
        pkt.extract(hdr.ethernet);
        pkt.extract(hdr.ipv4);
        pkt.extract(hdr.udp);
        pkt.extract(hdr.falcon);
        transition select((PassNumberUint_t)istd.pass) {
            0: parse_first_pass;
            default: parse_recirculated;
        }
    }
    state parse_first_pass {
        transition select(hdr.falcon.op) {
            OP_REQUEST: parse_request;
            OP_COMPLETE: parse_complete;
            OP_SUBMIT: parse_submit;
            default: accept;
        }
    }
    state parse_request {
        transition select(hdr.falcon.kind) {
            KIND_BRIEF + KIND_ROOM: parse_room;
            default: accept;
        }
    }
    state parse_room {
        pkt.extract(hdr.room);
        transition accept;
    }
    state parse_complete {
        transition select(hdr.falcon.kind) {
            KIND_BRIEF + KIND_ROOM: parse_room_and_task;
            KIND_FULL + KIND_ROOM: parse_room_and_results;
            KIND_BRIEF: parse_completed_task;
            default: parse_brief_payload;
        }
    }
    state parse_room_and_task {
        pkt.extract(hdr.room);
        transition parse_completed_task;
    }
    state parse_room_and_results {
        pkt.extract(hdr.room);
        transition parse_brief_payload;
    }
    state parse_completed_task {
        pkt.extract(hdr.task);
        transition accept;
    }
    state parse_submit {
        transition select(hdr.falcon.count) {
            0: accept;
            default: parse_list;
        }
    }
    state parse_list {
        transition select(hdr.falcon.kind) {
            KIND_BRIEF: parse_brief_payload;
            default: parse_full_payload;
        }
    }
    state parse_recirculated {
        pkt.extract(hdr.task);
        pkt.extract(hdr.detail);
        pkt.extract(hdr.recirc);
        transition select(hdr.recirc.step) {
            STEP_ENQUEUE: parse_rest_of_list;
            STEP_FORWARD_RESULTS: parse_brief_payload;
            default: accept;
        }
    }
    state parse_rest_of_list {
        transition select(hdr.recirc.sender_kind) {
            KIND_BRIEF: parse_brief_payload;
            default: parse_full_payload;
        }
    }
    state parse_brief_payload {
        pkt.extract(hdr.payload_task);
        transition accept;
    }
    state parse_full_payload {
        pkt.extract(hdr.payload_task);
        pkt.extract(hdr.payload_detail);
        transition accept;
    }
}

control FalconDeparser(packet_out pkt, in headers_t hdr, in metadata_t meta,
                       in pna_main_output_metadata_t ostd) {
    apply {
        pkt.emit(hdr.ethernet);
        pkt.emit(hdr.ipv4);
        pkt.emit(hdr.udp);
        pkt.emit(hdr.falcon);
        pkt.emit(hdr.task);
        pkt.emit(hdr.detail);
        pkt.emit(hdr.recirc);
        pkt.emit(hdr.payload_task);
        pkt.emit(hdr.payload_detail);
    }
}
