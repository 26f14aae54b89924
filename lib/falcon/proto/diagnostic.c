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
