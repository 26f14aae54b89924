#include "support/passes.h"

void passes_add_register(struct spec *spec, char *name, size_t size)
{
    spec->registers = mem_grow(spec->registers, spec->register_count, sizeof *spec->registers);
    memmove(spec->registers + 1, spec->registers, spec->register_count++ * sizeof *spec->registers);
    spec->registers[0] = (struct spec_register){0, name, (uint32_t)size, 0};
}

static void replace(struct spec_instruction *at, char *op, char *first, char *second, char *third)
{
    *at = (struct spec_instruction){at->line, at->label, op, {first, second, third}, 3, 0};
}

/* `pass` tells the program that the packet has recirculated, and it clears `leaving` to ask for
 * another pass. */
void passes_separate(struct spec *spec)
{
    char *zero = spec->instructions[0].operands[0]; /* the input port */
    for (size_t i = 0; i < spec->instruction_count; i++)
        if (strcmp(spec->instructions[i].op, "recirculate") == 0)
            replace(&spec->instructions[i], "regwr", "leaving", "0", zero);
    size_t test = 0; /* the parser's first, of whether the packet has recirculated */
    while (!spec->instructions[test].target)
        test++;
    char *flag = spec->instructions[test].operands[1];
    assert_contains(flag, "is_recirculating");
    spec->instructions =
        mem_grow(spec->instructions, spec->instruction_count, sizeof *spec->instructions);
    memmove(spec->instructions + 2, spec->instructions + 1,
            (spec->instruction_count++ - 1) * sizeof *spec->instructions);
    replace(&spec->instructions[1], "regrd", flag, "pass", "0");
    passes_add_register(spec, "leaving", 1);
    passes_add_register(spec, "pass", 1);
}

void passes_start(struct rig *rig)
{
    struct error error;
    struct spec *spec = spec_parse(rig_profile->name, span_of(rig_profile->text), &error);
    assert_non_null(spec);
    passes_separate(spec);
    *rig = (struct rig){.engine = engine_swx.create(spec, &error)};
    spec_destroy(spec);
    if (!rig->engine)
        fail_msg("%s", error.text);
    rig_set(rig, "token", RIG_TOKEN);
}

static void copy_frame(struct passes_frame *to, struct span frame)
{
    assert_true(!to->size && frame.size <= sizeof to->bytes);
    to->size = frame.size;
    memcpy(to->bytes, frame.data, frame.size);
}

/* A mirrored reply leaves before the packet. */
static void collect(void *context, struct span frame)
{
    struct passes_output *output = context;
    copy_frame(output->reply.size ? &output->next : &output->reply, frame);
}

/* A long list outgrows an engine's input once it has the recirc header. No pass parses that far, so
 * what the engine cuts off is put back. */
static void restore_tail(struct passes_frame *output, struct span input)
{
    if (!output->size || input.size <= FRAME_SIZE_MAX)
        return;
    memcpy(output->bytes + output->size, input.data + FRAME_SIZE_MAX, input.size - FRAME_SIZE_MAX);
    output->size += input.size - FRAME_SIZE_MAX;
}

void passes_run(struct engine *engine, struct span frame, bool is_recirculated,
                struct passes_output *output)
{
    output->reply.size = output->next.size = 0;
    engine_write(engine, "pass", 0, is_recirculated);
    engine_write(engine, "leaving", 0, 1);
    assert_true(engine_process(engine, frame, (struct frame_sink){collect, output}));
    restore_tail(&output->reply, frame);
    restore_tail(&output->next, frame);
    if (!output->next.size && !control_plane_read(engine, "leaving")) {
        copy_frame(&output->next, (struct span){output->reply.bytes, output->reply.size});
        output->reply.size = 0;
    }
}
