// Falcon's task scheduler. Submitters send lists of tasks, and executors send requests for tasks.
// The switch queues both in registers, and answers each request with the oldest eligible task of
// the highest priority. See "THE SCHEDULER" in falcon-architecture(7).
//
// A packet is admitted in its first pass through the pipeline. It then does one step in each pass,
// and recirculates until its work is done. hdr.recirc.step says which step comes next:
//
//   SUBMIT    ENQUEUE for each task, with WAKE and DEQUEUE if requests are parked; ACKNOWLEDGE
//   REQUEST   DEQUEUE for each task wanted, with SWAP and REQUEUE to pass over tasks
//   COMPLETE  the steps of a REQUEST if it wants tasks; FORWARD_RESULTS if it has results
//   LEAVE     LEAVE for each parked request
//   SWEEP     EXPIRE for each parked request; INSPECT_HEAD and EVICT_HEAD for each queue
//
// A pass has two halves. Fetch moves tasks and requests in and out of the rings. Decide applies the
// policies, writes the reply and chooses the next step. On a Tofino they are ingress and egress.
// The first pass has Admit in the place of Fetch.
//
// The compiler is given a file of profiles/, which chooses features and sizes and includes this
// one. Its include path names a target's folder, pna/ or tofino/, which has the files in <angle
// brackets> below. After a change, run `make p4`.

#if (HAS_CALLS && !HAS_TAGS) || (HAS_NEEDS && !HAS_CALLS)
#error "calls travel with tags, and needs in the place of a call"
#endif

#include <core.p4>

#include "protocol.p4"
#include "cells.p4"

#include <target.p4>

#include "state.p4"

#include <arithmetic.p4>
#include <operations.p4>

#include "parser.p4"
#include "registers.p4"

#include "queue.p4"
#include "reply.p4"
#include "waiters.p4"

#include "locality.p4"
#if HAS_TAGS
#include "tags.p4"
#endif
#if HAS_CALLS
#include "calls.p4"
#endif
#if HAS_NEEDS
#include "room.p4"
#endif

#include "admit.p4"
#include "complete.p4"
#include "serve.p4"
#include "submit.p4"
#include "sweep.p4"

control Fetch(inout headers_t hdr, inout metadata_t meta) {
    apply {
        AccessQueue.apply(hdr, meta);
        ChooseWaitersUse.apply(hdr, meta);
        if (!SKIPS_IDLE_WORK || meta.waiters_use != RING_UNUSED) {
            AccessWaiters.apply(hdr, meta);
        }
        if (hdr.recirc.step == STEP_ACKNOWLEDGE) {
            ReportQueue.apply(hdr, meta);
        }
    }
}

control Decide(inout headers_t hdr, inout metadata_t meta) {
    apply {
        AccessRacks.apply(hdr, meta);
        if (meta.pass == PASS_FIRST) {
            if (hdr.falcon.op == OP_COMPLETE && hdr.falcon.kind == KIND_BRIEF) {
                ForwardCompletion.apply(hdr, meta);
            }
        } else if (hdr.recirc.step == STEP_ENQUEUE || hdr.recirc.step == STEP_WAKE) {
            Offer.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_DEQUEUE || hdr.recirc.step == STEP_SWAP) {
            Serve.apply(hdr, meta);
        } else if (hdr.recirc.step == STEP_ACKNOWLEDGE) {
            Acknowledge.apply(hdr, meta);
#if HAS_CALLS
        } else if (hdr.recirc.step == STEP_FORWARD_RESULTS) {
            ForwardResults.apply(hdr, meta);
#endif
        } else if (hdr.recirc.step == STEP_REQUEUE) {
            Requeue.apply(hdr, meta);
#if HAS_TAGS
        } else if (hdr.recirc.step == STEP_INSPECT_HEAD) {
            InspectHead.apply(hdr);
        } else if (hdr.recirc.step == STEP_EVICT_HEAD) {
            EvictHead.apply(hdr, meta);
#endif
        } else {
            Sweep.apply(hdr, meta);
        }
        if (meta.returns_task == 1) {
            ReturnToSubmitter.apply(hdr, meta);
        }
    }
}

#include <pipeline.p4>
