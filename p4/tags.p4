// Required tags. A task that an executor cannot take is passed over, and marked. The next sweep
// sends it home, so that its submitter learns why it waits, and a dead one's tasks do not stay.
// One that many requests have had to pass is sent home at once, as it slows them all.

// Clears meta.found if the executor lacks a tag of the task in hand.
control JudgeTags(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.loop.mark != KIND_BRIEF && (hdr.detail.tags & hdr.loop.lacks) != 0) {
            if (hdr.loop.mark != MARK_OBSTRUCTING) {
                hdr.loop.mark = hdr.loop.mark + 1;
            }
            meta.found = 0;
        }
    }
}

// STEP_INSPECT. A search passes over all that is ahead of a task, so marked tasks gather at the
// head.
control Inspect(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.loop.level = hdr.loop.open - 1;
        QueuePeek.apply(hdr, meta);
        if (hdr.loop.mark >= MARK_UNSUITED) {
            hdr.loop.step = STEP_EVICT;
        } else if (hdr.loop.level == 0) {
            hdr.loop.step = STEP_END;
        } else {
            hdr.loop.open = hdr.loop.level;
        }
    }
}

// STEP_EVICT. If a request has come between, the head is another task. That is sent home to be
// submitted again, and the rest is left to the next sweep.
control Evict(inout headers_t hdr, inout metadata_t meta) {
    apply {
        QueueRetrieve.apply(hdr, meta);
        hdr.loop.step = STEP_END;
        if (meta.found == 1) {
            meta.word8 = STATUS_NO_SLOT;
            if (hdr.loop.mark >= MARK_UNSUITED) {
                meta.word8 = STATUS_UNSUITED;
                hdr.loop.step = STEP_INSPECT;
            }
            SendHome.apply(hdr, meta, meta.word8);
        }
    }
}
