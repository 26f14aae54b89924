/* The build's own tool: prints the C for the spec that it is given. */

#include <stdio.h>

#include "base/mem.h"
#include "cli/program.h"
#include "io/lines.h"
#include "switch/engine/translate.h"

int main(int argc, char **argv)
{
    program_start("translate");
    struct error error;
    AUTO(buf_free) struct buf text = {0};
    AUTO(buf_free) struct buf source = {0};
    bool loaded = argc == 2 ? lines_read_text(argv[1], SPEC_SIZE_MAX, &text, &error)
                            : error_input(&error, "usage: translate SPEC");
    struct spec *spec = loaded ? spec_parse(argv[1], buf_span(&text), &error) : NULL;
    bool translated = spec && translate_spec(spec, &source, &error);
    if (translated)
        fputs(buf_text(&source), stdout);
    spec_destroy(spec);
    return program_conclude(translated, &error);
}
