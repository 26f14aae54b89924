/* Names that only one job at a time may bear. */
#pragma once

#include "base/error.h"

/* Returns a descriptor that holds the name until it is closed or the program ends, however it
 * ends; or -1, saying who has the name. */
int unique_take(const char *state_dir, const char *name, struct error *error);
