// Replies. A pass sends at most one. The controls here write it into hdr.falcon and the metadata,
// and the target's pipeline.p4 sends it.

// Replies to the current request, with its ticket and the number of tasks that it still wants.
control ReplyToExecutor(inout headers_t hdr, inout metadata_t meta, in opcode_t op, in kind_t kind,
                        in length_t length) {
    apply {
        hdr.falcon.op = op;
        hdr.falcon.kind = kind;
        hdr.falcon.count = hdr.recirc.tasks_wanted;
        hdr.falcon.ticket = hdr.recirc.executor_ticket;
        meta.has_reply = 1;
        meta.reply_addr = hdr.recirc.executor_addr;
        meta.reply_port = hdr.recirc.executor_port;
        meta.reply_length = length;
    }
}

// Sets the status of an ASSIGN or a PARKED.
control ReportSearch(inout headers_t hdr) {
    apply {
#if HAS_NEEDS
        hdr.falcon.status = hdr.recirc.passed_kinds | LACKS;
#else
        hdr.falcon.status = LACKS;
#endif
    }
}

// Sends a completion of the current task to its submitter, with the status that hdr.falcon has.
control ReplyToSubmitter(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.falcon.op = OP_COMPLETED;
        hdr.falcon.kind = KIND_BRIEF;
        hdr.falcon.count = 0;
        meta.has_reply = 1;
        meta.reply_addr = hdr.task.submitter_addr;
        meta.reply_port = hdr.task.submitter_port;
        meta.reply_length = LENGTH_BRIEF_TASK;
    }
}

// Makes the packet's last reply, which carries what is left of its payload: tasks or results. The
// caller gives it an address and a length.
control ReplyWithPayload(inout headers_t hdr, inout metadata_t meta, in opcode_t op) {
    apply {
        hdr.falcon.op = op;
        hdr.falcon.kind = hdr.recirc.sender_kind;
        hdr.task.setInvalid();
#if HAS_TAGS
        hdr.detail.setInvalid();
        hdr.call.setInvalid();
#endif
        hdr.recirc.step = STEP_DONE;
        meta.has_reply = 1;
    }
}

// Has the current task go back to its submitter at the end of the pass. `status` says why.
control GiveUpTask(inout headers_t hdr, inout metadata_t meta, in status_t status) {
    apply {
        hdr.falcon.status = status;
        meta.returns_task = 1;
    }
}

control ReturnToSubmitter(inout headers_t hdr, inout metadata_t meta) {
    apply {
        COUNT(returned);
        ReplyToSubmitter.apply(hdr, meta);
    }
}
