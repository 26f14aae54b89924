/* Falcon's design: one queue for each priority, from which free slots pull. The schedulers that
 * share it differ in where it runs, and in whom a slot passes over. */
#pragma once

#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

/* Whether a slot of `node` takes the task. It must do so in the end, if asked often enough. */
typedef bool pull_filter(struct sim *sim, const void *context, struct task *task, uint32_t node);

/* `suits` is called with `context`, and may be NULL for a slot that takes any task. The scheduler
 * names packet_rate_options and poll_options, and with `suits` also recirculation_options. */
void *pull_create(struct sim *sim, double packet_rate, pull_filter *suits, const void *context);
void pull_destroy(struct sim *sim);
void pull_offer(struct sim *sim, struct task *task);
void pull_next(struct sim *sim, uint32_t node, const struct task *finished);
