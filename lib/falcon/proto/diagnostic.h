/* Formats an error message of Falcon's own, for printing among the output of tasks. */
#pragma once

#include "base/buf.h"

/* Returns the line "program: text", as program_warn() would print it. The caller frees it. */
char *diagnostic_line(const char *program, const char *text);

/* Returns the text of such a line. */
struct span diagnostic_text(struct span line);
