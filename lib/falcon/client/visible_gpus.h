/* The GPUs that a process may use, found as CUDA and ROCm would find them, but with neither. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum gpu_vendor { GPU_VENDOR_UNKNOWN, GPU_VENDOR_NVIDIA, GPU_VENDOR_AMD };

/* Adds a word to `ids` for each GPU, up to AMOUNTS_GPUS_MAX. An AMD GPU has the id that
 * ROCR_VISIBLE_DEVICES takes, and any other the id that CUDA_VISIBLE_DEVICES takes. `root` is put
 * before /dev and /sys. */
enum gpu_vendor visible_gpus_find(const char *root, struct buf *ids);

/* Adds the words of a user's list, which is ID,... or "none". */
bool visible_gpus_parse(const char *list, struct buf *ids, struct error *error);
