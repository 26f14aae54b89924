#include "falcon/proto/diagnostic.h"

#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

char *diagnostic_line(const char *program, const char *text)
{
    char *line = mem_printf("%s: %.2048s\n", program, text);
    escape_in_place(line, strlen(line) - 1);
    return line;
}

struct span diagnostic_text(struct span line)
{
    struct span text = span_skip(line, span_find(line, ' ') + 1);
    return (struct span){text.data, span_find(text, '\n')};
}
