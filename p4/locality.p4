// The locality policy, known as delay scheduling. A task may prefer the nodes that hold its data.
// At first it is eligible only on those nodes. After node_limit skips it is also eligible in their
// racks, and after rack_limit skips it is eligible everywhere.

const locality_t LOCALITY_NODE = 0;
const locality_t LOCALITY_RACK = 1;
const locality_t LOCALITY_REMOTE = 2;

// Records the rack of the current request's node.
control LearnRack(in headers_t hdr) {
    apply {
        rack_of_node0.write(hdr.recirc.executor_node, hdr.recirc.executor_rack);
        rack_of_node1.write(hdr.recirc.executor_node, hdr.recirc.executor_rack);
        rack_of_node2.write(hdr.recirc.executor_node, hdr.recirc.executor_rack);
    }
}

// Sets meta.locality to LOCALITY_RACK if `node` is in the executor's rack.
#define MATCH_RACK(rack_of_node, node)                      \
    meta.preferred_rack = rack_of_node.read(node);          \
    if (meta.preferred_rack == hdr.recirc.executor_rack) {  \
        meta.locality = LOCALITY_RACK;                      \
    }

// Sets meta.locality by comparing the executor with the current task's preferred nodes. An executor
// with rack 0 is in no rack.
control ClassifyLocality(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.locality = LOCALITY_REMOTE;
        if (hdr.task.node0 == hdr.recirc.executor_node ||
            hdr.task.node1 == hdr.recirc.executor_node ||
            hdr.task.node2 == hdr.recirc.executor_node) {
            meta.locality = LOCALITY_NODE;
        } else if (hdr.recirc.executor_rack != 0) {
            MATCH_RACK(rack_of_node0, hdr.task.node0)
            MATCH_RACK(rack_of_node1, hdr.task.node1)
            MATCH_RACK(rack_of_node2, hdr.task.node2)
        }
    }
}

// Clears meta.is_eligible if the current task should wait for a nearer executor, and counts a skip.
// A request for several tasks searches once for each, and so meets the same tasks again. That must
// count as one skip, so the tasks that its previous search passed over are not counted again.
control CheckLocality(inout headers_t hdr, inout metadata_t meta) {
    apply {
        ClassifyLocality.apply(hdr, meta);
        meta.skip_limit = 0;
        if (meta.locality == LOCALITY_RACK) {
            meta.skip_limit = node_limit.read(0);
        } else if (meta.locality == LOCALITY_REMOTE) {
            meta.skip_limit = rack_limit.read(0);
        }
        if (hdr.task.skips < meta.skip_limit) {
            meta.is_eligible = 0;
            if (hdr.recirc.tasks_passed >= hdr.recirc.tasks_passed_before) {
                hdr.task.skips = hdr.task.skips + 1;
                COUNT(skipped, 1);
            }
        } else if (meta.locality == LOCALITY_NODE) {
            COUNT(placed_node, 1);
        } else if (meta.locality == LOCALITY_RACK) {
            COUNT(placed_rack, 1);
        } else {
            COUNT(placed_remote, 1);
        }
    }
}
