/* Falcon's P4 program as its control plane sees it: the registers that are set and read, and the
 * one packet that is sent to it. */
#pragma once

#include <jansson.h>

#include "switch/engine.h"

struct scheduler_settings {
    uint32_t queue_limit;
};

extern const struct scheduler_settings scheduler_defaults;

/* Changes `settings` as KEY=VALUE says. */
bool scheduler_parse_setting(struct scheduler_settings *settings, const char *assignment,
                             struct error *error);

/* Makes an engine that runs the program, with an empty queue and a new epoch. Refuses a program
 * that lacks the registers used here, or does not answer a probe. */
struct engine *scheduler_boot(const struct engine_kind *kind, const char *name, struct span text,
                              uint64_t token, struct error *error);

void scheduler_apply(struct engine *engine, const struct scheduler_settings *settings);

/* Adds the counters to a JSON object. */
void scheduler_read_stats(struct engine *engine, json_t *stats);
uint64_t scheduler_read(struct engine *engine, const char *name);

/* Sends away every waiting request, to be made again if its executor lives. Returns what the
 * engine's `process` does. */
bool scheduler_sweep(struct engine *engine, struct address own, struct frame_sink out);
