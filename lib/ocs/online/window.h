/* A sliding window on the flows that take circuits, as a TCP connection has. Each pair of ports has
 * one. It passes flows to a switch_model in segments, and answers each segment that arrives with
 * an acknowledgement, which crosses the switch in the other direction like any other transfer. */
#pragma once

#include "ocs/online/switch_model.h"

struct window;

/* Returns the size of a segment. The last one of a flow may be shorter. */
uint64_t window_segment_bytes(uint64_t window_bytes);

/* Takes the place of switch_model_create(). `receive` gets a flow when its last byte arrives. */
struct window *window_create(const struct online_settings *settings, uint32_t ports,
                             fluid_receiver *receive, void *context);
void window_destroy(struct window *window);

/* Returns the switch that the window has made, and owns. */
struct switch_model *window_model(const struct window *window);

/* Sends what the last deliveries call for. Call it after each switch_model_deliver(). */
void window_react(struct window *window, int64_t now);

/* Takes the place of switch_model_add(). */
void window_add(struct window *window, uint32_t src, uint32_t dst, struct fluid_transfer *flow,
                int64_t now);
