/* Shortens the names of switches for a picture, so that no two look the same. */
#pragma once

#include "fabric/fabric.h"

/* Returns a label for each switch. The caller frees each, and the array. */
char **svg_labels_create(const struct fabric *fabric);
