// The ring of tasks.

const bit<32> QUEUE_INDEX_MASK = QUEUE_SIZE - 1;

// Moves the head of the packet's list into the queue, if there is room. The task's home is the
// packet's source, whatever the list says.
control QueueAdd(inout headers_t hdr, inout metadata_t meta, out bool added) {
    apply {
        added = false;
        bit<32> limit = queue_limit.read(0);
        meta.held = queued.read(0);
        if (meta.held < limit) {
            queued.write(0, meta.held + 1);
            FETCH_ADD(add_ptr, meta.index, 1);
            meta.index = meta.index & QUEUE_INDEX_MASK;
            task_job.write(meta.index, hdr.head.job);
            task_serial.write(meta.index, hdr.head.serial);
            task_home_addr.write(meta.index, hdr.loop.sender_addr);
            task_home_port.write(meta.index, hdr.loop.sender_port);
            task_claim_port.write(meta.index, hdr.head.claim_port);
            task_place.write(meta.index, hdr.head.place);
            hdr.head.setInvalid();
            added = true;
        }
    }
}

// Moves the oldest task into the reply. There was none if meta.held is 0.
control QueueRetrieve(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.held = queued.read(0);
        if (meta.held != 0) {
            queued.write(0, meta.held - 1);
            FETCH_ADD(retrieve_ptr, meta.index, 1);
            meta.index = meta.index & QUEUE_INDEX_MASK;
            hdr.task.job = task_job.read(meta.index);
            hdr.task.serial = task_serial.read(meta.index);
            hdr.task.home_addr = task_home_addr.read(meta.index);
            hdr.task.home_port = task_home_port.read(meta.index);
            hdr.task.claim_port = task_claim_port.read(meta.index);
            hdr.task.place = task_place.read(meta.index);
        }
    }
}
