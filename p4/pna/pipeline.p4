// The scheduler as a PNA pipeline. The switch's ports give it only the datagrams that are addressed
// to the scheduler, and they compute the checksums of its replies.

const PortId_t PORT_HOSTS = (PortId_t)0;
const MirrorSlotId_t REPLY_SLOT = (MirrorSlotId_t)0;
const MirrorSessionId_t REPLY_SESSION = (MirrorSessionId_t)1;  // falcon-swctl aims it at PORT_HOSTS

// DPDK extracts headers without checking the packet's length.
//
// The architecture's count of passes wraps after 255, so it cannot tell a new packet. But DPDK
// starts with metadata of zeros, and keeps them from pass to pass and from packet to packet.
parser FalconParser(packet_in pkt, out headers_t hdr, inout metadata_t meta,
                    in pna_main_parser_input_metadata_t istd) {
    state start {
        StartPass.apply(pkt, meta);
        pkt.extract(hdr.ethernet);
        pkt.extract(hdr.ipv4);
        pkt.extract(hdr.udp);
        pkt.extract(hdr.falcon);
        transition select(meta.target.is_recirculating) {
            0: parse_new;
            default: parse_recirculated;
        }
    }
    state parse_new {
        ParseNewPacket.apply(pkt, hdr);
        transition accept;
    }
    state parse_recirculated {
        pkt.extract(hdr.ack);
        pkt.extract(hdr.task);
#if HAS_TAGS
        pkt.extract(hdr.detail);
        pkt.extract(hdr.call);
#endif
        pkt.extract(hdr.recirc);
        ParseStep.apply(pkt, hdr, meta);
        transition accept;
    }
}

control FalconPre(in headers_t hdr, inout metadata_t meta, in pna_pre_input_metadata_t istd,
                  inout pna_pre_output_metadata_t ostd) {
    apply {}
}

// If the packet has work left, it recirculates, and a mirrored copy leaves as the reply. Otherwise
// the packet itself leaves as the reply, or is dropped if there is none.
control EndPass(inout headers_t hdr, inout metadata_t meta) {
    apply {
        send_to_port(PORT_HOSTS);
        if (meta.has_reply == 1) {
            hdr.ipv4.dst = meta.reply_addr;
            hdr.ipv4.length = meta.reply_length + IPV4_HEADER_LENGTH;
            hdr.udp.dst = meta.reply_port;
            hdr.udp.length = meta.reply_length;
        }
        if (hdr.recirc.step != STEP_DONE) {
            if (meta.has_reply == 1) {
                mirror_packet(REPLY_SLOT, REPLY_SESSION);
            }
            recirculate();
        } else {
            meta.target.is_recirculating = 0;
            hdr.recirc.setInvalid();
            if (meta.has_reply == 0) {
                drop_packet();
            }
        }
    }
}

// Each kind of pass states meta.pass before Decide, so that the compiler removes the tests of it.

control FirstPass(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.is_datagram = 0;
        if (hdr.ethernet.ethertype == ETHERTYPE_IPV4 && hdr.ipv4.version_ihl == IPV4_NO_OPTIONS &&
            hdr.ipv4.protocol == PROTOCOL_UDP) {
            meta.is_datagram = 1;
        }
        Admit.apply(hdr, meta);
        if (meta.pass == PASS_REFUSED) {
            drop_packet();
        } else {
            hdr.ipv4.src = hdr.ipv4.dst;  // all replies come from the switch
            hdr.udp.src = hdr.udp.dst;
#if HAS_TAGS
            hdr.call = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
#endif
            meta.target.is_recirculating = 1;
            meta.pass = PASS_FIRST;
            Decide.apply(hdr, meta);
            EndPass.apply(hdr, meta);
        }
    }
}

control LaterPass(inout headers_t hdr, inout metadata_t meta) {
    apply {
        Fetch.apply(hdr, meta);
        meta.pass = PASS_LATER;
        Decide.apply(hdr, meta);
        EndPass.apply(hdr, meta);
    }
}

control Falcon(inout headers_t hdr, inout metadata_t meta, in pna_main_input_metadata_t istd,
               inout pna_main_output_metadata_t ostd) {
    apply {
        if (meta.target.is_recirculating == 0) {
            FirstPass.apply(hdr, meta);
        } else {
            LaterPass.apply(hdr, meta);
        }
    }
}

// All that a reply needs comes before hdr.recirc, so a mirrored copy of a recirculating packet is a
// valid reply up to its UDP length.
control FalconDeparser(packet_out pkt, in headers_t hdr, in metadata_t meta,
                       in pna_main_output_metadata_t ostd) {
    apply {
        pkt.emit(hdr.ethernet);
        pkt.emit(hdr.ipv4);
        pkt.emit(hdr.udp);
        pkt.emit(hdr.falcon);
        pkt.emit(hdr.ack);
        pkt.emit(hdr.task);
#if HAS_TAGS
        pkt.emit(hdr.detail);
        pkt.emit(hdr.call);
#endif
        pkt.emit(hdr.recirc);
#if HAS_CALLS
        pkt.emit(hdr.batch);
#endif
        pkt.emit(hdr.payload_task);
#if HAS_TAGS
        pkt.emit(hdr.payload_detail);
        pkt.emit(hdr.payload_call);
#endif
    }
}

PNA_NIC(FalconParser(), FalconPre(), Falcon(), FalconDeparser()) main;
