#include "switch/engine/spec.h"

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

bool spec_is_builtin(const struct spec *spec)
{
    return span_is(spec_builtin(), spec->text);
}
