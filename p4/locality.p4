// The locality policy, known as delay scheduling. A task may prefer the nodes that hold its data.
// At first it is eligible only on those nodes. After node_limit skips it is also eligible in their
// racks, and after rack_limit skips it is eligible everywhere.

typedef bit<8> locality_t;
const locality_t LOCALITY_NODE = 0;
const locality_t LOCALITY_RACK = 1;
const locality_t LOCALITY_REMOTE = 2;

// Reads the limits. Then it records the rack of a new request's node, or looks up those of the
// nodes that the current task prefers.
control AccessRacks(in headers_t hdr, inout metadata_t meta) {
    Read16(node_limit) read_node_limit;
    Read16(rack_limit) read_rack_limit;
    Record(rack_of_node0) record0;
    Record(rack_of_node1) record1;
    Record(rack_of_node2) record2;
    LookUp(rack_of_node0) look_up0;
    LookUp(rack_of_node1) look_up1;
    LookUp(rack_of_node2) look_up2;
    apply {
        read_node_limit.apply(meta.node_limit);
        read_rack_limit.apply(meta.rack_limit);
        if (meta.pass == PASS_FIRST && hdr.recirc.step == STEP_DEQUEUE) {
            record0.apply(hdr.recirc.executor_node, hdr.recirc.executor_rack);
            record1.apply(hdr.recirc.executor_node, hdr.recirc.executor_rack);
            record2.apply(hdr.recirc.executor_node, hdr.recirc.executor_rack);
        } else if (!SKIPS_IDLE_WORK || hdr.task.node0 != 0) {
            look_up0.apply(hdr.task.node0, meta.rack0);
            look_up1.apply(hdr.task.node1, meta.rack1);
            look_up2.apply(hdr.task.node2, meta.rack2);
        }
    }
}

// Compares the executor with the current task's preferred nodes. Rack 0 is no rack.
control ClassifyLocality(in headers_t hdr, in metadata_t meta, out locality_t locality) {
    apply {
        if (hdr.task.node0 == hdr.recirc.executor_node) {
            locality = LOCALITY_NODE;
        } else if (hdr.task.node1 == hdr.recirc.executor_node) {
            locality = LOCALITY_NODE;
        } else if (hdr.task.node2 == hdr.recirc.executor_node) {
            locality = LOCALITY_NODE;
        } else if (hdr.recirc.executor_rack == 0) {
            locality = LOCALITY_REMOTE;
        } else if (meta.rack0 == hdr.recirc.executor_rack) {
            locality = LOCALITY_RACK;
        } else if (meta.rack1 == hdr.recirc.executor_rack) {
            locality = LOCALITY_RACK;
        } else if (meta.rack2 == hdr.recirc.executor_rack) {
            locality = LOCALITY_RACK;
        } else {
            locality = LOCALITY_REMOTE;
        }
    }
}

// Clears meta.is_eligible if the current task should wait for a nearer executor, and counts a skip.
// A request for several tasks searches once for each, and so meets the same tasks again. That must
// count as one skip, so the tasks that its previous search passed over are not counted again.
control CheckLocality(inout headers_t hdr, inout metadata_t meta) {
    locality_t locality;
    count_t    newly_passed;
    apply {
        Subtract.apply(hdr.recirc.tasks_passed, hdr.recirc.tasks_passed_before, newly_passed);
        SubtractOrZero.apply(meta.node_limit, hdr.task.skips);  // the skips that are left
        SubtractOrZero.apply(meta.rack_limit, hdr.task.skips);
        ClassifyLocality.apply(hdr, meta, locality);
        if (locality == LOCALITY_NODE) {
            COUNT(placed_node);
        } else if (locality == LOCALITY_RACK && meta.node_limit == 0) {
            COUNT(placed_rack);
        } else if (locality == LOCALITY_REMOTE && meta.rack_limit == 0) {
            COUNT(placed_remote);
        } else {
            meta.is_eligible = 0;
            if (newly_passed <= HALF_RANGE) {
                hdr.task.skips = hdr.task.skips + 1;
                COUNT(skipped);
            }
        }
    }
}
