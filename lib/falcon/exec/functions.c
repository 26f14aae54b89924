#include "falcon/exec/functions.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "falcon/proto/call.h"

static int run_noop(struct falcon_call *call)
{
    return 0;
}

static int read_duration(struct falcon_call *call, int64_t *ns)
{
    struct error error;
    if (number_parse_duration(call->argument, ns, &error))
        return 0;
    int length = snprintf(call->result, FALCON_RESULT_MAX, "%.200s\n", error.text);
    call->result_size = (size_t)length;
    return STATUS_BAD_INPUT;
}

static int run_spin(struct falcon_call *call)
{
    int64_t start = clock_now();
    int64_t ns = 0;
    int status = read_duration(call, &ns);
    while (clock_now() - start < ns && !*call->cancelled)
        ;
    return status;
}

static int run_sleep(struct falcon_call *call)
{
    return read_duration(call, &(int64_t){0});
}

static const struct falcon_function built_in[] = {
    {"noop", run_noop, FALCON_QUICK},
    {"spin", run_spin, 0},
    {"sleep", run_sleep, 0},
    {0},
};

static bool add_table(struct idmap *functions, const struct falcon_function *table,
                      struct error *error)
{
    for (const struct falcon_function *each = table; each->name; each++) {
        uint64_t id = call_function_id(span_of(each->name));
        if (!*each->name || strlen(each->name) > FALCON_NAME_MAX || strchr(each->name, ':'))
            return error_input(error,
                               "'%.100s' is no name for a function, which has 1 to %d bytes "
                               "and no colon",
                               each->name, FALCON_NAME_MAX);
        if (!each->run || each->flags & ~(unsigned)(FALCON_QUICK | FALCON_LARGE))
            return error_input(error, "the function '%s' has no code, or an unknown flag",
                               each->name);
        if (functions_find(functions, id))
            return error_input(error, "there is a function '%s' already", each->name);
        idmap_put(functions, id, (void *)each);
    }
    return true;
}

/* A bare name is a file here, as for any other option, and not a library to search for. */
static bool add_plugin(struct idmap *functions, const char *path, struct error *error)
{
    AUTO_FREE char *file = mem_printf("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return error_input(error, "cannot load the plug-in %s", dlerror());
    const struct falcon_function *table = dlsym(library, "falcon_functions");
    dlclose(library); /* it stays loaded */
    if (!table)
        return error_input(error, "%s: not a plug-in, as it lacks falcon_functions; see falcon(3)",
                           path);
    return add_table(functions, table, error) || error_context(error, "%s", path);
}

bool functions_load(struct idmap *functions, struct span paths, struct error *error)
{
    bool loaded = add_table(functions, built_in, error);
    for (struct span path; loaded && words_next(&paths, &path);)
        loaded = add_plugin(functions, path.data, error);
    return loaded;
}

const struct falcon_function *functions_find(const struct idmap *functions, uint64_t id)
{
    return idmap_get(functions, id);
}

bool functions_is_built_in(const struct falcon_function *function)
{
    return function->run == run_noop || function->run == run_spin || function->run == run_sleep;
}

bool functions_is_sleep(const struct falcon_function *function)
{
    return function->run == run_sleep;
}

bool functions_get_sleep(const struct falcon_function *function, const char *argument, int64_t *ns)
{
    struct error error;
    return functions_is_sleep(function) && number_parse_duration(argument, ns, &error);
}
