/* What the results of the simulator and the emulator share. See ocs-formats(5). */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/histogram.h"
#include "ocs/online/settings.h"

/* The start of a result of that format. */
json_t *online_settings_to_json(const struct online_settings *settings, const char *format,
                                uint32_t ports);

/* Nanoseconds, as their `mean`, `p50`, `p99` and `max` in seconds. */
json_t *online_times_to_json(const struct histogram *times);

/* Either result, for people to read. */
void online_write_result(struct buf *out, const json_t *result);
