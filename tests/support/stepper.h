/* The compiled P4 program on DPDK, cut down for an exhaustive search: its rings are small, it runs
 * one pass at a time, and its registers can be saved and restored. */
#pragma once

#include "support/rig.h"

enum {
    STEPPER_WAITERS_SIZE = 4,
    STEPPER_CELLS_MAX = 128,
    STEPPER_LOOP_MAX = 96,
    STEPPER_STEPS = 16
};

/* A fault to plant in the program. */
enum stepper_fault {
    FAULT_NONE,
    FAULT_NO_FULL_GUARD,
    FAULT_NO_EMPTY_GUARD,
    FAULT_NO_WAKING,
    FAULT_NO_SKIP_COUNT,
    FAULT_NO_CURSOR_GUARD,
    FAULT_NO_PRIORITY,
};

struct stepper_shape {
    uint32_t ring;   /* the tasks that each queue holds: 2 or 4 */
    uint32_t levels; /* the priorities in use: 1 or 2 */
    bool placing;    /* nodes and racks 1 to 3, and the low 32 bits of tags, are in use */
    enum stepper_fault fault;
};

/* The registers that decide what the program does; totals are left out. */
struct stepper_registers {
    uint32_t cells[STEPPER_CELLS_MAX];
};

struct stepper {
    struct engine *engine;
    struct spec *spec;
    size_t kept; /* how many of its registers are saved */
    struct stepper_registers held;
    char masks[STEPPER_STEPS][2][STEPPER_LOOP_MAX];
};

struct stepper_packet {
    uint16_t size;
    bool recirculated;
    char frame[435]; /* with one full task or three brief, and so that the struct has no padding */
};

struct stepper_result {
    bool replied;
    struct rig_reply reply;
    struct stepper_packet again; /* of size 0 unless the packet recirculates */
};

struct stepper *stepper_create(const struct stepper_shape *shape);
void stepper_destroy(struct stepper *stepper);

/* Every executor's rack must be set before the first pass. */
void stepper_set_rack(struct stepper *stepper, uint16_t node, uint16_t rack);

void stepper_save(struct stepper *stepper, struct stepper_registers *registers);
void stepper_restore(struct stepper *stepper, const struct stepper_registers *wanted);

void stepper_pass(struct stepper *stepper, const struct stepper_packet *packet,
                  struct stepper_result *result);
