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

// Clears `fits` unless each field of `free` is at least that of `needs`.
control RequireFields(in amounts_t free, in amounts_t needs, inout amounts_t spare,
                      inout flag_t fits)(amounts_t guards) {
    apply {
        spare = guards;
        if (needs != 0) {  // without this branch, the compiler would add metadata at each use
            spare = free - needs;
        }
        spare = spare & guards;
        if (spare != guards) {
            fits = 0;
        }
    }
}

// Keeps the room of a new request. One that states none has no room for any needs.
control SaveRoom(inout headers_t hdr) {
    apply {
        if (hdr.room.isValid()) {
            hdr.recirc.free_sizes = hdr.room.sizes | SIZES_GUARDS;
            hdr.recirc.free_counts = hdr.room.counts | COUNTS_GUARDS;
            hdr.recirc.scope = hdr.room.scope;
            if (hdr.room.replaces == 1) {
                ReplaceWaiters.apply(hdr);
            }
        } else {
            hdr.recirc.free_sizes = SIZES_GUARDS;
            hdr.recirc.free_counts = COUNTS_GUARDS;
            hdr.recirc.scope = SCOPE_ANY;
        }
    }
}

// Sets meta.is_sized, and clears meta.is_eligible if the current task is outside the request's
// scope, or has needs for which there is no room.
//
// Such a task is marked, so the next sweep returns it to its submitter. But it usually waits only
// for an executor to finish other tasks, so no number of mismatches returns it sooner.
control CheckRoom(inout headers_t hdr, inout metadata_t meta) {
    RequireFields(SIZES_GUARDS) require_sizes;
    RequireFields(COUNTS_GUARDS) require_counts;
    apply {
        meta.is_sized = 0;
        if (hdr.recirc.mark != MARK_BRIEF && hdr.call.function == 0 && hdr.call.need_sizes != 0) {
            meta.is_sized = 1;
            if (meta.is_eligible == 1) {
                require_sizes.apply(hdr.recirc.free_sizes, hdr.call.need_sizes, meta.spare,
                                    meta.is_eligible);
                require_counts.apply(hdr.recirc.free_counts, hdr.call.need_counts, meta.spare,
                                     meta.is_eligible);
                if ((hdr.call.need_counts & GPUS_FIELD) == 0) {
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

// Clears meta.is_eligible if the current request could not take the task that STEP_WAKE offers.
control CheckRoomForNewTask(in headers_t hdr, inout metadata_t meta) {
    RequireFields(SIZES_GUARDS) require_sizes;
    RequireFields(COUNTS_GUARDS) require_counts;
    apply {
        require_sizes.apply(hdr.recirc.free_sizes, hdr.recirc.new_task_sizes, meta.spare,
                            meta.is_eligible);
        require_counts.apply(hdr.recirc.free_counts, hdr.recirc.new_task_counts, meta.spare,
                             meta.is_eligible);
        if (hdr.recirc.scope != SCOPE_ANY && hdr.recirc.new_task_sizes == 0) {
            meta.is_eligible = 0;
        }
    }
}

// Accounts for the task that has just been assigned. One without needs takes a cpu.
control UseRoom(inout headers_t hdr, in metadata_t meta) {
    apply {
        if (meta.is_sized == 1) {
            hdr.recirc.tasks_wanted = 0;
        } else if ((hdr.recirc.free_sizes & CPUS_FIELD) != 0) {
            hdr.recirc.free_sizes = hdr.recirc.free_sizes - 1;
        }
    }
}
