#include "net/dpdk_module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/file.h"

static const char module_name[] = "falcon-dpdk.so";

/* Sets `path` to the module's in `folder`, relative to the file `origin`. Returns whether it
 * exists. */
static bool look_from(const char *origin, const char *folder, struct file_path *path)
{
    char real[PATH_MAX];
    if (!realpath(origin, real))
        return false;
    *path = file_path("%s/%s/%s", dirname(real), folder, module_name);
    return access(path->text, F_OK) == 0;
}

/* Tries ../lib beside the program, the folder of libfalcon, and then the loader's own path. */
static struct file_path find_module(void)
{
    Dl_info info;
    struct link_map *holder = NULL; /* the program's own has no name */
    struct file_path path;
    bool found = look_from("/proc/self/exe", "../lib", &path) ||
                 (dladdr1(module_name, &info, (void **)&holder, RTLD_DL_LINKMAP) &&
                  look_from(holder->l_name, ".", &path));
    return found ? path : file_path("%s", module_name);
}

const void *dpdk_module_symbol(const char *name, const char *needed_by, struct error *error)
{
    static void *module; /* never unloaded, because DPDK's threads cannot be ended */
    const struct file_path path = find_module();
    module = module ? module : dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    const char *version = module ? dlsym(module, "falcon_dpdk_version") : NULL;
    const void *symbol =
        version && strcmp(version, DPDK_MODULE_VERSION) == 0 ? dlsym(module, name) : NULL;
    if (!module)
        error_system(error,
                     "%s %s in ../lib beside the program, and a portable or DPDK=no build "
                     "lacks it: %s",
                     needed_by, module_name, dlerror());
    else if (!symbol)
        error_system(error, "%s is from another version of Falcon", path.text);
    return symbol;
}
