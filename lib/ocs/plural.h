/* The plural ending of a noun in a message, as in "%d row%s". */
#pragma once

#include <stdint.h>

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
