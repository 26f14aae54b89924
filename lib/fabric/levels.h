/* Which way is up. No dump says, and hosts may hang on any level. */
#pragma once

#include "fabric/fabric.h"

/* Refuses a fabric that has no host or is too large, and gives the switches their levels unless
 * they have them. What is down counts as it was built, so that a failure moves nothing. */
bool levels_assign(struct fabric *fabric, struct error *error);
