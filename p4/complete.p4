// The steps of a COMPLETE, with which an executor reports on tasks that it was assigned. The same
// packet may also ask for more tasks.

// STEP_FORWARD_COMPLETION. Sends a brief COMPLETE on to the task's submitter, and then serves its
// request. If the submitter's port is 0, the completion is only counted.
control ForwardCompletion(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(completed, 1);
        if (hdr.task.submitter_port != 0) {
            hdr.falcon.count = 0;
            Reply.apply(hdr, meta, OP_COMPLETED, KIND_BRIEF, hdr.task.submitter_addr,
                        hdr.task.submitter_port, LENGTH_BRIEF_TASK);
        }
        hdr.recirc.step = STEP_DONE;
        if (hdr.recirc.tasks_requested != 0 || hdr.recirc.replaces == 1) {
            hdr.recirc.step = STEP_START_REQUEST;
        }
    }
}

// STEP_FORWARD_RESULTS. Sends a full COMPLETE on to the submitter. It holds a batch of function
// results of one job, which the switch does not read. Its request has been served already.
control ForwardResults(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(completed, (count_t)hdr.payload_task.result_count);
        hdr.falcon.status = hdr.recirc.sender_status;
        hdr.falcon.count = 0;
        ReplyWithPayload.apply(hdr, meta, OP_COMPLETED, hdr.payload_task.submitter_addr,
                               hdr.payload_task.submitter_port, hdr.recirc.sender_length);
    }
}
