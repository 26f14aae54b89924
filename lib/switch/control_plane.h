/* The switch's control plane. It loads Falcon's P4 program into an engine, writes the settings to
 * its registers, reads its counters, and sends it the periodic packets that it needs. */
#pragma once

#include <jansson.h>

#include "falcon/proto/wire.h"
#include "switch/engine/engine.h"

struct control_plane_settings {
    uint32_t queue_limit;
    bool locality; /* or else the policy is FIFO */
    uint16_t node_limit;
    uint16_t rack_limit;
};

extern const struct control_plane_settings control_plane_defaults;

/* Changes `settings` as each KEY=VALUE says, or not at all. `assignments` ends with NULL. */
bool control_plane_parse_settings(struct control_plane_settings *settings, char *const *assignments,
                                  struct error *error);

/* Fails if a queue limit among `assignments` is above what the program's queues hold. */
bool control_plane_check_queue_limit(char *const *assignments, uint32_t queue_size,
                                     struct error *error);

/* Adds what the program can do to a JSON object, and the settings as they take effect in it. */
void control_plane_describe(const struct control_plane_settings *settings,
                            struct wire_abilities abilities, json_t *status);

/* Returns an engine that runs the program, with an empty queue and a new epoch. Returns NULL if the
 * program lacks the registers used here, or does not answer a probe. If `kind` is NULL, the engine
 * is the fastest that can run the program. */
struct engine *control_plane_boot(const struct engine_kind *kind, const char *name,
                                  struct span text, uint64_t token, struct error *error);

void control_plane_apply(struct engine *engine, const struct control_plane_settings *settings);

/* Asks the program what it can do, with a probe that changes no register. */
struct wire_abilities control_plane_abilities(struct engine *engine);

/* Returns the counters, as a new document. */
json_t *control_plane_stats(struct engine *engine);

/* Returns the first cell of a register, or 0 if there is none. */
uint64_t control_plane_read(struct engine *engine, const char *name);

/* Expires every waiting request; an executor that is alive then asks again. Returns what
 * engine_process() does. */
bool control_plane_sweep(struct engine *engine, struct address own, struct frame_sink out);

/* Delay scheduling: a task that waits for a nearer executor counts how often it is skipped, but a
 * parked executor does not ask again. So while tasks are being skipped, the control plane offers
 * them to the parked executors at this period. */
#define CONTROL_PLANE_OFFER_PERIOD (100 * MICROSECOND)

/* Whether an offer could place a task. `skipped_before` is the value that the `skipped` counter had
 * when the last offer began. */
bool control_plane_wants_offer(struct engine *engine, uint64_t skipped_before);
bool control_plane_offer(struct engine *engine, struct address own, struct frame_sink out);
