/* Falcon's design: one queue for each priority, from which free slots pull tasks. The schedulers
 * that share it differ in their packet rate, and in which tasks a slot skips. */
#pragma once

#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

/* Returns whether a slot of `node` takes the task. It must say yes if it is asked often enough. */
typedef bool pull_filter(struct sim *sim, const void *context, struct task *task, uint32_t node);

/* `suits` is called with `context`. If it is NULL, a slot takes any task. The scheduler's options
 * must include packet_rate_options and poll_options, and with `suits` recirculation_options. */
void *pull_create(struct sim *sim, double packet_rate, pull_filter *suits, const void *context);
void pull_destroy(struct sim *sim);
void pull_offer(struct sim *sim, struct task *task);
void pull_next(struct sim *sim, uint32_t node, const struct task *finished);
