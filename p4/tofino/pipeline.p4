// The scheduler as a Tofino's pipeline, which also forwards all other traffic.
//
// Each pipe has its own registers, so the rings are those of one pipe: that of RECIRCULATION_PORT.
// A new packet is admitted in the ingress of any pipe, and sent to that port without its Ethernet,
// IP and UDP headers. Fetch is the ingress of each pass, and Decide is that port's egress.
//
// A reply is a copy that is mirrored from there to its host's port. The egress of that port removes
// hdr.recirc, and adds new Ethernet, IP and UDP headers. What is left of a list follows the
// datagram as Ethernet padding, which still fits an MTU of 1,500 bytes.

#if __TARGET_TOFINO__ == 1
const PortId_t RECIRCULATION_PORT = 68;
#else
const PortId_t RECIRCULATION_PORT = 6;
#endif

const MirrorType_t MIRROR_REPLY = 1;
const bit<3>       DROP = 1;  // the packet, and not its mirrored copy
const bit<8>       REPLY_TTL = 64;
const bit<16>      DONT_FRAGMENT = 0x4000;
const bit<16>      IS_FRAGMENT = 0x3fff;  // more fragments, or an offset

// What egress is given starts with one of these two headers. The first byte says which.
const bit<8> TAG_REPLY = 0xff;

header bridge_t {
    pass_t pass;
    flag_t has_task;
    flag_t has_waiter;
}

header reply_t {
    bit<8>      tag;
    ipv4_addr_t addr;
    l4_port_t   port;
    length_t    length;
}

struct frame_t {
    bridge_t  bridge;
    reply_t   reply;
    headers_t hdr;
}

// Admit fills hdr.recirc while it still reads these fields. No parser path extracts both, so the
// compiler would give them the same containers, and on a Tofino 2 it then overwrote the tags. On a
// Tofino 1 it shares only containers that are written no sooner than their last read.
#if __TARGET_TOFINO__ == 2
@pa_no_overlay("ingress", "frame.hdr.ipv4.src")
@pa_no_overlay("ingress", "frame.hdr.udp.src")
@pa_no_overlay("ingress", "frame.hdr.submit.priority")
@pa_no_overlay("ingress", "frame.hdr.request.ahead")
@pa_no_overlay("ingress", "frame.hdr.request.node")
@pa_no_overlay("ingress", "frame.hdr.request.rack")
@pa_no_overlay("ingress", "frame.hdr.request.tags")
@pa_no_overlay("ingress", "frame.hdr.room.scope")
#endif
parser FalconIngressParser(packet_in pkt, out frame_t frame, out metadata_t meta,
                           out ingress_intrinsic_metadata_t intrinsic) {
    value_set<ipv4_addr_t>(1) scheduler_addr;
    value_set<l4_port_t>(1) scheduler_port;
    state start {
        pkt.extract(intrinsic);
        pkt.advance(PORT_METADATA_SIZE);
        StartPass.apply(pkt, meta);
        meta.is_datagram = 0;
        meta.target.is_for_scheduler = 0;
        transition select(intrinsic.ingress_port) {
            RECIRCULATION_PORT: parse_recirculated;
            default: parse_ethernet;
        }
    }
    state parse_ethernet {
        pkt.extract(frame.hdr.ethernet);
        transition select(frame.hdr.ethernet.ethertype) {
            ETHERTYPE_IPV4: check_addr;
            default: accept;
        }
    }
    state check_addr {
        transition select(pkt.lookahead<bit<160>>()[31:0]) {
            scheduler_addr: parse_ipv4;
            default: accept;
        }
    }
    state parse_ipv4 {
        pkt.extract(frame.hdr.ipv4);
        transition select(frame.hdr.ipv4.version_ihl, frame.hdr.ipv4.fragment,
                          frame.hdr.ipv4.protocol) {
            (IPV4_NO_OPTIONS, 0 &&& IS_FRAGMENT, PROTOCOL_UDP): parse_udp;
            default: accept;
        }
    }
    state parse_udp {
        pkt.extract(frame.hdr.udp);
        transition select(frame.hdr.udp.dst) {
            scheduler_port: check_opcode;
            default: accept;
        }
    }
    state check_opcode {  // the control plane's datagrams are forwarded like other traffic
        transition select(pkt.lookahead<bit<32>>()[7:0]) {
            OP_ANNOUNCE: accept;
            OP_CENSUS: accept;
            default: parse_new;
        }
    }
    state parse_new {
        meta.target.is_for_scheduler = 1;
        pkt.extract(frame.hdr.falcon);
        ParseNewPacket.apply(pkt, frame.hdr);
        transition accept;
    }
    state parse_recirculated {
        pkt.extract(frame.hdr.recirc);
        pkt.extract(frame.hdr.falcon);
        pkt.extract(frame.hdr.ack);
        pkt.extract(frame.hdr.task);
#if HAS_TAGS
        pkt.extract(frame.hdr.detail);
#endif
        ParseStep.apply(pkt, frame.hdr, meta);
        transition accept;
    }
}

control FalconIngress(inout frame_t frame, inout metadata_t meta,
                      in ingress_intrinsic_metadata_t intrinsic,
                      in ingress_intrinsic_metadata_from_parser_t parsed,
                      inout ingress_intrinsic_metadata_for_deparser_t deparser,
                      inout ingress_intrinsic_metadata_for_tm_t manager) {
    action send(PortId_t port) {
        manager.ucast_egress_port = port;
        manager.bypass_egress = 1;
    }
    action flood(MulticastGroupId_t group) {
        manager.mcast_grp_a = group;
        manager.level2_exclusion_id = (L2ExclusionId_t)intrinsic.ingress_port;
        manager.bypass_egress = 1;
    }
    action drop() {
        deparser.drop_ctl = DROP;
    }
    table forward {
        key = { frame.hdr.ethernet.dst: exact @name("mac"); }
        actions = { send; flood; drop; }
        default_action = drop();
        size = 4096;
    }
    apply {
        if (meta.target.is_for_scheduler == 0 && !frame.hdr.recirc.isValid()) {
            forward.apply();
        } else if (parsed.parser_err != PARSER_ERROR_OK && frame.hdr.recirc.isValid()) {
            drop();  // a list that is shorter than its UDP length says
        } else {
            if (parsed.parser_err == PARSER_ERROR_OK) {
                meta.is_datagram = 1;
            }
            if (!frame.hdr.recirc.isValid()) {
                Admit.apply(frame.hdr, meta);
            } else {
                Fetch.apply(frame.hdr, meta);
            }
            if (meta.pass == PASS_REFUSED) {
                drop();
            } else {
                frame.bridge = {meta.pass, meta.has_task, meta.has_waiter};
                frame.hdr.ethernet.setInvalid();
                frame.hdr.ipv4.setInvalid();
                frame.hdr.udp.setInvalid();
                manager.ucast_egress_port = RECIRCULATION_PORT;
            }
        }
    }
}

control FalconIngressDeparser(packet_out pkt, inout frame_t frame, in metadata_t meta,
                              in ingress_intrinsic_metadata_for_deparser_t deparser) {
    apply {
        pkt.emit(frame.hdr.ethernet);
        pkt.emit(frame.hdr.ipv4);
        pkt.emit(frame.hdr.udp);
        pkt.emit(frame.bridge);
        pkt.emit(frame.hdr.recirc);
        pkt.emit(frame.hdr.falcon);
        pkt.emit(frame.hdr.ack);
        pkt.emit(frame.hdr.task);
#if HAS_TAGS
        pkt.emit(frame.hdr.detail);
#endif
        pkt.emit(frame.hdr.payload_task);
#if HAS_TAGS
        pkt.emit(frame.hdr.payload_detail);
        pkt.emit(frame.hdr.payload_call);
#endif
    }
}

// A Tofino 1 parses at most 160 bytes here. That is enough only if the compiler leaves out the
// intrinsic metadata that are not used.
@egress_intrinsic_metadata_opt
parser FalconEgressParser(packet_in pkt, out frame_t frame, out metadata_t meta,
                          out egress_intrinsic_metadata_t intrinsic) {
    state start {
        pkt.extract(intrinsic);
        meta.returns_task = 0;
        meta.has_reply = 0;
        meta.target.reply_tag = TAG_REPLY;
        transition select(pkt.lookahead<bit<8>>()) {
            TAG_REPLY: parse_reply;
            default: parse_pass;
        }
    }
    state parse_pass {
        pkt.extract(frame.bridge);
        meta.pass = frame.bridge.pass;
        meta.has_task = frame.bridge.has_task;
        meta.has_waiter = frame.bridge.has_waiter;
        pkt.extract(frame.hdr.recirc);
        pkt.extract(frame.hdr.falcon);
        transition parse_task;
    }
    state parse_task {
        pkt.extract(frame.hdr.ack);
        pkt.extract(frame.hdr.task);
#if HAS_TAGS
        pkt.extract(frame.hdr.detail);
#endif
        transition accept;
    }
    state parse_reply {
        pkt.extract(frame.reply);
        meta.reply_addr = frame.reply.addr;
        pkt.advance(frame.hdr.recirc.minSizeInBits());
#if HAS_TAGS
        pkt.extract(frame.hdr.falcon);
        transition select(frame.hdr.falcon.op, frame.hdr.falcon.kind) {
            (OP_ASSIGN, KIND_FULL): parse_task;
            default: accept;
        }
#else
        transition accept;
#endif
    }
}

control FalconEgress(inout frame_t frame, inout metadata_t meta,
                     in egress_intrinsic_metadata_t intrinsic,
                     in egress_intrinsic_metadata_from_parser_t parsed,
                     inout egress_intrinsic_metadata_for_deparser_t deparser,
                     inout egress_intrinsic_metadata_for_output_port_t output) {
    // Makes a datagram of a mirrored copy. A UDP checksum of 0 means none.
    action send_from(mac_addr_t mac, ipv4_addr_t addr, l4_port_t port) {
        frame.hdr.ethernet.setValid();
        frame.hdr.ethernet.src = mac;
        frame.hdr.ethernet.ethertype = ETHERTYPE_IPV4;
        frame.hdr.ipv4 = {IPV4_NO_OPTIONS, 0, frame.reply.length + IPV4_HEADER_LENGTH, 0,
                          DONT_FRAGMENT, REPLY_TTL, PROTOCOL_UDP, 0, addr, frame.reply.addr};
        frame.hdr.udp = {port, frame.reply.port, frame.reply.length, 0};
    }
    table source {
        actions = { send_from; }
        default_action = send_from(0, 0, 0);
        size = 1;
    }

    // A pass needs the session that mirrors to the host's port, and its copy the next hop's MAC.
    action reach(MirrorId_t session, mac_addr_t mac) {
        meta.target.reply_session = session;
        frame.hdr.ethernet.dst = mac;
    }
    table hosts {
        key = { meta.reply_addr: lpm @name("addr"); }
        actions = { reach; @defaultonly NoAction; }
        const default_action = NoAction();
        size = 4096;
    }

    apply {
        if (frame.reply.isValid()) {
            source.apply();
#if HAS_TAGS
            if (frame.hdr.detail.isValid()) {  // a full task, whose call the queue does not hold
                frame.hdr.call = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
            }
#endif
        } else {
            Decide.apply(frame.hdr, meta);
            if (frame.hdr.recirc.step == STEP_DONE) {
                deparser.drop_ctl = DROP;
            }
        }
        if (hosts.apply().hit) {
            if (meta.has_reply == 1) {
                deparser.mirror_type = MIRROR_REPLY;
            }
        }
    }
}

control FalconEgressDeparser(packet_out pkt, inout frame_t frame, in metadata_t meta,
                             in egress_intrinsic_metadata_for_deparser_t deparser) {
    Mirror(MIRROR_REPLY) mirror;
    Checksum() checksum;
    apply {
        if (deparser.mirror_type == MIRROR_REPLY) {
            mirror.emit<reply_t>(meta.target.reply_session,
                                 {meta.target.reply_tag, meta.reply_addr, meta.reply_port,
                                  meta.reply_length});
        }
        frame.hdr.ipv4.checksum = checksum.update(
            {frame.hdr.ipv4.version_ihl, frame.hdr.ipv4.tos, frame.hdr.ipv4.length,
             frame.hdr.ipv4.id, frame.hdr.ipv4.fragment, frame.hdr.ipv4.ttl,
             frame.hdr.ipv4.protocol, frame.hdr.ipv4.src, frame.hdr.ipv4.dst});
        pkt.emit(frame.hdr.ethernet);
        pkt.emit(frame.hdr.ipv4);
        pkt.emit(frame.hdr.udp);
        pkt.emit(frame.hdr.recirc);
        pkt.emit(frame.hdr.falcon);
        pkt.emit(frame.hdr.ack);
        pkt.emit(frame.hdr.task);
#if HAS_TAGS
        pkt.emit(frame.hdr.detail);
        pkt.emit(frame.hdr.call);
#endif
    }
}

Pipeline(FalconIngressParser(), FalconIngress(), FalconIngressDeparser(), FalconEgressParser(),
         FalconEgress(), FalconEgressDeparser()) pipe;

Switch(pipe) main;
