/* Checks for the usual reasons why a device will not open, so that the error can name one. DPDK's
 * drivers return -1 for all of them. */
#pragma once

#include "base/error.h"

/* Returns false if the device cannot work. Also removes a memif socket that a dead server left. */
bool preflight_check(const char *device, struct error *error);

/* Whether the device is a memif that connects to its peer. */
bool preflight_is_memif_client(const char *device);

/* Puts the device's name before `error`. Returns false. */
bool preflight_error_at(const char *device, struct error *error);
