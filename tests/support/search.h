/* Searches every order in which the passes of several clients' packets can follow one another in
 * the compiled program.
 *
 * A client answers a reply at once, with a packet that may then be delayed for any time: a
 * submitter sends refused tasks again, and an executor completes its task and asks for another.
 * When all is still and both tasks and slots wait, the control plane makes an offer. */
#pragma once

#include "support/stepper.h"

/* The tasks of a submitter. */
struct search_list {
    uint16_t count;
    uint8_t priority;
    uint16_t node; /* that they prefer */
    uint32_t tags;
};

struct search_executor {
    uint16_t slots;
    struct wire_place place;
};

struct search_scenario {
    struct search_list lists[3];
    struct search_executor executors[3];
    bool sweep;
    bool leaver;   /* one more executor asks once, and leaves */
    uint32_t ring; /* 0 is 2 */
    uint16_t node_limit;
    uint16_t rack_limit;
    const char *sought; /* the only verdict that counts, or NULL */
};

/* Returns "sound", or what can go wrong. */
const char *search_check(struct search_scenario scenario, enum stepper_fault fault);
