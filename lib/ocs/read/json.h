/* Reads traffic in JSON: any sequence of matrices, flows or records of nfdump, bare or in lists,
 * however it is broken into lines. It builds no tree, so a large file needs little memory. */
#pragma once

#include "ocs/read/builder.h"

/* Reads from the next line of the builder's source to the end. */
bool json_read_traffic(struct builder *builder);
