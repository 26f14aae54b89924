/* Detects the format of a text from the line that starts its data, and calls its reader. Only the
 * structure counts: the names of columns, the counts of cells, and which cells are numbers. */
#pragma once

#include "ocs/read/builder.h"

/* Takes over `input`. A text with only blank lines and comments is empty traffic. */
bool detect_and_read(struct builder *builder, struct input *input);
