// A list of tasks. Every task goes through its queue, and is then offered to the requests that
// wait, oldest first, until one takes a task.

const bit<32> HALF_OF_32_BITS = 0x7fffffff;

// STEP_WAKE. An executor that lacks the new task's tags has seen all the others, and is parked
// again without a search.
control Wake(inout headers_t hdr, inout metadata_t meta) {
    apply {
        WaitersVisit.apply(hdr, meta);
        if (meta.found == 0) {
            GO_ON_WITH_LIST(hdr.loop.step)
        } else {
            if ((hdr.loop.needs & hdr.loop.lacks) != 0) {
                hdr.loop.open = 0;
            }
            hdr.loop.step = STEP_TAKE;
            hdr.loop.resume = STEP_WAKE;
            if (hdr.loop.unvisited == 0) {
                GO_ON_WITH_LIST(hdr.loop.resume)
            }
        }
    }
}

// STEP_CHECK. An executor starts a call without asking its submitter, so a list that the network
// has duplicated must not be queued twice. One that is overtaken, or is meant for an earlier run of
// the switch, is refused too.
control CheckSequence(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.word32 = epoch.read(0);
        meta.word64 = hdr.head.job & (SEQUENCES - 1);
        hdr.loop.accepted = call_sequence.read(meta.word64);
        hdr.loop.step = STEP_ADD;
        if (hdr.falcon.status == LIST_HAS_CALLS) {
            hdr.loop.is_repeat = 1;
            hdr.loop.step = STEP_ACKNOWLEDGE;
            meta.pointer = hdr.falcon.rack_or_retrieve_ptr - hdr.loop.accepted;
            meta.pointer = meta.pointer - 1;
            if (hdr.falcon.node_or_add_ptr == meta.word32) {
                if (meta.pointer < HALF_OF_32_BITS) {
                    hdr.loop.accepted = hdr.falcon.rack_or_retrieve_ptr;
                    call_sequence.write(meta.word64, hdr.loop.accepted);
                    hdr.loop.is_repeat = 0;
                    hdr.loop.step = STEP_ADD;
                }
            }
        }
    }
}

// STEP_ADD
control Submit(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueueAdd.apply(hdr, meta);
        if (meta.found == 1) {
            hdr.loop.left = hdr.loop.left - 1;
            hdr.loop.unvisited = WAITERS_SIZE;
            Wake.apply(hdr, meta);
            COUNT(enqueued, 1);
        } else {
            hdr.loop.step = STEP_ACKNOWLEDGE;
        }
    }
}

// STEP_ACKNOWLEDGE. Returns the tasks still in the list, and says where their queue stands.
control Acknowledge(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.loop.level = hdr.loop.sender_priority;
        QueuePeek.apply(hdr, meta);
        hdr.falcon.node_or_add_ptr = meta.limit;
        hdr.falcon.rack_or_retrieve_ptr = meta.pointer;
        meta.word64 = (bit<64>)hdr.loop.accepted;
        meta.word64 = meta.word64 << 32;
        hdr.falcon.tags_or_oldest = (bit<64>)hdr.loop.origin;
        hdr.falcon.tags_or_oldest = hdr.falcon.tags_or_oldest | meta.word64;
        hdr.falcon.status = 0;
        meta.word16 = rack_limit.read(0);
        if (meta.word16 != 0) {
            hdr.falcon.status = ACK_LOCALITY;
        }
        hdr.falcon.priority_or_epoch = epoch.read(0);
        meta.word32 = (bit<32>)hdr.loop.left;
        if (hdr.loop.is_repeat == 0) {
            COUNT(rejected, meta.word32);
        } else {
            COUNT(repeated, meta.word32);
        }
        hdr.falcon.ticket = hdr.loop.sender_ticket;
        hdr.falcon.count = hdr.loop.left;
        meta.word16 = hdr.loop.left << BRIEF_TASK_LOG2;
        if (hdr.loop.sender_kind == KIND_FULL) {
            meta.word16 = hdr.loop.left << FULL_TASK_LOG2;
        }
        meta.word16 = meta.word16 + BARE_LENGTH;
        ReplyWithRest.apply(hdr, meta, OP_ACK, hdr.loop.sender_addr, hdr.loop.sender_port,
                            meta.word16);
    }
}
