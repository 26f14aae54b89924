/* Parses DPDK's device arguments (devargs): a PCI address or the name of a virtual device, followed
 * by any ",KEY=VALUE". */
#pragma once

#include "base/buf.h"
#include "base/options.h"

bool devargs_check(const char *device, struct error *error);

/* Sets a const char *, and refuses what devargs_check() does. */
options_setter devargs_set_option;

/* Returns the name before the arguments. Messages show only this, as an argument may be a
 * secret. */
struct span devargs_name(const char *device);

bool devargs_is_pci(const char *device);

/* Whether it is a virtual device of `driver`, such as "net_memif". */
bool devargs_has_driver(const char *device, const char *driver);

/* The value of an argument, or `fallback`. The caller frees it. */
char *devargs_value(const char *device, const char *key, const char *fallback);
