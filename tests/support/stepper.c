#include "support/stepper.h"

#include "support/test.h"

/* As p4/headers.p4 numbers them. */
enum {
    STEP_TAKE = 2,
    STEP_SWAP = 3,
    STEP_PUT_BACK = 4,
    STEP_LEARN = 5,
    STEP_WAKE = 9,
    STEP_INSPECT = 12
};

enum { NODES = 4, LOOP_AT = FRAME_HEADERS_SIZE + WIRE_HEADER_SIZE + WIRE_FULL_TASK_SIZE };

static const char *const always_kept[] = {
    "queued",         "queued_1",       "add_ptr",     "retrieve_ptr",   "task_serial",
    "task_home_addr", "task_home_port", "waiters",     "waiter_add_ptr", "waiter_retrieve_ptr",
    "waiting_slots",  "waiter_addr",    "waiter_port", "waiter_wanted",
};

static const char *const kept_for_placing[] = {
    "task_mark", "task_node0",  "task_node1",  "task_node2",   "task_skips",
    "task_tags", "waiter_node", "waiter_rack", "waiter_lacks",
};

/* Replaces an instruction. `words` ends with NULL, and may point into the old one. */
static void rewrite(struct spec_instruction *instruction, const char *const *words)
{
    struct spec_instruction old = *instruction;
    // NOLINTBEGIN(clang-analyzer-unix.Malloc): it takes the next instruction's operands for these
    *instruction =
        (struct spec_instruction){old.line, old.label, mem_strdup(words[0]), {0}, 0, old.target};
    while (*++words)
        instruction->operands[instruction->operand_count++] = mem_strdup(*words);
    // NOLINTEND(clang-analyzer-unix.Malloc)
    free(old.op);
    for (size_t i = 0; i < old.operand_count; i++)
        free(old.operands[i]);
}

#define REWRITE(instruction, ...) rewrite(instruction, (const char *[]){__VA_ARGS__, NULL})

static bool is(const struct spec_instruction *at, const char *op, size_t index, const char *operand)
{
    return strcmp(at->op, op) == 0 && index < at->operand_count &&
           strcmp(at->operands[index], operand) == 0;
}

/* Returns whether this was the place for it. */
static bool plant_at(struct spec_instruction *at, enum stepper_fault fault)
{
    bool reads_count = is(at, "regrd", 1, "queued");
    if (fault == FAULT_NO_FULL_GUARD && reads_count && strcmp(at[1].op, "jmplt") == 0)
        REWRITE(at + 1, "jmp", at[1].operands[0]);
    else if (fault == FAULT_NO_EMPTY_GUARD && reads_count && strcmp(at[1].op, "jmpeq") == 0)
        REWRITE(at, "mov", at->operands[0], "1");
    else if (fault == FAULT_NO_WAKING && is(at, "regrd", 1, "waiters") &&
             strcmp(at[1].op, "jmpeq") == 0)
        REWRITE(at, "mov", at->operands[0], "0");
    else if (fault == FAULT_NO_SKIP_COUNT && is(at, "add", 0, "h.task.skips"))
        REWRITE(at, "add", "h.task.skips", "0");
    else if (fault == FAULT_NO_CURSOR_GUARD && is(at, "jmpgt", 2, "0x20000"))
        REWRITE(at, "jmpgt", at->operands[0], at->operands[1], "0xFFFFFFFF");
    else if (fault == FAULT_NO_PRIORITY && is(at, "mov", 0, "h.loop.open") &&
             is(at, "mov", 1, "0x4"))
        REWRITE(at, "mov", "h.loop.open", "1");
    else
        return false;
    return true;
}

static void shrink_constant(struct spec_instruction *at, uint32_t ring)
{
    char **last = &at->operands[at->operand_count ? at->operand_count - 1 : 0];
    int value = is(at, "shl", 1, "0x11")      ? __builtin_ctz(ring)
                : is(at, "and", 1, "0x1FFFF") ? (int)ring - 1
                : *last && strcmp(*last, "0x20000") == 0 && !is(at, "jmplt", 1, "h.loop.swaps")
                    ? (int)ring
                    : -1;
    if (value >= 0) {
        free(*last);
        *last = mem_printf("%d", value);
    }
}

/* Two registers stand in for the engine: `pass` says that a packet has recirculated, and `leaving`
 * is cleared when it wants to. DPDK wraps an index to its register's size. */
static void cut_down(struct spec *spec, const struct stepper_shape *shape)
{
    for (struct spec_register *at = spec->registers; at < spec->registers + spec->register_count;
         at++)
        if (at->size > 256)
            at->size = span_starts_with(span_of(at->name), "task_")   ? shape->levels * shape->ring
                       : span_starts_with(span_of(at->name), "rack_") ? (uint32_t)NODES
                                                                      : STEPPER_WAITERS_SIZE;
        else if (at->size == WIRE_PRIORITIES)
            at->size = shape->levels;
    const char *zero = spec->instructions[0].operands[0]; /* the input port */
    for (size_t i = 0; i < spec->instruction_count; i++) {
        struct spec_instruction *instruction = &spec->instructions[i];
        shrink_constant(instruction, shape->ring);
        if (strcmp(instruction->op, "recircid") == 0)
            REWRITE(instruction, "regrd", instruction->operands[0], "pass", "0");
        else if (strcmp(instruction->op, "recirculate") == 0)
            REWRITE(instruction, "regwr", "leaving", "0", zero);
    }
}

/* Moves them to the front, where DPDK finds them sooner. */
static void keep(struct stepper *stepper, const char *const *names, size_t count)
{
    struct spec_register *registers = stepper->spec->registers;
    for (size_t i = 0; i < count; i++) {
        size_t at = stepper->kept;
        while (strcmp(registers[at].name, names[i]) != 0)
            assert_true(++at < stepper->spec->register_count);
        struct spec_register found = registers[at];
        registers[at] = registers[stepper->kept];
        registers[stepper->kept++] = found;
    }
}

static void add_register_in_front(struct spec *spec, const char *name, size_t size)
{
    spec->registers = mem_grow(spec->registers, spec->register_count, sizeof *spec->registers);
    memmove(spec->registers + 1, spec->registers, spec->register_count++ * sizeof *spec->registers);
    spec->registers[0] = (struct spec_register){0, mem_strdup(name), (uint32_t)size, 0};
}

static size_t place_of(const struct stepper *stepper, const char *name)
{
    size_t at = 0;
    while (at < stepper->kept && strcmp(stepper->spec->registers[at].name, name) != 0)
        at++;
    return at;
}

/* DPDK seeks a register by its name at every read, which would be most of a search. So each write
 * to one that is kept also spoils its cell in `marks`, and only those are read again. */
static void mark_writes(struct stepper *stepper)
{
    struct spec *spec = stepper->spec;
    struct spec_instruction *old = spec->instructions;
    size_t count = spec->instruction_count;
    spec->instructions = NULL;
    spec->instruction_count = 0;
    for (const struct spec_instruction *at = old; at < old + count; at++) {
        *mem_append(spec->instructions, spec->instruction_count) = *at;
        bool writes = strcmp(at->op, "regwr") == 0 || strcmp(at->op, "regadd") == 0;
        size_t place = writes ? place_of(stepper, at->operands[0]) : stepper->kept;
        if (place < stepper->kept)
            *mem_append(spec->instructions, spec->instruction_count) = (struct spec_instruction){
                .op = mem_strdup("regwr"),
                .operands = {mem_strdup("marks"), mem_printf("%zu", place),
                             mem_strdup(old->operands[0])},
                .operand_count = 3};
    }
    free(old);
}

/* Whether a kept register may have changed since this was last asked. */
static bool take_mark(const struct stepper *stepper, uint32_t place)
{
    uint64_t mark = 0;
    engine_swx.read(stepper->engine, "marks", place, &mark);
    return mark != UINT64_MAX && engine_swx.write(stepper->engine, "marks", place, UINT64_MAX);
}

struct stepper *stepper_create(const struct stepper_shape *shape)
{
    struct error error;
    struct stepper *stepper = mem_new(struct stepper);
    struct spec *spec = stepper->spec = spec_parse("built-in", spec_builtin(), &error);
    assert_non_null(spec);
    bool planted = shape->fault == FAULT_NONE;
    for (size_t i = 0; i + 1 < spec->instruction_count; i++)
        planted |= plant_at(&spec->instructions[i], shape->fault);
    assert_true(planted);
    cut_down(spec, shape);
    keep(stepper, always_kept, ARRAY_LENGTH(always_kept));
    keep(stepper, kept_for_placing, shape->placing ? ARRAY_LENGTH(kept_for_placing) : 0);
    mark_writes(stepper);
    add_register_in_front(spec, "leaving", 1);
    add_register_in_front(spec, "pass", 1);
    add_register_in_front(spec, "marks", stepper->kept);
    struct rig rig = {.engine = stepper->engine = engine_swx.create(spec, &error)};
    if (!rig.engine)
        fail_msg("%s", error.text);
    rig_set(&rig, "token", RIG_TOKEN);
    rig_set(&rig, "queue_limit", shape->ring);
    const char *pointers[] = {"add_ptr", "retrieve_ptr", "waiter_add_ptr", "waiter_retrieve_ptr"};
    for (size_t i = 0; i < ARRAY_LENGTH(pointers); i++)
        rig_set(&rig, pointers[i], UINT32_MAX); /* so that they wrap too */
    return stepper;
}

void stepper_destroy(struct stepper *stepper)
{
    engine_swx.destroy(stepper->engine);
    spec_destroy(stepper->spec);
    free(stepper);
}

/* They follow the stepper's own three. */
static const struct spec_register *kept_register(const struct stepper *stepper, uint32_t place)
{
    return &stepper->spec->registers[3 + place];
}

void stepper_save(struct stepper *stepper, struct stepper_registers *registers)
{
    size_t cell = 0;
    for (uint32_t place = 0; place < stepper->kept; place++) {
        const struct spec_register *at = kept_register(stepper, place);
        assert_true(cell + at->size <= STEPPER_CELLS_MAX);
        bool written = take_mark(stepper, place);
        for (uint32_t index = 0; written && index < at->size; index++) {
            uint64_t value = 0;
            engine_swx.read(stepper->engine, at->name, index, &value);
            stepper->held.cells[cell + index] = (uint32_t)value;
        }
        cell += at->size;
    }
    *registers = stepper->held;
}

void stepper_restore(struct stepper *stepper, const struct stepper_registers *wanted)
{
    size_t cell = 0;
    for (uint32_t place = 0; place < stepper->kept; place++) {
        const struct spec_register *at = kept_register(stepper, place);
        for (uint32_t index = 0; index < at->size; index++, cell++)
            if (stepper->held.cells[cell] != wanted->cells[cell])
                engine_swx.write(stepper->engine, at->name, index, wanted->cells[cell]);
    }
    stepper->held = *wanted;
}

/* Zeroes the fields of the loop header that `names` lists, each between spaces. */
static void clear_fields(const struct spec *spec, char *loop, const char *names)
{
    const struct spec_struct *type = spec->structs;
    while (strcmp(type->name, "loop_t") != 0)
        type++;
    for (size_t i = 0; i < type->field_count; loop += type->fields[i++].bits / 8) {
        const char *found = strstr(names, type->fields[i].name);
        if (found && found[-1] == ' ' && found[strlen(type->fields[i].name)] == ' ')
            memset(loop, 0, type->fields[i].bits / 8);
    }
}

/* What the next steps will not read holds leftovers, which would only multiply the states. */
static void clear_leftovers(struct stepper *stepper, char *frame)
{
    char *loop = frame + LOOP_AT;
    bool in_hand = loop[0] == STEP_SWAP || loop[0] == STEP_PUT_BACK;
    bool serving = in_hand || loop[0] == STEP_TAKE;
    bool waking = loop[0] == STEP_WAKE || (serving && loop[1] == STEP_WAKE);
    char *mask = stepper->masks[(size_t)loop[0]][waking];
    if (!mask[0]) {
        memset(mask, 0xff, STEPPER_LOOP_MAX);
        clear_fields(stepper->spec, mask, " swaps origin ");
        clear_fields(stepper->spec, mask, waking ? "" : " needs ");
        clear_fields(stepper->spec, mask, in_hand ? "" : " level cursor mark ");
        clear_fields(stepper->spec, mask, serving || loop[0] >= STEP_INSPECT ? "" : " open ");
        clear_fields(stepper->spec, mask,
                     serving ? ""
                             : " passed seen asking executor_addr executor_port executor_ticket "
                               "wanted node rack lacks ");
    }
    for (size_t i = 0; i < STEPPER_LOOP_MAX; i++)
        loop[i] = (char)(loop[i] & mask[i]);
    if (!in_hand)
        memset(loop - WIRE_FULL_TASK_SIZE, 0, WIRE_FULL_TASK_SIZE);
    /* The last reply: its IP length and address, UDP port and length, opcode, kind and count. */
    static const uint8_t stale[] = {16, 17, 30, 31, 32, 33, 36, 37, 38, 39, 45, 46, 48, 49};
    for (size_t i = 0; i < sizeof stale; i++)
        frame[stale[i]] = 0;
}

void stepper_set_rack(struct stepper *stepper, uint16_t node, uint16_t rack)
{
    const char *copies[] = {"rack_of_node0", "rack_of_node1", "rack_of_node2"};
    for (size_t i = 0; i < ARRAY_LENGTH(copies); i++)
        assert_true(engine_swx.write(stepper->engine, copies[i], node, rack));
}

struct outputs {
    struct stepper_packet packets[2];
    size_t count;
};

static void keep_output(void *context, struct span frame)
{
    struct outputs *outputs = context;
    assert_true(outputs->count < 2 && frame.size <= sizeof outputs->packets[0].frame);
    struct stepper_packet *packet = &outputs->packets[outputs->count++];
    packet->size = (uint16_t)frame.size;
    memcpy(packet->frame, frame.data, frame.size);
}

static void run_pass(struct stepper *stepper, const struct stepper_packet *packet,
                     struct stepper_result *result)
{
    struct engine *engine = stepper->engine;
    struct outputs outputs = {0};
    engine_swx.write(engine, "pass", 0, packet->recirculated);
    engine_swx.write(engine, "leaving", 0, 1);
    assert_true(engine_swx.process(engine, (struct span){packet->frame, packet->size},
                                   (struct frame_sink){keep_output, &outputs}));
    result->again = (struct stepper_packet){0};
    if (!scheduler_read(engine, "leaving")) {
        result->again = outputs.packets[--outputs.count];
        result->again.recirculated = true;
        clear_leftovers(stepper, result->again.frame);
    }
    result->replied |= outputs.count > 0;
    if (outputs.count)
        result->reply =
            rig_read_reply((struct span){outputs.packets[0].frame, outputs.packets[0].size});
}

/* The pass that learns a rack changes nothing, as all are known. So it is joined to a neighbour. */
void stepper_pass(struct stepper *stepper, const struct stepper_packet *packet,
                  struct stepper_result *result)
{
    result->replied = false;
    run_pass(stepper, packet, result);
    bool learnt = !packet->recirculated && packet->frame[FRAME_HEADERS_SIZE + 3] == WIRE_REQUEST;
    if (learnt || (result->again.size && result->again.frame[LOOP_AT] == STEP_LEARN)) {
        struct stepper_packet again = result->again;
        run_pass(stepper, &again, result);
    }
}
