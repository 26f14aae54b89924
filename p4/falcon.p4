// Falcon's task scheduler. A packet does one step in each pass, and recirculates until its work is
// done. After a change, run `make p4` to compile falcon.spec.

#include <core.p4>
#include <dpdk/pna.p4>

#include "headers.p4"
#include "parser.p4"
#include "registers.p4"

#include "admit.p4"
#include "queue.p4"
#include "reply.p4"
#include "waiters.p4"

#include "locality.p4"
#include "tags.p4"

#include "complete.p4"
#include "serve.p4"
#include "submit.p4"
#include "sweep.p4"

control FalconPre(in headers_t hdr, inout metadata_t meta, in pna_pre_input_metadata_t istd,
                  inout pna_pre_output_metadata_t ostd) {
    apply {}
}

control Falcon(inout headers_t hdr, inout metadata_t meta, in pna_main_input_metadata_t istd,
               inout pna_main_output_metadata_t ostd) {
    apply {
        meta.port = (PortIdUint_t)istd.input_port;
        meta.replying = 0;
        meta.found = 0;
        if (!hdr.loop.isValid()) {
            Admit.apply(hdr, meta);
        }
        if (hdr.loop.step == STEP_ADD) {
            Submit.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_TAKE || hdr.loop.step == STEP_SWAP) {
            Serve.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_LEARN) {
            LearnRack.apply(hdr);
        } else if (hdr.loop.step == STEP_ACKNOWLEDGE) {
            Acknowledge.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_CHECK) {
            CheckSequence.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_RELAY) {
            Relay.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_FORWARD) {
            Forward.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_PUT_BACK) {
            PutBack.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_WAKE) {
            Wake.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_INSPECT) {
            Inspect.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_EVICT) {
            Evict.apply(hdr, meta);
        } else if (hdr.loop.step != STEP_END) {
            Sweep.apply(hdr, meta);
        }
        EndPass.apply(hdr, meta);
    }
}

PNA_NIC(FalconParser(), FalconPre(), Falcon(), FalconDeparser()) main;
