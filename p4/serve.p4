// Serving an executor: the search, from the highest priority down, for the oldest task that suits
// it. A request is parked in the pass that finds no queue left, so while every task suits every
// executor, none can slip in between the two.

// A packet that has made this many swaps starts no new search, which bounds its passes.
const bit<32> SWAPS_MAX = QUEUE_SIZE;

// A request that does not fit gets no answer, so its executor backs off before it asks again.
control Park(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersAdd.apply(hdr, meta);
        if (meta.found == 0) {
            COUNT(unparked, 1);
        } else if (hdr.loop.asking == 1) {
            ReplyToExecutor.apply(hdr, meta, OP_PARKED, KIND_BRIEF, BARE_LENGTH);
        }
        hdr.loop.step = hdr.loop.resume;
    }
}

control Assign(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(dispatched, 1);
        hdr.loop.wanted = hdr.loop.wanted - 1;
        if (hdr.loop.mark == KIND_BRIEF) {
            ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, KIND_BRIEF, BRIEF_LENGTH);
        } else {
            ReplyToExecutor.apply(hdr, meta, OP_ASSIGN, KIND_FULL, FULL_LENGTH);
        }
        if (hdr.loop.resume == STEP_WAKE) {  // the new task needs no more offers
            GO_ON_WITH_LIST(hdr.loop.resume)
        }
        hdr.loop.open = PRIORITIES;
        hdr.loop.seen = hdr.loop.passed;
        hdr.loop.passed = 0;
        hdr.loop.step = STEP_TAKE;
        if (hdr.loop.wanted == 0) {
            hdr.loop.step = hdr.loop.resume;
        }
    }
}

// Gives the executor the task in hand, unless a policy objects.
control Judge(inout headers_t hdr, inout metadata_t meta) {
    apply {
        JudgeTags.apply(hdr, meta);
        if (meta.found == 1 && hdr.task.node0 != 0) {
            JudgeLocality.apply(hdr, meta);
        }
        if (meta.found == 1) {
            Assign.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_TAKE && hdr.loop.mark == MARK_OBSTRUCTING) {
            hdr.loop.swaps = hdr.loop.swaps + 1;
            SendHome.apply(hdr, meta, STATUS_UNSUITED);
        } else {
            hdr.loop.swaps = hdr.loop.swaps + 1;
            hdr.loop.passed = hdr.loop.passed + 1;
            hdr.loop.step = STEP_SWAP;
        }
    }
}

// STEP_TAKE and STEP_SWAP
control Serve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.loop.step == STEP_SWAP) {
            QueueSwap.apply(hdr, meta);
        } else if (hdr.loop.swaps < SWAPS_MAX || hdr.loop.open != PRIORITIES) {
            QueueRetrieve.apply(hdr, meta);
        }
        if (meta.found == 1) {
            Judge.apply(hdr, meta);
        } else if (hdr.loop.step == STEP_SWAP) {
            hdr.loop.step = STEP_PUT_BACK;
        } else {
            Park.apply(hdr, meta);
        }
    }
}

// STEP_PUT_BACK. The ring is full only if other packets have filled it during the search.
control PutBack(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueuePutBack.apply(hdr, meta);
        if (meta.found == 0) {
            SendHome.apply(hdr, meta, STATUS_NO_SLOT);
        }
        hdr.loop.open = hdr.loop.level;
        hdr.loop.step = STEP_TAKE;
    }
}
