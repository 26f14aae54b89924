#include "support/stepper.h"

#include "support/test.h"

static const struct {
    const char *name;
    uint32_t size;
} kept[] = {
    {"queued", 1},
    {"add_ptr", 1},
    {"retrieve_ptr", 1},
    {"task_job", STEPPER_QUEUE_SIZE},
    {"task_serial", STEPPER_QUEUE_SIZE},
    {"task_home_addr", STEPPER_QUEUE_SIZE},
    {"task_home_port", STEPPER_QUEUE_SIZE},
    {"waiters", 1},
    {"waiter_add_ptr", 1},
    {"waiter_retrieve_ptr", 1},
    {"waiting_slots", 1},
    {"waiter_addr", STEPPER_WAITERS_SIZE},
    {"waiter_port", STEPPER_WAITERS_SIZE},
    {"waiter_wanted", STEPPER_WAITERS_SIZE},
};

/* Replaces an instruction. `words` ends with NULL, and may point into the old one. */
static void rewrite(struct spec_instruction *instruction, const char *const *words)
{
    struct spec_instruction old = *instruction;
    *instruction =
        (struct spec_instruction){old.line, old.label, mem_strdup(words[0]), {0}, 0, old.target};
    while (*++words)
        instruction->operands[instruction->operand_count++] = mem_strdup(*words);
    free(old.op);
    for (size_t i = 0; i < old.operand_count; i++)
        free(old.operands[i]);
}

#define REWRITE(instruction, ...) rewrite(instruction, (const char *[]){__VA_ARGS__, NULL})

/* The first read of the register that an instruction of kind `next_op` follows. */
static struct spec_instruction *find_read(const struct spec *spec, const char *name,
                                          const char *next_op)
{
    struct spec_instruction *at = spec->instructions;
    while (!at->operands[1] || strcmp(at->op, "regrd") != 0 || strcmp(at->operands[1], name) != 0 ||
           strcmp(at[1].op, next_op) != 0)
        assert_true(++at < spec->instructions + spec->instruction_count - 1);
    return at;
}

static void plant(const struct spec *spec, enum stepper_fault fault)
{
    if (fault == FAULT_NO_FULL_GUARD) {
        struct spec_instruction *guard = find_read(spec, "queued", "jmplt") + 1;
        REWRITE(guard, "jmp", guard->operands[0]);
    } else if (fault == FAULT_NO_EMPTY_GUARD) {
        struct spec_instruction *read = find_read(spec, "queued", "jmpeq");
        REWRITE(read, "mov", read->operands[0], "1");
    } else if (fault == FAULT_NO_WAKING) {
        struct spec_instruction *read = find_read(spec, "waiters", "jmpeq");
        REWRITE(read, "mov", read->operands[0], "0");
    }
}

/* Two registers stand in for the engine: `pass` says that a packet has recirculated, and `leaving`
 * is cleared when it wants to. DPDK wraps an index to its register's size. */
static void cut_down(struct spec *spec)
{
    for (size_t i = 0; i < spec->register_count; i++)
        if (spec->registers[i].size > 256)
            spec->registers[i].size = spec->registers[i].size == WIRE_QUEUE_SIZE
                                          ? STEPPER_QUEUE_SIZE
                                          : STEPPER_WAITERS_SIZE;
    *mem_append(spec->registers, spec->register_count) =
        (struct spec_register){0, mem_strdup("pass"), 1, 0};
    *mem_append(spec->registers, spec->register_count) =
        (struct spec_register){0, mem_strdup("leaving"), 1, 0};
    const char *zero = spec->instructions[0].operands[0]; /* the input port */
    for (size_t i = 0; i < spec->instruction_count; i++) {
        struct spec_instruction *instruction = &spec->instructions[i];
        if (strcmp(instruction->op, "recircid") == 0)
            REWRITE(instruction, "regrd", instruction->operands[0], "pass", "0");
        else if (strcmp(instruction->op, "recirculate") == 0)
            REWRITE(instruction, "regwr", "leaving", "0", zero);
    }
}

struct engine *stepper_create(enum stepper_fault fault)
{
    struct error error;
    struct spec *spec = spec_parse("built-in", spec_builtin(), &error);
    assert_non_null(spec);
    cut_down(spec);
    plant(spec, fault);
    struct rig rig = {.engine = engine_swx.create(spec, &error)};
    spec_destroy(spec);
    if (!rig.engine)
        fail_msg("%s", error.text);
    rig_set(&rig, "token", RIG_TOKEN);
    rig_set(&rig, "queue_limit", STEPPER_QUEUE_SIZE);
    const char *pointers[] = {"add_ptr", "retrieve_ptr", "waiter_add_ptr", "waiter_retrieve_ptr"};
    for (size_t i = 0; i < ARRAY_LENGTH(pointers); i++)
        rig_set(&rig, pointers[i], UINT32_MAX); /* so that they wrap too */
    return rig.engine;
}

void stepper_save(struct engine *engine, struct stepper_registers *registers)
{
    uint32_t *cell = registers->cells;
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++) {
        for (uint32_t index = 0; index < kept[i].size; index++) {
            uint64_t value = 0;
            assert_true(engine_swx.read(engine, kept[i].name, index, &value));
            *cell++ = (uint32_t)value;
        }
    }
}

void stepper_restore(struct engine *engine, const struct stepper_registers *held,
                     const struct stepper_registers *wanted)
{
    size_t cell = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        for (uint32_t index = 0; index < kept[i].size; index++, cell++)
            if (held->cells[cell] != wanted->cells[cell])
                engine_swx.write(engine, kept[i].name, index, wanted->cells[cell]);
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

void stepper_pass(struct engine *engine, const struct stepper_packet *packet,
                  struct stepper_result *result)
{
    struct outputs outputs = {0};
    engine_swx.write(engine, "pass", 0, packet->recirculated);
    engine_swx.write(engine, "leaving", 0, 1);
    assert_true(engine_swx.process(engine, (struct span){packet->frame, packet->size},
                                   (struct frame_sink){keep_output, &outputs}));
    result->again = (struct stepper_packet){0};
    if (!scheduler_read(engine, "leaving")) {
        result->again = outputs.packets[--outputs.count];
        result->again.recirculated = true;
        /* The room for a reply's task holds leftovers, which would only multiply the states. */
        memset(result->again.frame + FRAME_HEADERS_SIZE + WIRE_HEADER_SIZE, 0, WIRE_TASK_SIZE);
    }
    result->replied = outputs.count > 0;
    if (result->replied)
        result->reply =
            rig_read_reply((struct span){outputs.packets[0].frame, outputs.packets[0].size});
}
