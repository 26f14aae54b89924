#include "support/stepper.h"

#include "support/test.h"

/* The steps that this file needs, with their numbers from p4/state.p4. */
enum {
    STEP_ENQUEUE = 1,
    STEP_DEQUEUE = 2,
    STEP_SWAP = 3,
    STEP_REQUEUE = 4,
    STEP_ACKNOWLEDGE = 6,
    STEP_WAKE = 9,
    STEP_INSPECT_HEAD = 12
};

enum { NODES = 4, TASK_OFFSET = FRAME_HEADERS_SIZE + WIRE_HEADER_SIZE };

static const char *const fifo_registers[] = {
    "queued",
    "queued_1",
    "add_ptr",
    "retrieve_ptr",
    "task_serial",
    "task_submitter_addr",
    "task_submitter_port",
    "waiters",
    "waiter_add_ptr",
    "waiter_retrieve_ptr",
    "waiting_slots",
    "waiter_addr",
    "waiter_port",
    "waiter_wanted",
    "waiter_ticket",
};

static const char *const policy_registers[] = {
    "task_mark", "task_node0",  "task_node1",  "task_node2",          "task_skips",
    "task_tags", "waiter_node", "waiter_rack", "waiter_missing_tags",
};

static const char *const room_registers[] = {
    "task_call1", "task_call2", "waiter_sizes", "waiter_counts", "replacer_addr", "replacer_ticket",
};

/* Replaces an instruction. `words` ends with NULL, and its strings must outlive the spec. */
static void rewrite(struct spec_instruction *instruction, const char *const *words)
{
    instruction->op = (char *)words[0];
    instruction->operand_count = 0;
    memset(instruction->operands, 0, sizeof instruction->operands);
    while (*++words)
        instruction->operands[instruction->operand_count++] = (char *)*words;
}

#define REWRITE(instruction, ...) rewrite(instruction, (const char *[]){__VA_ARGS__, NULL})

static bool is(const struct spec_instruction *at, const char *op, size_t index, const char *operand)
{
    return strcmp(at->op, op) == 0 && index < at->operand_count &&
           strcmp(at->operands[index], operand) == 0;
}

static bool sets(const struct spec_instruction *at, const char *field, const char *value)
{
    return is(at, "mov", 0, field) && is(at, "mov", 1, value);
}

static const char *field_cleared_by(enum stepper_fault fault)
{
    return fault == FAULT_PARKS_AHEAD ? "h.recirc.tasks_ahead"
           : fault == FAULT_NO_HEAD   ? "h.recirc.sender_status"
                                      : "";
}

/* Injects the fault if `at` is an instruction that it applies to, and returns whether it did. */
static bool inject_fault(struct spec_instruction *at, enum stepper_fault fault)
{
    bool reads_count = is(at, "regrd", 1, "queued");
    if (fault == FAULT_NO_FULL_GUARD && reads_count && strcmp(at[1].op, "jmplt") == 0) {
        REWRITE(at + 1, "jmp", at[1].operands[0]);
        REWRITE(at + 3, "add", at->operands[0], "0"); /* the test against the ring's size */
        return true;
    }
    if ((fault == FAULT_NO_EMPTY_GUARD && reads_count && strcmp(at[1].op, "jmpeq") == 0) ||
        (fault == FAULT_REPLACES_ALL && is(at, "sub", 1, "h.recirc.executor_ticket")))
        REWRITE(at, "mov", at->operands[0], "1");
    else if ((fault == FAULT_NO_WAKING && is(at, "regrd", 1, "waiters") &&
              strcmp(at[1].op, "jmpeq") == 0) ||
             (fault == FAULT_NO_SWEEP && sets(at, "h.recirc.step", "0xA")) ||
             is(at, "mov", 0, field_cleared_by(fault)))
        REWRITE(at, "mov", at->operands[0], "0");
    else if (fault == FAULT_NO_SKIP_COUNT && is(at, "add", 0, "h.task.skips"))
        REWRITE(at, "add", "h.task.skips", "0");
    else if (fault == FAULT_NO_SWAP_GUARD && is(at, "mov", 1, "h.recirc.swap_ptr") &&
             strcmp(at[1].op, "sub") == 0)
        REWRITE(at + 1, "mov", at->operands[0], "0");
    else if (fault == FAULT_NO_PRIORITY && sets(at, "h.recirc.queues_left", "0x4"))
        REWRITE(at, "mov", "h.recirc.queues_left", "1");
    else if (fault == FAULT_HEAD_STAYS && is(at, "regrd", 1, "retrieve_ptr") &&
             is(at + 1, "add", 1, "0xFFFFFFFF"))
        REWRITE(at + 1, "add", at[1].operands[0], "0");
    else if ((fault == FAULT_NO_SIZES && is(at, "sub", 1, "h.call.need_sizes")) ||
             (fault == FAULT_NO_COUNTS && is(at, "sub", 1, "h.call.need_counts")))
        REWRITE(at, "sub", at->operands[0], "0");
    else
        return false;
    return true;
}

/* Returns a small number as an operand, which is never freed. */
static char *decimal(size_t number)
{
    static char texts[256][4];
    assert_true(number < ARRAY_LENGTH(texts));
    snprintf(texts[number], sizeof texts[0], "%u", (uint8_t)number);
    return texts[number];
}

static void shrink_constant(struct spec_instruction *at, uint32_t ring)
{
    uint32_t size = rig_profile->abilities.queue_size;
    uint64_t value = 0;
    char **last = &at->operands[at->operand_count ? at->operand_count - 1 : 0];
    if (!*last || !spec_parse_constant(*last, &value))
        return;
    if (strcmp(at->op, "shl") == 0 && value == (uint64_t)__builtin_ctz(size))
        *last = decimal((size_t)__builtin_ctz(ring));
    else if (strcmp(at->op, "and") == 0 && value == size - 1)
        *last = decimal(ring - 1);
    else if (value == size && !is(at, "jmplt", 1, "h.recirc.swap_count"))
        *last = decimal(ring);
}

/* Shrinks the rings, which works because DPDK wraps an index to its register's size. */
static void shrink_program(struct spec *spec, const struct stepper_config *config)
{
    for (struct spec_register *at = spec->registers; at < spec->registers + spec->register_count;
         at++)
        if (at->size > 256)
            at->size = span_starts_with(span_of(at->name), "task_")
                           ? config->priorities * config->ring_size
                       : span_starts_with(span_of(at->name), "rack_") ? (uint32_t)NODES
                                                                      : STEPPER_WAITERS_SIZE;
        else if (at->size == WIRE_PRIORITIES)
            at->size = config->priorities;
    for (size_t i = 0; i < spec->instruction_count; i++)
        shrink_constant(&spec->instructions[i], config->ring_size);
}

/* Adds these registers to those that are saved. They move to the front of the list of registers,
 * where DPDK finds them sooner. Only an ASIC's profile may lack one. */
static void add_saved(struct stepper *stepper, const char *const *names, size_t count)
{
    struct spec_register *registers = stepper->spec->registers;
    for (size_t i = 0; i < count; i++) {
        size_t at = stepper->saved_count;
        while (at < stepper->spec->register_count && strcmp(registers[at].name, names[i]) != 0)
            at++;
        if (at == stepper->spec->register_count) {
            assert_false(rig_has(WIRE_LACKS_ALL));
            continue;
        }
        struct spec_register found = registers[at];
        registers[at] = registers[stepper->saved_count];
        registers[stepper->saved_count++] = found;
    }
}

static size_t saved_index(const struct stepper *stepper, const char *name)
{
    size_t at = 0;
    while (at < stepper->saved_count && strcmp(stepper->spec->registers[at].name, name) != 0)
        at++;
    return at;
}

/* DPDK looks up a register by name at every read, which would take most of a search's time. So each
 * write to a saved register also sets its flag in `dirty`, and only dirty ones are read again. */
static void track_writes(struct stepper *stepper)
{
    struct spec *spec = stepper->spec;
    struct spec_instruction *old = spec->instructions;
    size_t count = spec->instruction_count;
    spec->instructions = NULL;
    spec->instruction_count = 0;
    for (const struct spec_instruction *at = old; at < old + count; at++) {
        *mem_append(spec->instructions, spec->instruction_count) = *at;
        bool writes = strcmp(at->op, "regwr") == 0 || strcmp(at->op, "regadd") == 0;
        size_t saved = writes ? saved_index(stepper, at->operands[0]) : stepper->saved_count;
        if (saved < stepper->saved_count)
            *mem_append(spec->instructions, spec->instruction_count) =
                (struct spec_instruction){.op = "regwr",
                                          .operands = {"dirty", decimal(saved), old->operands[0]},
                                          .operand_count = 3};
    }
    free(old);
}

/* Returns whether a saved register is dirty, and marks it clean, which is UINT64_MAX. */
static bool take_dirty(const struct stepper *stepper, uint32_t saved)
{
    uint64_t flag = 0;
    engine_read(stepper->engine, "dirty", saved, &flag);
    return flag != UINT64_MAX && engine_write(stepper->engine, "dirty", saved, UINT64_MAX);
}

struct stepper *stepper_create(const struct stepper_config *config)
{
    struct error error;
    struct stepper *stepper = mem_new(struct stepper);
    struct spec *spec = stepper->spec =
        spec_parse(rig_profile->name, span_of(rig_profile->text), &error);
    assert_non_null(spec);
    bool injected = config->fault == FAULT_NONE;
    for (size_t i = 0; i + 1 < spec->instruction_count; i++)
        injected |= inject_fault(&spec->instructions[i], config->fault);
    assert_true(injected);
    shrink_program(spec, config);
    add_saved(stepper, fifo_registers, ARRAY_LENGTH(fifo_registers));
    add_saved(stepper, policy_registers, config->has_policies ? ARRAY_LENGTH(policy_registers) : 0);
    add_saved(stepper, room_registers, config->has_needs ? ARRAY_LENGTH(room_registers) : 0);
    track_writes(stepper);
    passes_separate(spec);
    passes_add_register(spec, "dirty", stepper->saved_count);
    struct rig rig = {.engine = stepper->engine = engine_swx.create(spec, &error)};
    if (!rig.engine)
        fail_msg("%s", error.text);
    rig_set(&rig, "token", RIG_TOKEN);
    rig_set(&rig, "queue_limit", config->ring_size);
    const char *pointers[] = {"add_ptr", "retrieve_ptr", "waiter_add_ptr", "waiter_retrieve_ptr"};
    for (size_t i = 0; i < ARRAY_LENGTH(pointers); i++)
        rig_set(&rig, pointers[i], UINT32_MAX); /* so that they wrap too */
    return stepper;
}

void stepper_destroy(struct stepper *stepper)
{
    engine_destroy(stepper->engine);
    spec_destroy(stepper->spec);
    free(stepper);
}

/* The saved registers come after `dirty`, `pass` and `leaving`. */
static const struct spec_register *saved_register(const struct stepper *stepper, uint32_t saved)
{
    return &stepper->spec->registers[3 + saved];
}

void stepper_save(struct stepper *stepper, struct stepper_registers *registers)
{
    size_t cell = 0;
    for (uint32_t saved = 0; saved < stepper->saved_count; saved++) {
        const struct spec_register *at = saved_register(stepper, saved);
        assert_true(cell + at->size <= STEPPER_CELLS_MAX);
        bool written = take_dirty(stepper, saved);
        for (uint32_t index = 0; written && index < at->size; index++) {
            uint64_t value = 0;
            engine_read(stepper->engine, at->name, index, &value);
            stepper->current.cells[cell + index] = value;
        }
        cell += at->size;
    }
    stepper->cell_count = cell;
    *registers = stepper->current;
}

const uint64_t *stepper_cells(const struct stepper *stepper, const char *name)
{
    const uint64_t *cells = stepper->current.cells;
    for (uint32_t saved = 0; saved < stepper->saved_count; saved++) {
        if (strcmp(saved_register(stepper, saved)->name, name) == 0)
            return cells;
        cells += saved_register(stepper, saved)->size;
    }
    fail_msg("%s is not saved", name);
    return NULL;
}

void stepper_restore(struct stepper *stepper, const struct stepper_registers *wanted)
{
    size_t cell = 0;
    for (uint32_t saved = 0; saved < stepper->saved_count; saved++) {
        const struct spec_register *at = saved_register(stepper, saved);
        for (uint32_t index = 0; index < at->size; index++, cell++)
            if (stepper->current.cells[cell] != wanted->cells[cell])
                engine_write(stepper->engine, at->name, index, wanted->cells[cell]);
    }
    stepper->current = *wanted;
}

/* Zeroes fields of the recirc header. `names` lists them, each with a space on either side. */
static void clear_fields(const struct spec *spec, char *recirc, const char *names)
{
    const struct spec_struct *type = spec->structs;
    while (strcmp(type->name, "recirc_t") != 0)
        type++;
    for (size_t i = 0; i < type->field_count; recirc += type->fields[i++].bits / 8) {
        const char *found = strstr(names, type->fields[i].name);
        if (found && found[-1] == ' ' && found[strlen(type->fields[i].name)] == ' ')
            memset(recirc, 0, type->fields[i].bits / 8);
    }
}

/* Zeroes the packet's dead fields: those that no later step reads. Their stale values would make
 * equal states look different. */
static void clear_dead_fields(struct stepper *stepper, char *frame)
{
    size_t task_size = rig_has(WIRE_LACKS_TAGS) ? WIRE_FULL_TASK_SIZE : WIRE_TASK_SIZE;
    size_t recirc_size = spec_size_of(spec_find_struct(stepper->spec, "recirc_t"));
    char *recirc = frame + TASK_OFFSET + task_size;
    bool has_task = recirc[0] == STEP_SWAP || recirc[0] == STEP_REQUEUE;
    bool serving = has_task || recirc[0] == STEP_DEQUEUE;
    char outer_step = recirc[serving]; /* the step, or the one that a request returns to */
    bool waking = outer_step == STEP_WAKE;
    bool listing = waking || outer_step == STEP_ENQUEUE || outer_step == STEP_ACKNOWLEDGE;
    char *mask = stepper->masks[(size_t)recirc[0]][listing + waking];
    if (!mask[0]) {
        memset(mask, 0xff, STEPPER_RECIRC_MAX);
        clear_fields(stepper->spec, mask, " swap_count first_ptr ");
        clear_fields(stepper->spec, mask,
                     waking ? "" : " new_task_tags new_task_sizes new_task_counts ");
        clear_fields(stepper->spec, mask,
                     listing ? ""
                             : " tasks_left list_priority list_step last_sequence is_duplicate ");
        clear_fields(stepper->spec, mask, has_task ? "" : " priority swap_ptr mark ");
        clear_fields(stepper->spec, mask,
                     serving || recirc[0] >= STEP_INSPECT_HEAD ? "" : " queues_left ");
        clear_fields(stepper->spec, mask,
                     serving
                         ? ""
                         : " tasks_passed tasks_passed_before executor_is_sender executor_addr "
                           "executor_port executor_ticket tasks_wanted tasks_ahead executor_node "
                           "executor_rack missing_tags passed_kinds free_sizes free_counts scope ");
    }
    assert_true(recirc_size <= STEPPER_RECIRC_MAX);
    for (size_t i = 0; i < recirc_size; i++)
        recirc[i] = (char)(recirc[i] & mask[i]);
    if (!has_task)
        memset(frame + TASK_OFFSET, 0, task_size);
    /* The previous reply's IP length and address, UDP port and length, opcode, kind, status, count
     * and the last byte of its ticket. */
    static const uint8_t stale[] = {16, 17, 30, 31, 32, 33, 36, 37, 38, 39, 45, 46, 47, 48, 49, 61};
    for (size_t i = 0; i < sizeof stale; i++)
        frame[stale[i]] = 0;
}

void stepper_set_rack(struct stepper *stepper, uint16_t node, uint16_t rack)
{
    const char *copies[] = {"rack_of_node0", "rack_of_node1", "rack_of_node2"};
    for (size_t i = 0; i < ARRAY_LENGTH(copies); i++)
        assert_true(engine_write(stepper->engine, copies[i], node, rack));
}

static void run_pass(struct stepper *stepper, const struct stepper_packet *packet,
                     struct stepper_result *result)
{
    struct passes_output output;
    passes_run(stepper->engine, (struct span){packet->frame, packet->size}, packet->recirculated,
               &output);
    result->recirculated = (struct stepper_packet){0};
    if (output.next.size) {
        assert_true(output.next.size <= sizeof result->recirculated.frame);
        result->recirculated.size = (uint16_t)output.next.size;
        result->recirculated.recirculated = true;
        memcpy(result->recirculated.frame, output.next.bytes, output.next.size);
        clear_dead_fields(stepper, result->recirculated.frame);
    }
    result->replied |= output.reply.size > 0;
    if (output.reply.size)
        result->reply = rig_read_reply((struct span){output.reply.bytes, output.reply.size});
}

/* A packet's first pass changes no register here, because all racks are set beforehand, unless its
 * request replaces others. So unless it replies, it runs together with the next, which saves
 * states. */
void stepper_pass(struct stepper *stepper, const struct stepper_packet *packet,
                  struct stepper_result *result)
{
    result->replied = false;
    run_pass(stepper, packet, result);
    struct wire_packet first;
    if (!packet->recirculated && !result->replied && result->recirculated.size &&
        wire_decode(span_skip((struct span){packet->frame, packet->size}, FRAME_HEADERS_SIZE),
                    RIG_TOKEN, &first) &&
        !first.replaces) {
        struct stepper_packet again = result->recirculated;
        run_pass(stepper, &again, result);
    }
}
