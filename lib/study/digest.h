/* Hashes that tell whether a stored result is of the same input. They are not cryptographic. */
#pragma once

#include "sim/scenario.h"

/* Each adds to `*digest`, which may start as any number. */
void digest_text(uint64_t *digest, struct span text);
void digest_trace_options(uint64_t *digest, const struct result_values *options);
void digest_scenario(uint64_t *digest, const struct scenario *scenario);
bool digest_trace(uint64_t *digest, struct trace *trace, uint64_t tasks_max, struct error *error);

/* These add the stored bytes of one file, or of each file of a scenario. The file's reader limits
 * its size. They fail for a file that cannot be read again, such as a pipe. */
bool digest_file(uint64_t *digest, const char *path, struct error *error);
bool digest_files(uint64_t *digest, const struct scenario *scenario, struct error *error);
