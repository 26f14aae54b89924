/* Falcon's P4 program as its control plane sees it: the registers that are set and read, and the
 * packets that are sent to it. */
#pragma once

#include <jansson.h>

#include "switch/engine/engine.h"

struct scheduler_settings {
    uint32_t queue_limit;
    bool locality; /* or else the policy is FIFO */
    uint16_t node_limit;
    uint16_t rack_limit;
};

extern const struct scheduler_settings scheduler_defaults;

/* Changes `settings` as each KEY=VALUE says, or not at all. `assignments` ends with NULL. */
bool scheduler_parse_settings(struct scheduler_settings *settings, char *const *assignments,
                              struct error *error);

/* Adds the settings to a JSON object. */
void scheduler_describe_settings(const struct scheduler_settings *settings, json_t *status);

/* Makes an engine that runs the program, with an empty queue and a new epoch. Refuses a program
 * that lacks the registers used here, or does not answer a probe. With no `kind`, the engine is
 * the fastest that can run it. */
struct engine *scheduler_boot(const struct engine_kind *kind, const char *name, struct span text,
                              uint64_t token, struct error *error);

void scheduler_apply(struct engine *engine, const struct scheduler_settings *settings);

/* Adds the counters to a JSON object. */
void scheduler_read_stats(struct engine *engine, json_t *stats);
uint64_t scheduler_read(struct engine *engine, const char *name);

/* Sends away every waiting request, to be made again if its executor lives. Returns what the
 * engine's `process` does. */
bool scheduler_sweep(struct engine *engine, struct address own, struct frame_sink out);

/* A task that waits for a nearer executor counts its skips, and a parked executor does not ask
 * again. So while tasks are being skipped, those that are parked are offered them this often. */
#define SCHEDULER_OFFER_PERIOD (100 * MICROSECOND)

/* Whether an offer could place a task, if the `skipped` counter was `skipped_before` at the start
 * of the last one. */
bool scheduler_wants_offer(struct engine *engine, uint64_t skipped_before);
bool scheduler_offer(struct engine *engine, struct address own, struct frame_sink out);
