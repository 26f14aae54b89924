/* Metadata become local variables, and headers pointers into the frame, as they are in rte_swx. */

#include "switch/engine/translate.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"

struct translation {
    const struct spec *spec;
    struct buf *out;
    struct error *error;
    size_t index; /* of the instruction */
};

static bool find_field(const struct translation *t, const char *operand, struct spec_place *field)
{
    if (!spec_find_field(t->spec, operand, field))
        return error_input(t->error, "there is no field %s", operand);
    return field->bytes <= 8 || error_input(t->error, "%s is over 64 bits wide", operand);
}

/* Each of these writes one kind of operand, which a letter in a form selects. */

static bool write_value(const struct translation *t, const char *operand)
{
    uint64_t constant = 0;
    struct spec_place field;
    if (spec_parse_constant(operand, &constant))
        buf_printf(t->out, "UINT64_C(%#" PRIx64 ")", constant);
    else if (!find_field(t, operand, &field))
        return false;
    else if (field.header)
        buf_printf(t->out, "native_get(h_%s + %u, %u)", field.header, field.offset, field.bytes);
    else
        buf_printf(t->out, "m_%s", field.name);
    return true;
}

/* Opens a call, which the form closes after the value. */
static bool write_store(const struct translation *t, const char *operand)
{
    struct spec_place field;
    if (!find_field(t, operand, &field))
        return false;
    if (field.header)
        buf_printf(t->out, "native_put(h_%s + %u, %u, ", field.header, field.offset, field.bytes);
    else
        buf_printf(t->out, "m_%s = native_cut(%u, ", field.name, field.bytes);
    return true;
}

static bool write_header(const struct translation *t, const char *operand)
{
    const struct spec_instance *header = spec_find_header(t->spec, span_of(operand));
    if (header)
        buf_add_text(t->out, header->name);
    return header || error_input(t->error, "there is no header %s", operand);
}

/* rte_swx rounds a size up to a power of two, and wraps an index to it. */
static uint32_t cells_of(const struct spec_register *array)
{
    uint32_t cells = 1;
    while (cells < array->size)
        cells *= 2;
    return cells;
}

static bool write_cell(const struct translation *t, const char *name, const char *index)
{
    for (size_t i = 0; i < t->spec->register_count; i++) {
        uint32_t cells = cells_of(&t->spec->registers[i]);
        if (strcmp(t->spec->registers[i].name, name) != 0)
            continue;
        buf_printf(t->out, "r->rows_%u[", cells);
        bool known = write_value(t, index);
        buf_printf(t->out, " & %u].r_%s", cells - 1, name);
        return known;
    }
    return error_input(t->error, "there is no register %s", name);
}

/* In a form, % and a letter and a digit stand for that operand: as a value (v), a field to store
 * in (s), a header (h), or a register that the next operand indexes (r). %t is the jump's target,
 * and %i this instruction's number. */
static const struct {
    const char *op;
    size_t operands;
    const char *form;
} forms[] = {
    {"rx", 1, "%s00);"},
    {"tx", 1, "port = %v0; goto deparse;"},
    {"drop", 0, "port = NATIVE_DISCARD; goto deparse;"},
    {"mirror", 2, "mirrors |= 1U << (%v0 & (NATIVE_MIRROR_SLOTS - 1));"},
    {"recirculate", 0, "again = true;"},
    {"recircid", 1, "%s0pass);"},
    {"extract", 1, "NATIVE_EXTRACT(%h0)"},
    {"emit", 1, "NATIVE_EMIT(%i, %h0)"},
    {"validate", 1, "NATIVE_VALIDATE(%h0)"},
    {"invalidate", 1, "NATIVE_INVALIDATE(%h0)"},
    {"mov", 2, "%s0%v1);"},
    {"add", 2, "%s0%v0 + %v1);"},
    {"sub", 2, "%s0%v0 - %v1);"},
    {"and", 2, "%s0%v0 & %v1);"},
    {"or", 2, "%s0%v0 | %v1);"},
    {"xor", 2, "%s0%v0 ^ %v1);"},
    {"shl", 2, "%s0%v0 << (%v1 & 63));"},
    {"shr", 2, "%s0%v0 >> (%v1 & 63));"},
    {"regrd", 3, "%s0%r1);"},
    {"regwr", 3, "%r0 = %v2;"},
    {"regadd", 3, "%r0 += %v2;"},
    {"jmp", 1, "goto %t;"},
    {"jmpv", 2, "if (valid_%h1) goto %t;"},
    {"jmpnv", 2, "if (!valid_%h1) goto %t;"},
    {"jmpeq", 3, "if (%v1 == %v2) goto %t;"},
    {"jmpneq", 3, "if (%v1 != %v2) goto %t;"},
    {"jmplt", 3, "if (%v1 < %v2) goto %t;"},
    {"jmpgt", 3, "if (%v1 > %v2) goto %t;"},
};

static bool write_operand(const struct translation *t, char letter, char *const *operand)
{
    if (letter == 'r')
        return write_cell(t, operand[0], operand[1]);
    return (letter == 'v' ? write_value : letter == 's' ? write_store : write_header)(t, *operand);
}

static bool write_form(const struct translation *t, const char *form)
{
    const struct spec_instruction *instruction = &t->spec->instructions[t->index];
    for (const char *at = form; *at; at++) {
        if (*at != '%')
            buf_add_byte(t->out, *at);
        else if (*++at == 't')
            buf_printf(t->out, "at_%zu", instruction->target);
        else if (*at == 'i')
            buf_printf(t->out, "%zu", t->index);
        else if (write_operand(t, at[0], &instruction->operands[at[1] - '0']))
            at++;
        else
            return false;
    }
    buf_printf(t->out, " /* line %u */\n", instruction->line);
    return true;
}

static bool write_instruction(const struct translation *t)
{
    const struct spec_instruction *instruction = &t->spec->instructions[t->index];
    if (instruction->label)
        buf_printf(t->out, "at_%zu:\n", t->index);
    buf_add_text(t->out, "    ");
    for (size_t i = 0; i < ARRAY_LENGTH(forms); i++)
        if (strcmp(instruction->op, forms[i].op) == 0 &&
            instruction->operand_count == forms[i].operands)
            return write_form(t, forms[i].form);
    return error_input(t->error, "no translation is known for '%s' with %zu operands",
                       instruction->op, instruction->operand_count);
}

/* Registers of one size lie in rows, so that cells with the same index share cache lines. The
 * headers' own rooms follow them. */
static void write_registers(const struct spec *spec, struct buf *out)
{
    buf_add_text(out, "struct registers {\n");
    for (uint64_t cells = 1; cells <= UINT32_MAX; cells *= 2) {
        bool any = false;
        for (size_t i = 0; i < spec->register_count; i++) {
            if (cells_of(&spec->registers[i]) != cells)
                continue;
            buf_printf(out, "%s        uint64_t r_%s;\n", any ? "" : "    struct {\n",
                       spec->registers[i].name);
            any = true;
        }
        if (any)
            buf_printf(out, "    } rows_%" PRIu64 "[%" PRIu64 "];\n", cells, cells);
    }
    for (size_t i = 0; i < spec->header_count; i++)
        buf_printf(out, "    char own_%s[%u];\n", spec->headers[i].name,
                   spec_size_of(spec_find_struct(spec, spec->headers[i].type)));
    buf_add_text(out, "};\n\nstatic const struct native_register registers[] = {\n");
    for (size_t i = 0; i < spec->register_count; i++) {
        const struct spec_register *array = &spec->registers[i];
        buf_printf(out, "    NATIVE_REGISTER(%s, rows_%u, %u, %#" PRIx64 "),\n", array->name,
                   cells_of(array), array->size, array->initial);
    }
    buf_add_text(out, "    {0},\n};\n\n");
}

/* Returns the header that instruction `index` emits, or NULL. */
static const struct spec_instance *emitted_by(const struct spec *spec, size_t index)
{
    const struct spec_instruction *emit = &spec->instructions[index];
    return strcmp(emit->op, "emit") == 0 && emit->operand_count
               ? spec_find_header(spec, span_of(emit->operands[0]))
               : NULL;
}

/* Returns the index of the header's emit, or 0 unless it has exactly one. */
static size_t only_emit_of(const struct spec *spec, const struct spec_instance *header)
{
    size_t index = 0;
    size_t count = 0;
    for (size_t i = 0; i < spec->instruction_count; i++) {
        if (emitted_by(spec, i) == header) {
            index = i;
            count++;
        }
    }
    return count == 1 ? index : 0;
}

/* Calls the macro of native.h for each emit, the last first. */
static void write_emits(const struct spec *spec, const char *macro, struct buf *out)
{
    for (size_t i = spec->instruction_count; i-- > 0;) {
        const struct spec_instance *header = emitted_by(spec, i);
        if (header)
            buf_printf(out, "    %s(%zu, r->own_%s)\n", macro, i, header->name);
    }
}

static void write_start(const struct spec *spec, struct buf *out)
{
    buf_add_text(out, "NATIVE_RUN\n{\n    NATIVE_START_FRAME\n");
    const struct spec_struct *metadata = spec_find_struct(spec, spec->metadata.type);
    for (size_t i = 0; i < metadata->field_count; i++)
        buf_printf(out, "    uint64_t m_%s = 0;\n", metadata->fields[i].name);
    buf_add_text(out, "    NATIVE_START_PASS\n");
    for (size_t i = 0; i < spec->header_count; i++)
        buf_printf(out, "    NATIVE_HEADER(%s, %zu)\n", spec->headers[i].name,
                   only_emit_of(spec, &spec->headers[i]));
    write_emits(spec, "NATIVE_DECLARE_EMIT", out);
}

static void write_end(const struct spec *spec, struct buf *out)
{
    buf_add_text(out, "    NATIVE_START_DEPARSING\n");
    write_emits(spec, "NATIVE_JOIN", out);
    buf_add_text(out, "    NATIVE_MOVE_BLOCK\n");
    write_emits(spec, "NATIVE_LIFT", out);
    write_emits(spec, "NATIVE_LAY", out);
    buf_add_text(out, "    NATIVE_END_PASS\n}\n\n"
                      "const struct native_program native_program = {sizeof(struct registers), "
                      "registers, run};\n");
}

static bool has_type(const struct spec *spec, const struct spec_instance *instance,
                     struct error *error)
{
    if (spec_find_struct(spec, instance->type))
        return true;
    error_input(error, "there is no struct %s", instance->type);
    return spec_error_at(spec, instance->line, error);
}

bool translate_spec(const struct spec *spec, struct buf *out, struct error *error)
{
    if (!has_type(spec, &spec->metadata, error))
        return false;
    for (size_t i = 0; i < spec->header_count; i++)
        if (!has_type(spec, &spec->headers[i], error))
            return false;
    buf_printf(out, "/* Generated from %s. */\n\n#include \"switch/engine/native.h\"\n\n",
               spec->name);
    write_registers(spec, out);
    write_start(spec, out);
    for (struct translation t = {spec, out, error, 0}; t.index < spec->instruction_count; t.index++)
        if (!write_instruction(&t))
            return spec_error_at(spec, spec->instructions[t.index].line, error);
    write_end(spec, out);
    return true;
}
