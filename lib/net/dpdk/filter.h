/* Sets which of the frames that reach a device come to this process: promiscuous mode, and flow
 * rules. */
#pragma once

#include "net/dpdk/device.h"

/* Asks for every frame. If the device refuses, that is noted in its state. */
void filter_pass_all(struct ethdev *ethdev, const char *device);

/* A card of mlx4 or mlx5 stays the kernel's too, but by default DPDK takes all unicast from it. A
 * client needs the kernel's TCP, so it isolates the port before configuring it, and steers only its
 * own datagrams there once it has started. For other devices these do nothing. */
bool filter_isolate(struct ethdev *ethdev, struct error *error);
bool filter_steer(struct ethdev *ethdev, struct address client, struct error *error);
