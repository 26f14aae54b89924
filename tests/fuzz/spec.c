/* Any text, as a compiled P4 program to read and to translate. */
#include "fuzz.h"

#include <string.h>

#include "switch/engine/translate.h"

static void check_instruction(const struct spec *spec, size_t index)
{
    const struct spec_instruction *instruction = &spec->instructions[index];
    if (span_starts_with(span_of(instruction->op), "jmp")) {
        REQUIRE(instruction->target > index && instruction->target < spec->instruction_count);
        REQUIRE(!strcmp(spec->instructions[instruction->target].label, instruction->operands[0]));
    }
    for (size_t i = 0; i < SPEC_OPERANDS_MAX; i++) {
        struct spec_place place;
        REQUIRE((instruction->operands[i] != NULL) == (i < instruction->operand_count));
        if (instruction->operands[i] && spec_find_field(spec, instruction->operands[i], &place))
            REQUIRE(place.bytes && strstr(instruction->operands[i], place.name));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct buf source = {0};
    struct spec *spec = spec_parse("f", (struct span){(const char *)data, size}, &error);
    for (size_t i = 0; spec && i < spec->instruction_count; i++)
        check_instruction(spec, i);
    if (!spec || !translate_spec(spec, &source, &error)) /* it names a line */
        REQUIRE(error.status == STATUS_BAD_INPUT && strtoul(error.text + 2, NULL, 10) > 0);
    spec_destroy(spec);
    buf_free(&source);
    return 0;
}
