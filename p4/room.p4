// The resource policy: a task that has needs is eligible only for an executor with room for them.
//
// Needs and room are each two words of fields, one field for each resource. Above each field is a
// guard bit, which is set in the room and clear in the needs. Subtracting the needs from the room
// clears the guard bit of each field that is too small, so one subtraction compares them all.
//
// A request ends with the first task that has needs. Its executor then books those needs, and asks
// again with the room that is left.

const amounts_t SIZES_GUARDS = 0x8000008000010000;   // above memory, time and cpus
const amounts_t COUNTS_GUARDS = 0x8080808080808080;  // above seven named amounts, and GPUs
const amounts_t CPUS_FIELD = 0xffff;                 // in the sizes
const amounts_t GPUS_FIELD = 0x7f;                   // in the counts

// Clears `flag` unless each field of `free` is at least that of `needs`. Without the branch, the
// compiler would spend three metadata fields on each use.
#define REQUIRE_FIELDS(free, needs, guards, flag)  \
    meta.spare = guards;                           \
    if (needs != 0) {                              \
        meta.spare = free - needs;                 \
    }                                              \
    meta.spare = meta.spare & guards;              \
    if (meta.spare != guards) {                    \
        flag = 0;                                  \
    }

// Clears `flag` unless the current request has room for these needs.
#define REQUIRE_ROOM(sizes, counts, flag)                             \
    REQUIRE_FIELDS(hdr.recirc.free_sizes, sizes, SIZES_GUARDS, flag)  \
    REQUIRE_FIELDS(hdr.recirc.free_counts, counts, COUNTS_GUARDS, flag)

// Moves the room of a new packet into hdr.recirc, so that the rest is laid out like a packet that
// states none. Such a packet has no room for any needs.
control TakeRoom(inout headers_t hdr) {
    apply {
        hdr.recirc.free_sizes = SIZES_GUARDS;
        hdr.recirc.free_counts = COUNTS_GUARDS;
        hdr.recirc.scope = SCOPE_ANY;
        hdr.recirc.replaces = 0;
        if (hdr.room.isValid() && hdr.udp.length >= LENGTH_NO_TASK + ROOM_LENGTH) {
            hdr.recirc.free_sizes = hdr.room.sizes | SIZES_GUARDS;
            hdr.recirc.free_counts = hdr.room.counts | COUNTS_GUARDS;
            hdr.recirc.scope = hdr.room.scope;
            hdr.recirc.replaces = hdr.room.replaces;
            hdr.falcon.kind = hdr.falcon.kind - KIND_ROOM;
            hdr.udp.length = hdr.udp.length - ROOM_LENGTH;
            hdr.room.setInvalid();
        }
    }
}

// Sets meta.is_sized, and clears meta.is_eligible if the current task is outside the request's
// scope, or has needs for which there is no room.
//
// Such a task is marked, so the next sweep returns it to its submitter. But it usually waits only
// for an executor to finish other tasks, so no number of mismatches returns it sooner.
control CheckRoom(inout headers_t hdr, inout metadata_t meta) {
    apply {
        meta.is_sized = 0;
        if (hdr.recirc.mark != MARK_BRIEF && hdr.detail.function == 0 &&
            hdr.detail.need_sizes != 0) {
            meta.is_sized = 1;
            if (meta.is_eligible == 1) {
                REQUIRE_ROOM(hdr.detail.need_sizes, hdr.detail.need_counts, meta.is_eligible)
                meta.spare = hdr.detail.need_counts & GPUS_FIELD;
                if (meta.spare == 0) {
                    if (hdr.recirc.scope == SCOPE_GPUS) {
                        meta.is_eligible = 0;
                    }
                } else if (meta.is_eligible == 0) {
                    hdr.recirc.passed_kinds = hdr.recirc.passed_kinds | PASSED_GPUS;
                }
                if (meta.is_eligible == 0) {
                    hdr.recirc.passed_kinds = hdr.recirc.passed_kinds | PASSED_SIZED;
                }
            }
            if (meta.is_eligible == 0) {
                hdr.recirc.mark = MARK_MISMATCHED;
            }
        } else if (hdr.recirc.scope != SCOPE_ANY) {
            meta.is_eligible = 0;
        }
    }
}

// Accounts for the task that has just been assigned. One without needs takes a cpu.
control UseRoom(inout headers_t hdr, inout metadata_t meta) {
    apply {
        hdr.recirc.tasks_wanted = hdr.recirc.tasks_wanted - 1;
        meta.spare = hdr.recirc.free_sizes & CPUS_FIELD;
        if (meta.is_sized == 1) {
            hdr.recirc.tasks_wanted = 0;
        } else if (meta.spare != 0) {
            hdr.recirc.free_sizes = hdr.recirc.free_sizes - 1;
        }
    }
}
