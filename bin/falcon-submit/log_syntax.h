/* Tells whether a job log was begun by version 0.1.0, for a command that meant something else then.
 * A log states no version, but it has as plain text what is now replaced or refused. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `words` are the command. A log that cannot be read is left for its reader to report. */
bool log_syntax_is_first(const char *path, char *const *words, size_t count);
