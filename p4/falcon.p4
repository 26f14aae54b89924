// Falcon's task scheduler. Submitters send lists of tasks, and executors send requests for tasks.
// The switch queues both in registers, and answers each request with the oldest eligible task of
// the highest priority. See "THE SCHEDULER" in falcon-architecture(7).
//
// A packet does one step in each pass through the pipeline, and recirculates until its work is
// done. hdr.recirc.step says which step comes next. The usual sequences are:
//
//   SUBMIT    ENQUEUE for each task, with WAKE and DEQUEUE if requests are parked; ACKNOWLEDGE
//   REQUEST   START_REQUEST; DEQUEUE for each task wanted, with SWAP and REQUEUE to pass over tasks
//   COMPLETE  FORWARD_COMPLETION or FORWARD_RESULTS, and the steps of a REQUEST if it wants tasks
//   LEAVE     LEAVE for each parked request
//   SWEEP     EXPIRE for each parked request; INSPECT_HEAD and EVICT_HEAD for each queue
//
// After a change, run `make p4` to compile falcon.spec.

#include <core.p4>
#include <dpdk/pna.p4>

#include "headers.p4"
#include "metadata.p4"
#include "parser.p4"
#include "registers.p4"

#include "room.p4"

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
        meta.input_port = (PortIdUint_t)istd.input_port;
        meta.has_reply = 0;
        meta.has_room = 0;
        meta.has_task = 0;
        if (!hdr.recirc.isValid()) {
            Admit.apply(hdr, meta);
        }
        if (hdr.recirc.step == STEP_ENQUEUE) {
            Enqueue.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_DEQUEUE || hdr.recirc.step == STEP_SWAP) {
            Serve.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_START_REQUEST) {
            StartRequest.apply(hdr);
        } else if (hdr.recirc.step == STEP_ACKNOWLEDGE) {
            Acknowledge.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_CHECK_SEQUENCE) {
            CheckSequence.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_FORWARD_RESULTS) {
            ForwardResults.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_FORWARD_COMPLETION) {
            ForwardCompletion.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_REQUEUE) {
            Requeue.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_WAKE) {
            Wake.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_INSPECT_HEAD) {
            InspectHead.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_EVICT_HEAD) {
            EvictHead.apply(hdr, meta);
        } else if (hdr.recirc.step != STEP_DONE) {
            Sweep.apply(hdr, meta);
        }
        EndPass.apply(hdr, meta);
    }
}

PNA_NIC(FalconParser(), FalconPre(), Falcon(), FalconDeparser()) main;
