/* Numbers as users type them. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Reads all of `text` as a decimal whole number from `min` to `max`. */
bool number_parse(const char *text, uint64_t min, uint64_t max, uint64_t *value,
                  struct error *error);
