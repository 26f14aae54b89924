/* libFuzzer's entry point. tests/fuzz/run builds and runs each target. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/mem.h"
#include "io/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* A file in memory. The caller frees the path, and closes `*fd`. */
static inline char *fuzz_file(struct span content, int *fd)
{
    *fd = memfd_create("fuzz", 0);
    REQUIRE(file_write_all(*fd, content));
    return mem_printf("/proc/self/fd/%d", *fd);
}
