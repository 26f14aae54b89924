/* Makes the P4 program on DPDK stop after each pass. The caller then holds the recirculating
 * packet, and can delay it or drop it, as an ASIC may. */
#pragma once

#include "support/rig.h"

/* Where an ASIC can drop a packet. Only Fetch changes the rings, so those changes stand. */
enum passes_drop {
    PASSES_NO_DROP,
    PASSES_DROP_BETWEEN_HALVES, /* there is no reply, and no next pass */
    PASSES_DROP_AFTER_DECIDE,   /* the reply leaves, and there is no next pass */
    PASSES_DROP_REPLY,          /* the packet goes on */
    PASSES_OUTCOMES,
};

static inline bool passes_keeps_reply(enum passes_drop drop)
{
    return drop == PASSES_NO_DROP || drop == PASSES_DROP_AFTER_DECIDE;
}

static inline bool passes_keeps_packet(enum passes_drop drop)
{
    return drop == PASSES_NO_DROP || drop == PASSES_DROP_REPLY;
}

/* Rewrites the program. It gains two registers, at the front of its list. */
void passes_separate(struct spec *spec);

/* Puts a register first in the list, where DPDK finds it soonest. */
void passes_add_register(struct spec *spec, char *name, size_t size);

/* Starts a rig with `rig_profile`, rewritten like that. */
void passes_start(struct rig *rig);

/* What leaves a pass. A frame of size 0 is absent. */
struct passes_output {
    struct passes_frame {
        size_t size;
        char bytes[2 * FRAME_SIZE_MAX];
    } reply, next;
};

void passes_run(struct engine *engine, struct span frame, bool is_recirculated,
                struct passes_output *output);
