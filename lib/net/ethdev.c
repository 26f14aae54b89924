#include "net/ethdev.h"

#include "net/devargs.h"
#include "net/dpdk_module.h"

static bool check_devices(const char *const *devices, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct span name = devargs_name(devices[i]);
        if (!devargs_check(devices[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (span_equal(devargs_name(devices[j]), name))
                return error_input(error, "%.*s is given twice; each device needs its own name",
                                   SPAN_BRIEF(name));
    }
    return true;
}

const struct ethdev_driver *ethdev_load(const char *const *devices, size_t count,
                                        struct error *error)
{
    const struct ethdev_driver *driver =
        check_devices(devices, count, error)
            ? dpdk_module_symbol("falcon_ethdev_driver", "DPDK ports need", error)
            : NULL;
    return driver && driver->start(devices, count, error) ? driver : NULL;
}
