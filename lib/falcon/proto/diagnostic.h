/* Formats an error message of Falcon's own, for printing among the output of tasks. */
#pragma once

/* Returns the line that program_warn() would print. The caller frees it. */
char *diagnostic_line(const char *text);
