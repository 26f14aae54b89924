/* The --unique option: a lock on a name, which only one job at a time may hold. */
#pragma once

#include "base/error.h"

/* Returns a descriptor that holds the name until it is closed or the program ends. Returns -1 on
 * failure, with an error that says who has the name. */
int unique_take(const char *state_dir, const char *name, struct error *error);
