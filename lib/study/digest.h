/* Hashes that tell whether a result is of the same input. They resist chance, and no adversary. */
#pragma once

#include <jansson.h>

#include "sim/scenario.h"

/* Each adds to `*digest`, which may start as any number. */
void digest_text(uint64_t *digest, struct span text);
void digest_trace_options(uint64_t *digest, const struct result_values *options);
void digest_scenario(uint64_t *digest, const struct scenario *scenario);
bool digest_trace(uint64_t *digest, struct trace *trace, uint64_t tasks_max, struct error *error);

/* Of a distribution. If that is in a file, it is of what the file holds. */
bool digest_distribution(uint64_t *digest, const char *text, struct error *error);

/* Adds the contents of a scenario's files. Fails for one that cannot be read again, such as a pipe.
 */
bool digest_files(uint64_t *digest, const struct scenario *scenario, struct error *error);
