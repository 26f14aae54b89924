/* Runs `rig_profile` of the P4 program on DPDK one pass at a time, for the model checker in
 * search.h. The program's rings are shrunk to a few cells, and its registers can be saved and
 * restored. */
#pragma once

#include "support/passes.h"

enum {
    STEPPER_WAITERS_SIZE = 4,
    STEPPER_CELLS_MAX = 160,
    STEPPER_RECIRC_MAX = 128,
    STEPPER_STEPS = 16
};

/* A bug to inject into the program, to show that the model checker finds it. */
enum stepper_fault {
    FAULT_NONE,
    FAULT_NO_FULL_GUARD,
    FAULT_NO_EMPTY_GUARD,
    FAULT_NO_WAKING,
    FAULT_NO_SKIP_COUNT,
    FAULT_NO_SWAP_GUARD,
    FAULT_NO_PRIORITY,
    FAULT_PARKS_AHEAD,
    FAULT_HEAD_STAYS,
    FAULT_NO_HEAD,
    FAULT_NO_SIZES,
    FAULT_NO_COUNTS,
    FAULT_REPLACES_ALL,
    FAULT_NO_SWEEP,
};

struct stepper_config {
    uint32_t ring_size;  /* the tasks that each queue holds: 2 or 4 */
    uint32_t priorities; /* how many are in use: 1 or 2 */
    bool has_policies;   /* nodes and racks 1 to 3, and the low 32 bits of tags, are in use */
    bool has_needs;      /* needs and room are too */
    enum stepper_fault fault;
};

/* The registers that decide what the program does. The statistics are left out. */
struct stepper_registers {
    uint64_t cells[STEPPER_CELLS_MAX];
};

struct stepper {
    struct engine *engine;
    struct spec *spec;
    size_t cell_count;                                /* of the saved registers */
    size_t saved_count;                               /* how many of its registers are saved */
    struct stepper_registers current;                 /* what the engine holds */
    char masks[STEPPER_STEPS][3][STEPPER_RECIRC_MAX]; /* the live bytes of the recirc header */
};

struct stepper_packet {
    uint16_t size;
    bool recirculated;
    char frame[471]; /* fits one full task or three brief ones, and leaves the struct no padding */
};

struct stepper_result {
    bool replied;
    struct rig_reply reply;
    struct stepper_packet recirculated; /* the packet for the next pass, or one of size 0 */
};

struct stepper *stepper_create(const struct stepper_config *config);
void stepper_destroy(struct stepper *stepper);

/* Every executor's rack must be set before the first pass. */
void stepper_set_rack(struct stepper *stepper, uint16_t node, uint16_t rack);

void stepper_save(struct stepper *stepper, struct stepper_registers *registers);
void stepper_restore(struct stepper *stepper, const struct stepper_registers *wanted);

/* Returns the cells of a saved register, as they were last saved or restored. */
const uint64_t *stepper_cells(const struct stepper *stepper, const char *name);

/* Runs one pass of `packet`. */
void stepper_pass(struct stepper *stepper, const struct stepper_packet *packet,
                  struct stepper_result *result);
