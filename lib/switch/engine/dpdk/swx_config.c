#include "switch/engine/dpdk/swx_config.h"

#include <rte_swx_pipeline.h>
#include <string.h>

#include "base/mem.h"

/* DPDK keeps each of these in one byte: a field's offset, the bytes that an extract takes, and the
 * bits that a mov copies. A hash has there the offset of its result, in bits. */
enum { STRUCT_BYTES_MAX = 256, HEADER_BYTES_MAX = 255, MOVE_BYTES_MAX = 31, HASH_OFFSET_MAX = 31 };

static bool refuse(const struct spec *spec, unsigned line, const char *why, struct error *error)
{
    error_input(error, "%s", why);
    return spec_error_at(spec, line, error);
}

static bool declare_struct(struct rte_swx_pipeline *pipeline, const struct spec *spec,
                           const struct spec_struct *type, struct error *error)
{
    if (spec_size_of(type) > STRUCT_BYTES_MAX)
        return refuse(spec, type->line, "the struct is over 256 bytes, more than DPDK can address",
                      error);
    struct rte_swx_field_params fields[STRUCT_BYTES_MAX];
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (struct rte_swx_field_params){type->fields[i].name, type->fields[i].bits};
    return rte_swx_pipeline_struct_type_register(pipeline, type->name, fields,
                                                 (uint32_t)type->field_count, 0) == 0 ||
           refuse(spec, type->line, "the struct is empty, or repeats a name", error);
}

static bool declare(struct rte_swx_pipeline *pipeline, const struct spec *spec, struct error *error)
{
    for (size_t i = 0; i < spec->struct_count; i++)
        if (!declare_struct(pipeline, spec, &spec->structs[i], error))
            return false;
    for (size_t i = 0; i < spec->header_count; i++) {
        const struct spec_instance *header = &spec->headers[i];
        if (rte_swx_pipeline_packet_header_register(pipeline, header->name, header->type))
            return refuse(spec, header->line, "the header has an unknown type or a repeated name",
                          error);
        if (spec_size_of(spec_find_struct(spec, header->type)) > HEADER_BYTES_MAX)
            return refuse(spec, header->line,
                          "the header is over 255 bytes, more than DPDK can extract", error);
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

/* DPDK reads one with strtoull(), which takes a sign. */
static bool is_constant(const char *operand)
{
    return operand && strchr("+-0123456789", operand[0]);
}

static bool is_hosts_port(const char *operand)
{
    return is_constant(operand) && strtoull(operand, NULL, 0) == SWX_PORT_HOSTS;
}

/* Whether some tx takes its port from `operand`. */
static bool is_port(const struct spec *spec, const char *operand)
{
    for (size_t i = 0; operand && i < spec->instruction_count; i++) {
        const struct spec_instruction *instruction = &spec->instructions[i];
        if (is_op(instruction, "tx") && instruction->operand_count &&
            strcmp(instruction->operands[0], operand) == 0)
            return true;
    }
    return false;
}

static bool may_choose_another_port(const struct spec *spec,
                                    const struct spec_instruction *instruction)
{
    char *const *operands = instruction->operands;
    if (is_op(instruction, "tx"))
        return is_constant(operands[0]) && !is_hosts_port(operands[0]);
    if (is_op(instruction, "rx") || (is_op(instruction, "mov") && is_hosts_port(operands[1])))
        return false;
    return is_port(spec, operands[is_op(instruction, "hash")]);
}

/* The operands are the function, the result, and the first and last of the fields. */
static const char *unsupported_hash(const struct spec *spec, char *const *operands)
{
    struct spec_place result;
    struct spec_place first;
    struct spec_place last;
    if (!spec_find_field(spec, operands[1], &result) ||
        !spec_find_field(spec, operands[2], &first) || !spec_find_field(spec, operands[3], &last))
        return NULL;
    if (result.offset > HASH_OFFSET_MAX)
        return "DPDK would put the hash in another field; use one in the metadata's first 32 bytes";
    return last.offset < first.offset ? "the last field of the hash comes before its first" : NULL;
}

/* Returns why DPDK 22.11 would run this instruction wrongly, or NULL. */
static const char *unsupported_at(const struct spec *spec, size_t index)
{
    const struct spec_instruction *instruction = &spec->instructions[index];
    char *const *operands = instruction->operands;
    struct spec_place field;
    if ((is_op(instruction, "regwr") || is_op(instruction, "regadd")) && is_constant(operands[1]) &&
        is_constant(operands[2]))
        return "DPDK would change the wrong register; make the index or the value a field";
    if (is_op(instruction, "rx") != (index == 0))
        return "rx must be the first instruction, and only that";
    if (may_choose_another_port(spec, instruction))
        return "the switch has only port 0 to send to";
    if (is_op(instruction, "mov") && spec_find_field(spec, operands[0], &field) &&
        field.bytes > MOVE_BYTES_MAX)
        return "DPDK would move only part of a field of 256 bits or more";
    return is_op(instruction, "hash") ? unsupported_hash(spec, operands) : NULL;
}

/* Returns the first instruction that may emit a header a second time, or NULL. Jumps lead forward,
 * so one pass finds the headers that may have been emitted before each instruction, as 64 bits. */
static const struct spec_instruction *find_second_emit(const struct spec *spec)
{
    AUTO_FREE uint64_t *before = mem_array(uint64_t, spec->instruction_count + 1);
    for (size_t i = 0; i < spec->instruction_count; i++) {
        const struct spec_instruction *instruction = &spec->instructions[i];
        const struct spec_instance *header =
            is_op(instruction, "emit") && instruction->operand_count
                ? spec_find_header(spec, span_of(instruction->operands[0]))
                : NULL;
        uint64_t bit = header ? UINT64_C(1) << (header - spec->headers) : 0;
        if (before[i] & bit)
            return instruction;
        if (instruction->target)
            before[instruction->target] |= before[i];
        if (!is_op(instruction, "jmp") && !is_op(instruction, "tx") && !is_op(instruction, "drop"))
            before[i + 1] |= before[i] | bit;
    }
    return NULL;
}

/* With an `end`, the instruction has no label, and any jump leads there. */
static char *instruction_text(const struct spec_instruction *instruction, const char *end)
{
    struct buf text = {0};
    if (!end && instruction->label)
        buf_printf(&text, "%s : ", instruction->label);
    if (is_op(instruction, "drop"))
        buf_printf(&text, "tx %d", SWX_PORT_DISCARD);
    else
        buf_add_text(&text, instruction->op);
    for (size_t i = 0; i < instruction->operand_count; i++)
        buf_printf(&text, " %s",
                   end && instruction->target && i == 0 ? end : instruction->operands[i]);
    return buf_text(&text);
}

/* Gives DPDK the instructions from `from` up to `to`, after the rx that must lead. With an `end`, a
 * drop of that label follows them. */
static bool configure_instructions(struct rte_swx_pipeline *pipeline, const struct spec *spec,
                                   size_t from, size_t to, const char *end)
{
    AUTO_FREE char **texts = mem_array(char *, to - from + 2);
    size_t count = 0;
    if (from > 0)
        texts[count++] = instruction_text(spec->instructions, end);
    for (size_t i = from; i < to; i++)
        texts[count++] = instruction_text(&spec->instructions[i], end);
    if (end)
        texts[count++] = mem_printf("%s : drop", end);
    int failure =
        rte_swx_pipeline_instructions_config(pipeline, (const char **)texts, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    return !failure;
}

static bool accepts_part(const struct spec *spec, size_t from, size_t to)
{
    struct rte_swx_pipeline *pipeline = NULL;
    struct error ignored;
    bool accepted = rte_swx_pipeline_config(&pipeline, NULL, 0) == 0 &&
                    declare(pipeline, spec, &ignored) &&
                    configure_instructions(pipeline, spec, from, to, "END");
    rte_swx_pipeline_free(pipeline);
    return accepted;
}

/* DPDK does not say which instruction it refuses, so this finds the first one by bisection. */
static bool find_refused_instruction(const struct spec *spec, struct error *error)
{
    size_t good = 0;
    for (size_t bad = spec->instruction_count + 1; bad - good > 1;) {
        size_t middle = good + (bad - good) / 2;
        *(accepts_part(spec, good, middle) ? &good : &bad) = middle;
    }
    if (good == spec->instruction_count)
        return refuse(spec, spec->instructions[good - 1].line,
                      "the last instruction must be tx or drop", error);
    struct spec_instruction refused = spec->instructions[good];
    refused.label = NULL;
    AUTO_FREE char *text = instruction_text(&refused, NULL);
    error_input(error, "DPDK refuses '%s'; check the instruction and the names in it", text);
    return spec_error_at(spec, refused.line, error);
}

bool swx_config(struct rte_swx_pipeline *pipeline, const struct spec *spec, struct error *error)
{
    if (!declare(pipeline, spec, error))
        return false;
    for (size_t i = 0; i < spec->instruction_count; i++) {
        const char *reason = unsupported_at(spec, i);
        if (reason)
            return refuse(spec, spec->instructions[i].line, reason, error);
    }
    const struct spec_instruction *again = find_second_emit(spec);
    if (again)
        return refuse(spec, again->line, "DPDK has room to emit each header once", error);
    return configure_instructions(pipeline, spec, 0, spec->instruction_count, NULL) ||
           find_refused_instruction(spec, error);
}
