/* The compiled P4 program on DPDK, cut down for an exhaustive search: its rings are small, it runs
 * one pass at a time, and its registers can be saved and restored. */
#pragma once

#include "support/rig.h"

enum { STEPPER_QUEUE_SIZE = 2, STEPPER_WAITERS_SIZE = 4, STEPPER_CELLS_MAX = 40 };

/* A fault to plant in the program. */
enum stepper_fault { FAULT_NONE, FAULT_NO_FULL_GUARD, FAULT_NO_EMPTY_GUARD, FAULT_NO_WAKING };

/* The registers that decide what the program does; totals are left out. */
struct stepper_registers {
    uint32_t cells[STEPPER_CELLS_MAX];
};

struct stepper_packet {
    uint16_t size;
    bool recirculated;
    char frame[269]; /* with a list of three, and so that the struct has no padding */
};

struct stepper_result {
    bool replied;
    struct rig_reply reply;
    struct stepper_packet again; /* of size 0 unless the packet recirculates */
};

struct engine *stepper_create(enum stepper_fault fault);

void stepper_save(struct engine *engine, struct stepper_registers *registers);

/* `held` is what the engine holds now. */
void stepper_restore(struct engine *engine, const struct stepper_registers *held,
                     const struct stepper_registers *wanted);

void stepper_pass(struct engine *engine, const struct stepper_packet *packet,
                  struct stepper_result *result);
