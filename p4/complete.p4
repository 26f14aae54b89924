// A brief COMPLETE, with which an executor reports on a task that it was assigned. The same packet
// may also ask for more tasks. For a full one, see calls.p4.

// Sends the completion on to the task's submitter, in the packet's first pass. If the submitter's
// port is 0, the completion is only counted.
control ForwardCompletion(inout headers_t hdr, inout metadata_t meta) {
    AddToTotal(completed) count;
    apply {
        count.apply(meta, 1);
        if (hdr.task.submitter_port != 0) {
            ReplyToSubmitter.apply(hdr, meta);
        }
    }
}
