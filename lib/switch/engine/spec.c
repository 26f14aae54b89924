#include "switch/engine/spec.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/strmap.h"

enum { WORDS_MAX = 3 + SPEC_OPERANDS_MAX, WORD_LENGTH_MAX = 63 };

/* DPDK's time to load a program grows with the square of each of these counts. Falcon's program has
 * 8 structs, and under 1,000 instructions. */
enum { STRUCTS_MAX = 256, INSTRUCTIONS_MAX = 10000 };

/* DPDK keeps a header's validity in one bit of 64, and a register's number in one byte. */
enum { HEADERS_MAX = 64, REGISTERS_MAX = 256 };

struct parser {
    struct spec *spec;
    enum { TOP, IN_STRUCT, IN_APPLY } place;
    unsigned line;
    char *words[WORDS_MAX];
    size_t count;
    struct error *error;
};

bool spec_error_at(const struct spec *spec, unsigned line, struct error *error)
{
    return error_context(error, "%s:%u", spec->name, line);
}

static bool not_a_spec(const struct parser *parser)
{
    return error_input(
        parser->error,
        "this is not the text of a compiled P4 program; give the .spec file that p4c-dpdk writes");
}

static bool is_comment(const char *word)
{
    return word[0] == ';' || word[0] == '#' || strncmp(word, "//", 2) == 0;
}

static bool split_words(struct parser *parser, char *text)
{
    parser->count = 0;
    for (char *word; (word = strtok_r(text, " \t\r", &text)) && !is_comment(word);) {
        for (const char *at = word; *at; at++)
            if (!isgraph((unsigned char)*at))
                return not_a_spec(parser);
        if (parser->count == WORDS_MAX)
            return not_a_spec(parser);
        if (strlen(word) > WORD_LENGTH_MAX)
            return error_input(parser->error, "a name can have at most %d characters",
                               WORD_LENGTH_MAX);
        parser->words[parser->count++] = word;
    }
    return true;
}

/* Whether the line has the words of `pattern`, in which "?" is any word. */
static bool matches(const struct parser *parser, const char *pattern)
{
    size_t i = 0;
    for (struct span rest = span_of(pattern), word; span_split(&rest, ' ', &word); i++)
        if (i == parser->count || (word.data[0] != '?' && !span_is(word, parser->words[i])))
            return false;
    return i == parser->count;
}

bool spec_parse_constant(const char *word, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(word, &end, 0);
    return isdigit((unsigned char)word[0]) && !*end && !errno;
}

static bool parse_register(const struct parser *parser)
{
    uint64_t size = 0;
    uint64_t initial = 0;
    if (!spec_parse_constant(parser->words[3], &size) || size == 0 || size > INT32_MAX ||
        !spec_parse_constant(parser->words[5], &initial))
        return error_input(parser->error, "bad size or initial value");
    *mem_append(parser->spec->registers, parser->spec->register_count) =
        (struct spec_register){parser->line, parser->words[1], (uint32_t)size, initial};
    return true;
}

static struct spec_instance parse_instance(const struct parser *parser)
{
    return (struct spec_instance){parser->line, parser->words[parser->count - 3],
                                  parser->words[parser->count - 1]};
}

static bool parse_declaration(struct parser *parser)
{
    struct spec *spec = parser->spec;
    if (matches(parser, "regarray ? size ? initval ?"))
        return parse_register(parser);
    if (matches(parser, "struct ? {")) {
        *mem_append(spec->structs, spec->struct_count) =
            (struct spec_struct){.line = parser->line, .name = parser->words[1]};
        parser->place = IN_STRUCT;
    } else if (matches(parser, "header ? instanceof ?")) {
        *mem_append(spec->headers, spec->header_count) = parse_instance(parser);
    } else if (matches(parser, "metadata instanceof ?") && !spec->metadata.type) {
        spec->metadata = parse_instance(parser);
    } else if (matches(parser, "apply {") && !spec->apply_line) {
        spec->apply_line = parser->line;
        parser->place = IN_APPLY;
    } else {
        return error_input(parser->error,
                           "cannot use this '%s'; a program is made of struct, header, regarray, "
                           "one metadata and one apply, as p4c-dpdk writes them",
                           parser->words[0]);
    }
    return true;
}

static bool parse_field(const struct parser *parser)
{
    char *type = parser->words[0];
    size_t last = strlen(type) - 1;
    uint64_t bits = 0;
    if (parser->count != 2 || !span_starts_with(span_of(type), "bit<") || type[last] != '>')
        return error_input(parser->error, "expected 'bit<WIDTH> NAME' or '}'");
    type[last] = '\0';
    if (!number_parse(type + strlen("bit<"), 1, UINT16_MAX, &bits, parser->error) || bits % 8)
        return error_input(parser->error, "a field's width must be a whole number of bytes");
    struct spec_struct *owner = &parser->spec->structs[parser->spec->struct_count - 1];
    *mem_append(owner->fields, owner->field_count) =
        (struct spec_field){parser->words[1], (uint32_t)bits};
    return true;
}

static bool parse_instruction(const struct parser *parser)
{
    size_t op = parser->count >= 2 && strcmp(parser->words[1], ":") == 0 ? 2 : 0;
    if (op == parser->count || parser->count - op - 1 > SPEC_OPERANDS_MAX)
        return error_input(parser->error, "expected an instruction and at most %d operands",
                           SPEC_OPERANDS_MAX);
    struct spec_instruction instruction = {
        .line = parser->line, .label = op ? parser->words[0] : NULL, .op = parser->words[op]};
    for (size_t i = op + 1; i < parser->count; i++)
        instruction.operands[instruction.operand_count++] = parser->words[i];
    *mem_append(parser->spec->instructions, parser->spec->instruction_count) = instruction;
    return true;
}

static bool parse_words(struct parser *parser)
{
    if (parser->count == 0)
        return true;
    if (parser->place == TOP)
        return parse_declaration(parser);
    if (matches(parser, "}")) {
        parser->place = TOP;
        return true;
    }
    return parser->place == IN_STRUCT ? parse_field(parser) : parse_instruction(parser);
}

static bool is_within(size_t count, size_t limit, const char *things, struct error *error)
{
    return count <= limit || error_input(error, "a program can have at most %zu %s", limit, things);
}

static bool check_counts(const struct spec *spec, struct error *error)
{
    return is_within(spec->struct_count, STRUCTS_MAX, "structs", error) &&
           is_within(spec->header_count, HEADERS_MAX, "headers", error) &&
           is_within(spec->register_count, REGISTERS_MAX, "registers", error) &&
           is_within(spec->instruction_count, INSTRUCTIONS_MAX, "instructions", error);
}

static bool parse_text(struct parser *parser)
{
    struct buf *words = &parser->spec->words;
    char *text = buf_text(words);
    for (struct span rest = buf_span(words), line; span_split(&rest, '\n', &line);) {
        parser->line++;
        if (span_find(line, '\0') < line.size)
            return not_a_spec(parser);
        char *start = text + (line.data - text);
        start[line.size] = '\0';
        if (!split_words(parser, start) || !parse_words(parser) ||
            !check_counts(parser->spec, parser->error))
            return false;
    }
    if (parser->place != TOP)
        return error_input(parser->error, "the text ends before the closing '}'");
    if (!parser->spec->metadata.type || !parser->spec->instruction_count)
        return error_input(parser->error, "the text ends with no metadata or no instructions");
    return true;
}

/* P4 has no loops, and one would hang the switch. `below` has the labels further down. */
static bool link_instruction(struct spec *spec, uint32_t index, struct strmap *below,
                             struct error *error)
{
    struct spec_instruction *instruction = &spec->instructions[index];
    if (span_starts_with(span_of(instruction->op), "jmp")) {
        const uint32_t *target = instruction->operand_count
                                     ? strmap_get(below, span_of(instruction->operands[0]))
                                     : NULL;
        if (!target) {
            error_input(error, "the jump names no label further down");
            return spec_error_at(spec, instruction->line, error);
        }
        instruction->target = *target;
    }
    uint32_t holder =
        instruction->label ? *strmap_add(below, span_of(instruction->label), index) : index;
    if (holder == index)
        return true;
    error_input(error, "the label %s is used twice", instruction->label);
    return spec_error_at(spec, spec->instructions[holder].line, error);
}

struct spec *spec_parse(const char *name, struct span text, struct error *error)
{
    struct spec *spec = mem_new(struct spec);
    spec->name = mem_strdup(name);
    spec->is_builtin = span_equal(text, spec_builtin());
    buf_add(&spec->words, text);
    struct parser parser = {.spec = spec, .error = error};
    bool valid = parse_text(&parser) || spec_error_at(spec, parser.line ? parser.line : 1, error);
    AUTO(strmap_free) struct strmap labels = {0};
    for (size_t i = spec->instruction_count; valid && i-- > 0;)
        valid = link_instruction(spec, (uint32_t)i, &labels, error);
    if (valid)
        return spec;
    spec_destroy(spec);
    return NULL;
}

const struct spec_struct *spec_find_struct(const struct spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->struct_count; i++)
        if (strcmp(spec->structs[i].name, name) == 0)
            return &spec->structs[i];
    return NULL;
}

uint32_t spec_size_of(const struct spec_struct *type)
{
    uint32_t bytes = 0;
    for (size_t i = 0; i < type->field_count; i++)
        bytes += type->fields[i].bits / 8;
    return bytes;
}

const struct spec_instance *spec_find_header(const struct spec *spec, struct span operand)
{
    for (size_t i = 0; span_starts_with(operand, "h.") && i < spec->header_count; i++)
        if (span_is(span_skip(operand, 2), spec->headers[i].name))
            return &spec->headers[i];
    return NULL;
}

bool spec_find_field(const struct spec *spec, const char *operand, struct spec_place *place)
{
    if (!operand || !operand[0] || operand[1] != '.')
        return false;
    const char *dot = operand[0] == 'm' ? operand + 1 : strchr(operand + 2, '.');
    const struct spec_instance *header =
        dot ? spec_find_header(spec, (struct span){operand, (size_t)(dot - operand)}) : NULL;
    const struct spec_instance *owner = operand[0] == 'm' ? &spec->metadata : header;
    const struct spec_struct *type = owner ? spec_find_struct(spec, owner->type) : NULL;
    *place = (struct spec_place){.header = header ? header->name : NULL};
    for (size_t i = 0; type && i < type->field_count; i++, place->offset += place->bytes) {
        place->name = type->fields[i].name;
        place->bytes = type->fields[i].bits / 8;
        if (strcmp(place->name, dot + 1) == 0)
            return true;
    }
    return false;
}

void spec_destroy(struct spec *spec)
{
    if (!spec)
        return;
    for (size_t i = 0; i < spec->struct_count; i++)
        free(spec->structs[i].fields);
    free(spec->structs);
    free(spec->headers);
    free(spec->registers);
    free(spec->instructions);
    buf_free(&spec->words);
    free(spec->name);
    free(spec);
}

__asm__(".section .rodata\n"
        "builtin_text:\n"
        ".incbin \"p4/falcon.spec\"\n"
        ".byte 0\n"
        ".previous\n");

extern const char builtin_text[] __attribute__((visibility("hidden")));

struct span spec_builtin(void)
{
    return span_of(builtin_text);
}
