// Function calls, which travel inside their tasks, and whose results return through the switch.

// An executor starts a call without asking the submitter, so a list of calls that the network has
// duplicated must not be queued twice. Such a list is accepted only if it has this switch's epoch,
// and a later sequence number than the job's last accepted list. That also refuses a list that was
// overtaken, or was meant for an earlier run of the switch.
control CheckSequence(inout headers_t hdr) {
    Read32(epoch) read_epoch;
    ReadSequence(call_sequence) read_last;
    AdvanceIfLater(call_sequence) advance;
    epoch_t own_epoch;
    job_t   cell;
    flag_t  is_later;
    apply {
        read_epoch.apply(own_epoch);
        cell = hdr.payload_task.job & (job_t)(SEQUENCE_CELLS - 1);
        is_later = 0;
        if (hdr.falcon.status == STATUS_HAS_CALLS && hdr.submit.epoch == own_epoch) {
            advance.apply(cell, hdr.submit.sequence, hdr.recirc.last_sequence, is_later);
        } else {
            read_last.apply(cell, hdr.recirc.last_sequence);
        }
        if (hdr.falcon.status == STATUS_HAS_CALLS && is_later == 0) {
            hdr.recirc.is_duplicate = 1;
            hdr.recirc.step = STEP_ACKNOWLEDGE;
        }
    }
}

// STEP_FORWARD_RESULTS. Sends a full COMPLETE on to the submitter. It holds a batch of function
// results of one job, which the switch does not read. Its request has been served already.
control ForwardResults(inout headers_t hdr, inout metadata_t meta) {
    AddToTotal(completed) count;
    apply {
        count.apply(meta, hdr.batch.results);
        hdr.falcon.status = hdr.recirc.sender_status;
        hdr.falcon.count = 0;
        meta.reply_addr = hdr.batch.submitter_addr;
        meta.reply_port = hdr.batch.submitter_port;
        meta.reply_length = hdr.recirc.sender_length;
        ReplyWithPayload.apply(hdr, meta, OP_COMPLETED);
    }
}
