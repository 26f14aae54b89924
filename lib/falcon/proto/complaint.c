#include "falcon/proto/complaint.h"

#include <string.h>

#include "base/escape.h"
#include "base/mem.h"
#include "base/program.h"

char *complaint_line(const char *text)
{
    char *line = mem_printf("%s: %.2048s\n", program_name(), text);
    escape_in_place(line, strlen(line) - 1);
    return line;
}
