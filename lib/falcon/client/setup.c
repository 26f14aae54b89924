#include "falcon/client/setup.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/options.h"
#include "base/words.h"
#include "falcon/proto/environment.h"
#include "io/file.h"
#include "net/cpu.h"
#include "net/devargs.h"

/* The options that say where to find the switch. */
struct locations {
    const char *state_dir;
    const char *named_switch;
    bool is_local;
    bool may_be_local;
};

/* A private executor is started again after a crash, perhaps from another directory. */
static bool add_plugin(void *target, const char *value, struct error *error)
{
    AUTO_FREE char *path = realpath(value, NULL);
    if (!path)
        return error_input_errno(error, "cannot find the plug-in");
    words_add(target, span_of(path));
    return true;
}

static bool set_option(struct dispatch_options *options, struct locations *locations,
                       const char *text, struct error *error)
{
    const struct options_entry entries[] = {
        {.name = "dir=", .set = options_set_text, .target = &locations->state_dir},
        {.name = "switch=", .set = options_set_text, .target = &locations->named_switch},
        {.name = "slots=", .set = options_set_u16_positive, .target = &options->limit},
        {.name = "plugin=", .set = add_plugin, .target = &options->plugins},
        {.name = "dpdk-port=", .set = devargs_set_option, .target = &options->dpdk_port},
        {.name = "busy-poll=", .set = options_set_duration, .target = &options->busy_poll_ns},
        {.name = "retries=", .set = options_set_u16, .target = &options->rules.retries},
        {.name = "lease=", .set = dispatch_set_lease, .target = &options->lease_ns},
        {.name = "timeout=", .set = options_set_timeout, .target = &options->timeout_ns},
        {.name = "queue-timeout=",
         .set = options_set_timeout,
         .target = &options->queue_timeout_ns},
    };
    if (strcmp(text, "at-most-once") == 0)
        return options->rules.at_most_once = true;
    if (strcmp(text, "local") == 0)
        return locations->is_local = true;
    if (strcmp(text, "local-fallback") == 0)
        return locations->may_be_local = true;
    for (const struct options_entry *each = entries; each < entries + ARRAY_LENGTH(entries); each++)
        if (span_starts_with(span_of(text), each->name))
            return each->set(each->target, text + strlen(each->name), error) ||
                   error_context(error, "%s", text);
    return error_input(error, "unknown option '%s'; falcon(3) lists them", text);
}

static bool check_options(const struct dispatch_options *options, const struct locations *locations,
                          struct error *error)
{
    if (options->rules.at_most_once && options->rules.retries)
        return error_input(error, "at-most-once and retries contradict each other");
    if (locations->is_local && (locations->named_switch || options->dpdk_port))
        return error_input(error, "local contradicts switch and dpdk-port");
    if (!locations->is_local && !locations->may_be_local &&
        (options->limit || options->plugins.size))
        return error_input(error, "slots and plugin are for a private executor; add local");
    return true;
}

/* Every layout has the programs in ../bin, as seen from the library. */
static bool find_programs(struct setup *setup, struct error *error)
{
    static const char anchor = 0;
    Dl_info library;
    AUTO_FREE char *path = dladdr(&anchor, &library) ? realpath(library.dli_fname, NULL) : NULL;
    if (!path)
        return error_system(error, "cannot tell where libfalcon is, and so where its programs are");
    setup->programs = mem_printf("%s/bin", dirname(dirname(path)));
    return true;
}

/* A user who has nowhere to keep a key gets one that lasts as long as the job. */
static bool make_key(struct setup *setup, struct error *error)
{
    struct key *key = &setup->options.key;
    if (key_load(setup->state_dir, KEY_MAKE_IF_MISSING, key, error))
        return true;
    if (access(file_path("%s/key", setup->state_dir).text, F_OK) == 0)
        return false;
    const char *parent = getenv("TMPDIR");
    free(setup->state_dir);
    setup->state_dir = mem_printf("%s/falcon-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    setup->is_state_dir_temporary = mkdtemp(setup->state_dir) != NULL;
    return setup->is_state_dir_temporary &&
           key_load(setup->state_dir, KEY_MAKE_IF_MISSING, key, error);
}

static bool prepare_private_switch(struct setup *setup, struct error *error)
{
    struct dispatch_options *options = &setup->options;
    if (options->dpdk_port)
        return error_input(error, "dpdk-port leads to a running switch, and none is known");
    if (!find_programs(setup, error) || !make_key(setup, error))
        return false;
    options->limit = options->limit ? options->limit : (uint16_t)MIN(cpu_count(), UINT16_MAX);
    options->places = (struct local_places){setup->programs, setup->state_dir};
    return true;
}

static bool find_switch(struct setup *setup, const struct locations *locations, struct error *error)
{
    struct dispatch_options *options = &setup->options;
    setup->state_dir =
        locations->state_dir ? mem_strdup(locations->state_dir) : state_dir_path(error);
    if (!setup->state_dir)
        return false;
    if (locations->is_local)
        return prepare_private_switch(setup, error);
    if (!locations->may_be_local)
        return state_dir_require_switch(setup->state_dir, locations->named_switch,
                                        "in FALCON_SWITCH", &options->target, &options->key, error);
    if (!state_dir_find_switch(setup->state_dir, locations->named_switch, &options->target, error))
        return false;
    if (!options->target.origin)
        return prepare_private_switch(setup, error);
    options->limit = 0;
    return key_load(setup->state_dir, KEY_MUST_EXIST, &options->key, error);
}

/* umask() can only be read by changing it, which the caller's other threads would notice. */
static mode_t read_umask(void)
{
    static const char label[] = "Umask:";
    mode_t mask = 022;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return mask;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (span_starts_with(span_of(line), label))
            mask = (mode_t)strtoul(line + strlen(label), NULL, 8);
    fclose(status);
    return mask;
}

static void describe_job(struct setup *setup)
{
    AUTO(buf_free) struct buf own = {0};
    AUTO(buf_free) struct buf passed = {0};
    AUTO(buf_free) struct buf changes = {0};
    words_add_all(&own, environ);
    environment_of_job(&passed, buf_span(&own));
    buf_printf(&changes, "FALCON_JOB=%016" PRIx64 "%c", key_random(), 0);
    words_merge_environment(&setup->environment, buf_span(&passed), buf_span(&changes));
    setup->directory = get_current_dir_name();
    setup->options.job = (struct message){.type = MESSAGE_JOB,
                                          .umask = read_umask(),
                                          .cwd = span_of(setup->directory ? setup->directory : "/"),
                                          .env = buf_span(&setup->environment)};
}

static bool describe_worker(struct setup *setup, const struct falcon_worker *worker,
                            struct error *error)
{
    if (!worker->argv || !worker->argv[0])
        return error_input(error, "the worker has no command");
    if (worker->flags & ~(unsigned)FALCON_FRAMED)
        return error_input(error, "the worker has unknown flags");
    if (worker->size > FALCON_DATA_MAX)
        return error_input(error, "the worker's data has %zu bytes, and the limit is 16 MiB",
                           worker->size);
    if (!setup->directory)
        return error_system(error, "cannot tell the current directory, in which workers would run");
    words_add_all(&setup->worker_argv, (char *const *)worker->argv);
    buf_add(&setup->worker_data, (struct span){worker->data, worker->size});
    struct message *job = &setup->options.job;
    job->argv = buf_span(&setup->worker_argv);
    job->data = buf_span(&setup->worker_data);
    job->flags = worker->flags & FALCON_FRAMED ? MESSAGE_FRAMED : 0;
    return true;
}

bool setup_read(struct setup *setup, const char *const *options, const struct falcon_worker *worker,
                struct error *error)
{
    struct locations locations = {0};
    setup->options = (struct dispatch_options){.program = "falcon", .busy_poll_ns = -1};
    for (; options && *options; options++)
        if (!set_option(&setup->options, &locations, *options, error))
            return false;
    if (!check_options(&setup->options, &locations, error) ||
        !find_switch(setup, &locations, error))
        return false;
    describe_job(setup);
    return !worker || describe_worker(setup, worker, error);
}

void setup_free(struct setup *setup)
{
    if (setup->is_state_dir_temporary) {
        unlink(file_path("%s/key", setup->state_dir).text);
        rmdir(setup->state_dir);
    }
    buf_free(&setup->options.plugins);
    free(setup->state_dir);
    free(setup->programs);
    free(setup->directory);
    buf_free(&setup->environment);
    buf_free(&setup->worker_argv);
    buf_free(&setup->worker_data);
}
