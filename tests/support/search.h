/* A model checker for the compiled P4 program. It tries every order in which the passes of several
 * clients' packets can interleave, and checks invariants in each state.
 *
 * A client answers each reply at once, with a packet that may then be delayed for any time. A
 * submitter sends refused tasks again. An executor completes its task and asks for another. When no
 * packet is in flight and both tasks and requests wait, the control plane sends a LEAVE, which
 * offers the tasks to the parked requests again.
 *
 * An executor gives back each task that it gets ahead of its slots, and the submitter then sends it
 * to the head of its queue.
 *
 * With `drops`, one packet or reply may be dropped, at each place in each pass. When all is quiet
 * after that, the rings must be intact. The clients then time out, and send again what is missing,
 * and the control plane sends a SWEEP. */
#pragma once

#include "support/stepper.h"

/* The tasks of a submitter. */
struct search_list {
    uint16_t count;
    uint8_t priority;
    uint16_t node; /* their preferred node, or 0 */
    uint32_t tags;
    uint16_t cpus; /* that each needs, or 0 if they have no needs */
    uint16_t gpus;
};

struct search_executor {
    uint16_t slots;
    struct wire_place place;
    uint16_t ahead; /* the tasks that its first request wants beyond its slots */
    uint16_t cpus;  /* its room, or 0 if it states none */
    uint16_t gpus;
    uint16_t earlier_cpus; /* the room of one more request, which its first replaces; or 0 */
};

struct search_scenario {
    struct search_list lists[3];
    struct search_executor executors[3];
    bool sweep;         /* the control plane sends one SWEEP */
    bool leaver;        /* one more executor asks once, and leaves */
    uint32_t ring_size; /* the tasks that each queue holds; 0 means 2 */
    uint16_t node_limit;
    uint16_t rack_limit;
    bool drops;
    const char *sought; /* if not NULL, other violations are ignored */
};

/* The features to ask of a profile for a large scenario. Unless ALL_SCENARIOS is set, as by `make
 * simulate`, only the software profile has them. */
unsigned search_features_if_large(unsigned features);

/* Returns a scenario as it is if ALL_SCENARIOS is set, and otherwise with one task less in its
 * first list, which leaves far fewer states. */
struct search_scenario search_shortened(struct search_scenario scenario);

/* Returns "sound", or a description of the first violation that it finds. */
const char *search_check(struct search_scenario scenario, enum stepper_fault fault);
