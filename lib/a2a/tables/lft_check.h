/* Tells whether a fabric has addresses for forwarding tables. */
#pragma once

#include "fabric/fabric.h"

/* Fails unless the fabric has the GUIDs, LIDs and ports that forwarding tables are made of. */
bool lft_write_check(const struct fabric *fabric, struct error *error);
