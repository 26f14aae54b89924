// The locality policy: delay scheduling. A task waits for a node that holds its data until it has
// been skipped node_limit times, and for that node's rack until rack_limit.

const bit<8> REACH_NODE = 0;
const bit<8> REACH_RACK = 1;
const bit<8> REACH_REMOTE = 2;

// STEP_LEARN. Makes the sender the packet's executor, and notes its rack.
control LearnRack(inout headers_t hdr) {
    apply {
        hdr.loop.asking = 1;
        hdr.loop.executor_addr = hdr.loop.sender_addr;
        hdr.loop.executor_port = hdr.loop.sender_port;
        hdr.loop.executor_ticket = hdr.loop.sender_ticket;
        hdr.loop.wanted = hdr.loop.left;
        hdr.loop.node = (bit<16>)hdr.falcon.node_or_add_ptr;
        hdr.loop.rack = (bit<16>)hdr.falcon.rack_or_retrieve_ptr;
        hdr.loop.lacks = hdr.falcon.tags_or_oldest ^ 0xffffffffffffffff;
        rack_of_node0.write(hdr.loop.node, hdr.loop.rack);
        rack_of_node1.write(hdr.loop.node, hdr.loop.rack);
        rack_of_node2.write(hdr.loop.node, hdr.loop.rack);
        START_SERVING
        hdr.loop.step = STEP_TAKE;
    }
}

#define LOOK_IN_RACK(racks, node)          \
    meta.word16 = racks.read(node);        \
    if (meta.word16 == hdr.loop.rack) {    \
        meta.reach = REACH_RACK;           \
    }

// Sets meta.reach to how far the executor is from the data of the task in hand. Rack 0 is none.
control MeasureReach(in headers_t hdr, inout metadata_t meta) {
    apply {
        meta.reach = REACH_REMOTE;
        if (hdr.task.node0 == hdr.loop.node || hdr.task.node1 == hdr.loop.node ||
            hdr.task.node2 == hdr.loop.node) {
            meta.reach = REACH_NODE;
        } else if (hdr.loop.rack != 0) {
            LOOK_IN_RACK(rack_of_node0, hdr.task.node0)
            LOOK_IN_RACK(rack_of_node1, hdr.task.node1)
            LOOK_IN_RACK(rack_of_node2, hdr.task.node2)
        }
    }
}

// Clears meta.found if the task in hand should wait for a nearer executor. A request for several
// slots comes by it once for each, and is only one chance.
control JudgeLocality(inout headers_t hdr, inout metadata_t meta) {
    apply {
        MeasureReach.apply(hdr, meta);
        meta.word16 = 0;
        if (meta.reach == REACH_RACK) {
            meta.word16 = node_limit.read(0);
        } else if (meta.reach == REACH_REMOTE) {
            meta.word16 = rack_limit.read(0);
        }
        if (hdr.task.skips < meta.word16) {
            meta.found = 0;
            if (hdr.loop.passed >= hdr.loop.seen) {
                hdr.task.skips = hdr.task.skips + 1;
                COUNT(skipped, 1);
            }
        } else if (meta.reach == REACH_NODE) {
            COUNT(placed_node, 1);
        } else if (meta.reach == REACH_RACK) {
            COUNT(placed_rack, 1);
        } else {
            COUNT(placed_remote, 1);
        }
    }
}
