#include "net/ethdev.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "net/devargs.h"

static const char module_name[] = "falcon-dpdk.so";

/* The module's path in `folder`, taken from where the file `origin` is, or NULL if it is not there.
 */
static char *look_from(const char *origin, const char *folder)
{
    char *real = realpath(origin, NULL);
    char *path = real ? mem_printf("%s/%s/%s", dirname(real), folder, module_name) : NULL;
    free(real);
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static char *find_module(void)
{
    Dl_info info;
    struct link_map *holder = NULL; /* the program's own has no name */
    char *path = look_from("/proc/self/exe", "../lib");
    if (!path && dladdr1(module_name, &info, (void **)&holder, RTLD_DL_LINKMAP))
        path = look_from(holder->l_name, ".");
    return path ? path : mem_strdup(module_name);
}

/* It is never unloaded, because DPDK's threads cannot be ended. */
static const struct ethdev_driver *load_module(struct error *error)
{
    char *path = find_module();
    static void *module;
    module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct ethdev_driver *driver = module ? dlsym(module, "falcon_ethdev_driver") : NULL;
    bool usable = driver && strcmp(driver->version, ETHDEV_VERSION) == 0;
    if (!driver)
        error_system(error, "DPDK ports need %s, in ../lib beside the program: %s", module_name,
                     dlerror());
    else if (!usable)
        error_system(error, "%s is from another version of Falcon", path);
    free(path);
    return usable ? driver : NULL;
}

static bool check_devices(const char *const *devices, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct span name = devargs_name(devices[i]);
        if (!devargs_check(devices[i], error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (devargs_name(devices[j]).size == name.size &&
                memcmp(devices[j], name.data, name.size) == 0)
                return error_input(error, "%.*s is given twice; each device needs its own name",
                                   SPAN_BRIEF(name));
    }
    return true;
}

const struct ethdev_driver *ethdev_load(const char *const *devices, size_t count,
                                        struct error *error)
{
    const struct ethdev_driver *driver =
        check_devices(devices, count, error) ? load_module(error) : NULL;
    return driver && driver->start(devices, count, error) ? driver : NULL;
}
