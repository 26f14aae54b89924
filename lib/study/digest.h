/* Hashes that tell whether a stored result is of the same input. They are not cryptographic. */
#pragma once

#include <jansson.h>

#include "sim/scenario.h"

/* Each adds to `*digest`, which may start as any number. */
void digest_text(uint64_t *digest, struct span text);
void digest_json(uint64_t *digest, json_t *document); /* which it frees */
void digest_scenario(uint64_t *digest, const struct scenario *scenario);
bool digest_trace(uint64_t *digest, struct trace *trace, uint64_t tasks_max, struct error *error);

/* Adds the stored bytes of a file, whose reader limits its size. It fails for a file that cannot be
 * read again, such as a pipe. */
bool digest_file(uint64_t *digest, const char *path, struct error *error);
