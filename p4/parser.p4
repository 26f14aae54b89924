// Parser and deparser. DPDK extracts without looking at the packet's length, so nothing parsed
// here is trusted until Admit has checked it.

parser FalconParser(packet_in pkt, out headers_t hdr, inout metadata_t meta,
                    in pna_main_parser_input_metadata_t istd) {
    state start {
        pkt.extract(hdr.ethernet);
        pkt.extract(hdr.ipv4);
        pkt.extract(hdr.udp);
        pkt.extract(hdr.falcon);
        transition select((PassNumberUint_t)istd.pass) {
            0: arrived;
            default: recirculated;
        }
    }
    state arrived {
        transition select(hdr.falcon.op) {
            OP_COMPLETE: completion;
            OP_SUBMIT: submission;
            default: accept;
        }
    }
    state completion {
        transition select(hdr.falcon.kind) {
            KIND_BRIEF: completed_task;
            default: brief_head;
        }
    }
    state completed_task {
        pkt.extract(hdr.task);
        transition accept;
    }
    state submission {
        transition select(hdr.falcon.count) {
            0: accept;
            default: list;
        }
    }
    state list {
        transition select(hdr.falcon.kind) {
            KIND_BRIEF: brief_head;
            default: full_head;
        }
    }
    state recirculated {
        pkt.extract(hdr.task);
        pkt.extract(hdr.detail);
        pkt.extract(hdr.loop);
        transition select(hdr.loop.step) {
            STEP_ADD: rest_of_list;
            STEP_RELAY: brief_head;
            default: accept;
        }
    }
    state rest_of_list {
        transition select(hdr.loop.sender_kind) {
            KIND_BRIEF: brief_head;
            default: full_head;
        }
    }
    state brief_head {
        pkt.extract(hdr.head);
        transition accept;
    }
    state full_head {
        pkt.extract(hdr.head);
        pkt.extract(hdr.head_detail);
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
        pkt.emit(hdr.loop);
        pkt.emit(hdr.head);
        pkt.emit(hdr.head_detail);
    }
}
