/* A message of this program's own that travels among the tasks' output. */
#pragma once

/* The line that program_warn() would print. The caller frees it. */
char *diagnostic_line(const char *text);
