/* How a DPDK device is named: a PCI address or a virtual device, then any ",KEY=VALUE". */
#pragma once

#include "base/buf.h"
#include "base/options.h"

bool devargs_check(const char *device, struct error *error);

/* Into a const char *, refusing what devargs_check() does. */
options_setter devargs_set_option;

/* What precedes the arguments. Messages give only this, as an argument may be a secret. */
struct span devargs_name(const char *device);

bool devargs_is_pci(const char *device);

/* Whether it is a virtual device of `driver`, such as "net_memif". */
bool devargs_has_driver(const char *device, const char *driver);

/* The value of an argument, or `fallback`. The caller frees it. */
char *devargs_value(const char *device, const char *key, const char *fallback);
