#include "net/dpdk_module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"

static const char module_name[] = "falcon-dpdk.so";

/* Returns the module's path in `folder`, relative to the file `origin`, or NULL if it is absent. */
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

/* Tries ../lib beside the program, the folder of libfalcon, and then the loader's own path. */
static char *find_module(void)
{
    Dl_info info;
    struct link_map *holder = NULL; /* the program's own has no name */
    char *path = look_from("/proc/self/exe", "../lib");
    if (!path && dladdr1(module_name, &info, (void **)&holder, RTLD_DL_LINKMAP))
        path = look_from(holder->l_name, ".");
    return path ? path : mem_strdup(module_name);
}

const void *dpdk_module_symbol(const char *name, const char *needed_by, struct error *error)
{
    static void *module; /* never unloaded, because DPDK's threads cannot be ended */
    char *path = find_module();
    module = module ? module : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *version = module ? dlsym(module, "falcon_dpdk_version") : NULL;
    const void *symbol =
        version && strcmp(version, DPDK_MODULE_VERSION) == 0 ? dlsym(module, name) : NULL;
    if (!module)
        error_system(error,
                     "%s %s in ../lib beside the program, and a portable or DPDK=no build "
                     "lacks it: %s",
                     needed_by, module_name, dlerror());
    else if (!symbol)
        error_system(error, "%s is from another version of Falcon", path);
    free(path);
    return symbol;
}
