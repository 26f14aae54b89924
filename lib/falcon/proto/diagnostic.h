/* Formats an error message of Falcon's own, for printing among the output of tasks. */
#pragma once

/* Returns the line "program: text", as program_warn() would print it. The caller frees it. */
char *diagnostic_line(const char *program, const char *text);
