// The tag policy: a task is eligible only for an executor that provides all of its required tags.
//
// A mismatch raises the task's mark. The next sweep returns marked tasks to their submitters, so a
// submitter learns why its task waits, and the tasks of a dead submitter do not stay forever. A
// task that reaches MARK_MAX slows every search, so CheckPolicy returns it without waiting.

const tags_t ALL_TAGS = 0xffffffffffffffff;

// Clears meta.is_eligible and raises the mark if the executor lacks a tag of the current task.
control CheckTags(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (hdr.recirc.mark != MARK_BRIEF) {
            RequireDisjoint.apply(hdr.detail.tags, hdr.recirc.missing_tags, meta.is_eligible);
            if (meta.is_eligible == 0 && hdr.recirc.mark != MARK_MAX) {
                hdr.recirc.mark = hdr.recirc.mark + 1;
            }
        }
    }
}

// STEP_INSPECT_HEAD. Chooses to evict the head of a queue if it has had a mismatch, and otherwise
// moves on to the next lower priority. Looking at heads is enough: every search starts at the head,
// so the tasks that were passed over collect there.
control InspectHead(inout headers_t hdr) {
    apply {
        if (hdr.recirc.mark >= MARK_MISMATCHED) {
            hdr.recirc.step = STEP_EVICT_HEAD;
        } else if (hdr.recirc.priority == 0) {
            hdr.recirc.step = STEP_DONE;
        } else {
            hdr.recirc.queues_left = hdr.recirc.priority;
        }
    }
}

// STEP_EVICT_HEAD. Returns the head that Fetch has taken to its submitter. Another packet may have
// taken the inspected task since the last pass. If the new head has had no mismatch, it is returned
// to be submitted again, and the remaining tasks are left for the next sweep.
control EvictHead(inout headers_t hdr, inout metadata_t meta) {
    apply {
        if (meta.has_task == 0) {
            hdr.recirc.step = STEP_DONE;
        } else if (hdr.recirc.mark >= MARK_MISMATCHED) {
            GiveUpTask.apply(hdr, meta, STATUS_UNSUITED);
            hdr.recirc.step = STEP_INSPECT_HEAD;
        } else {
            GiveUpTask.apply(hdr, meta, STATUS_NO_SLOT);
            hdr.recirc.step = STEP_DONE;
        }
    }
}
