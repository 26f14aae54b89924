#include "switch/swx_config.h"

#include <ctype.h>
#include <rte_swx_pipeline.h>
#include <string.h>

#include "base/mem.h"

/* DPDK keeps a field's offset in one byte, and a header's validity in one bit of 64. */
enum { STRUCT_BYTES_MAX = 256, HEADERS_MAX = 64 };

static bool refuse(const struct spec *spec, unsigned line, const char *why, struct error *error)
{
    error_input(error, "%s", why);
    return spec_blame(spec, line, error);
}

static bool declare_struct(struct rte_swx_pipeline *pipeline, const struct spec *spec,
                           const struct spec_struct *type, struct error *error)
{
    struct rte_swx_field_params *fields = mem_alloc(type->field_count, sizeof *fields);
    size_t bits = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = (struct rte_swx_field_params){type->fields[i].name, type->fields[i].bits};
        bits += type->fields[i].bits;
    }
    int failure = rte_swx_pipeline_struct_type_register(pipeline, type->name, fields,
                                                        (uint32_t)type->field_count, 0);
    free(fields);
    if (failure)
        return refuse(spec, type->line, "the struct is empty, or repeats a name", error);
    if (bits / 8 > STRUCT_BYTES_MAX)
        return refuse(spec, type->line, "the struct is over 256 bytes, more than DPDK can address",
                      error);
    return true;
}

static bool declare(struct rte_swx_pipeline *pipeline, const struct spec *spec, struct error *error)
{
    for (size_t i = 0; i < spec->struct_count; i++)
        if (!declare_struct(pipeline, spec, &spec->structs[i], error))
            return false;
    for (size_t i = 0; i < spec->header_count; i++) {
        const struct spec_instance *header = &spec->headers[i];
        if (i == HEADERS_MAX ||
            rte_swx_pipeline_packet_header_register(pipeline, header->name, header->type))
            return refuse(spec, header->line,
                          "the header has an unknown type or a repeated name, or is one too many",
                          error);
    }
    if (rte_swx_pipeline_packet_metadata_register(pipeline, spec->metadata.type))
        return refuse(spec, spec->metadata.line, "the metadata has an unknown type", error);
    for (size_t i = 0; i < spec->register_count; i++) {
        const struct spec_register *array = &spec->registers[i];
        if (rte_swx_pipeline_regarray_config(pipeline, array->name, array->size, array->initial))
            return refuse(spec, array->line, "the register repeats a name", error);
    }
    return true;
}

static bool is_op(const struct spec_instruction *instruction, const char *op)
{
    return strcmp(instruction->op, op) == 0;
}

static bool is_constant(const char *operand)
{
    return operand && isdigit((unsigned char)operand[0]);
}

static bool is_hosts_port(const char *operand)
{
    return is_constant(operand) && strtoull(operand, NULL, 0) == SWX_PORT_HOSTS;
}

static bool holds_output_port(const struct spec *spec, const char *field)
{
    for (size_t i = 0; i < spec->instruction_count; i++) {
        const struct spec_instruction *instruction = &spec->instructions[i];
        if (is_op(instruction, "tx") && instruction->operand_count &&
            strcmp(instruction->operands[0], field) == 0)
            return true;
    }
    return false;
}

/* What DPDK 22.11 accepts and then gets wrong, or NULL. */
static const char *trap_in(const struct spec *spec, const struct spec_instruction *instruction)
{
    char *const *operands = instruction->operands;
    if ((is_op(instruction, "regwr") || is_op(instruction, "regadd")) && is_constant(operands[1]) &&
        is_constant(operands[2]))
        return "DPDK would change the wrong register; make the index or the value a field";
    if (is_op(instruction, "rx") != (instruction == spec->instructions))
        return "rx must be the first instruction, and only that";
    bool sets_port =
        operands[0] && !is_op(instruction, "rx") && holds_output_port(spec, operands[0]);
    if (is_op(instruction, "tx")
            ? is_constant(operands[0]) && !is_hosts_port(operands[0])
            : sets_port && !(is_op(instruction, "mov") && is_hosts_port(operands[1])))
        return "the switch has only port 0 to send to";
    return NULL;
}

static char *instruction_text(const struct spec_instruction *instruction, bool with_label)
{
    struct buf text = {0};
    if (with_label && instruction->label)
        buf_printf(&text, "%s : ", instruction->label);
    if (is_op(instruction, "drop"))
        buf_printf(&text, "tx %d", SWX_PORT_DISCARD);
    else
        buf_add_text(&text, instruction->op);
    for (size_t i = 0; i < instruction->operand_count; i++)
        buf_printf(&text, " %s", instruction->operands[i]);
    return buf_text(&text);
}

/* DPDK does not say which instruction it refuses, so each is tried in a program of its own. */
static bool works_alone(const struct spec *spec, size_t index)
{
    const struct spec_instruction *instruction = &spec->instructions[index];
    char *first = instruction_text(&spec->instructions[0], false);
    char *tried = instruction_text(instruction, false);
    char *last = mem_printf("%s : drop", instruction->target ? instruction->operands[0] : "END");
    struct rte_swx_pipeline *pipeline = NULL;
    struct error ignored;
    bool works =
        rte_swx_pipeline_config(&pipeline, NULL, 0) == 0 && declare(pipeline, spec, &ignored) &&
        rte_swx_pipeline_instructions_config(pipeline, (const char *[]){first, tried, last}, 3) ==
            0;
    rte_swx_pipeline_free(pipeline);
    free(first);
    free(tried);
    free(last);
    return works;
}

static bool blame_instruction(const struct spec *spec, struct error *error)
{
    for (size_t i = 0; i < spec->instruction_count; i++) {
        if (works_alone(spec, i))
            continue;
        char *text = instruction_text(&spec->instructions[i], false);
        error_input(error, "DPDK refuses '%s'; check the instruction and the names in it", text);
        free(text);
        return spec_blame(spec, spec->instructions[i].line, error);
    }
    return refuse(spec, spec->instructions[spec->instruction_count - 1].line,
                  "the last instruction must be tx or drop", error);
}

static bool instruct(struct rte_swx_pipeline *pipeline, const struct spec *spec,
                     struct error *error)
{
    char **texts = mem_alloc(spec->instruction_count, sizeof *texts);
    for (size_t i = 0; i < spec->instruction_count; i++)
        texts[i] = instruction_text(&spec->instructions[i], true);
    int failure = rte_swx_pipeline_instructions_config(pipeline, (const char **)texts,
                                                       (uint32_t)spec->instruction_count);
    for (size_t i = 0; i < spec->instruction_count; i++)
        free(texts[i]);
    free(texts);
    return !failure || blame_instruction(spec, error);
}

bool swx_config(struct rte_swx_pipeline *pipeline, const struct spec *spec, struct error *error)
{
    if (!declare(pipeline, spec, error))
        return false;
    for (size_t i = 0; i < spec->instruction_count; i++) {
        const char *trap = trap_in(spec, &spec->instructions[i]);
        if (trap)
            return refuse(spec, spec->instructions[i].line, trap, error);
    }
    return instruct(pipeline, spec, error);
}
