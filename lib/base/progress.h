/* The callback through which long work in the library tells a program how far it has come. */
#pragma once

#include <stdint.h>

/* `total` is 0 if it is unknown. */
typedef void progress_reporter(const char *stage, uint64_t done, uint64_t total);
