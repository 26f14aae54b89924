/* Access to the bytes of a packet, which the snap length may have cut anywhere. */
#pragma once

#include <stddef.h>
#include <sys/param.h>

#include "base/buf.h"
#include "base/bytes.h"

static inline struct span captured_slice(struct span bytes, size_t start, size_t size)
{
    start = MIN(start, bytes.size);
    return (struct span){bytes.data + start, MIN(size, bytes.size - start)};
}

/* A field that was not captured is 0. */
static inline uint32_t captured_get(struct span bytes, size_t offset, size_t width)
{
    return offset + width <= bytes.size ? (uint32_t)bytes_get(bytes.data + offset, width) : 0;
}

#define CAPTURED(bytes, type, member)                                                              \
    captured_get(bytes, offsetof(type, member), sizeof(((type *)0)->member))
