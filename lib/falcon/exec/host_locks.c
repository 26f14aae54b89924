#include "falcon/exec/host_locks.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "falcon/client/lock.h"
#include "falcon/client/state_dir.h"
#include "falcon/proto/placement.h"
#include "io/file.h"

/* The cpus are shared with other users too. Every host has this file, every user may open it for
 * writing, as a lock requires, and none can remove it. */
#define CPU_LOCK_FILE "/dev/full"

static const char *const level_names[] = {
    [BINDING_CPU] = "FALCON_CPU_LEVEL", [BINDING_GPU] = "FALCON_GPU_LEVEL"};

/* Each is indexed by an `enum binding_kind`. */
struct host_locks {
    int fds[2]; /* -1 if it is not open */
    uint64_t levels[2];

    off_t cpu_bytes[CPU_SETSIZE]; /* of those that are locked */

    bool with_gpus;
    size_t gpu_count;
    off_t gpu_bytes[AMOUNTS_GPUS_MAX];
    char *gpu_path;
    error_warner *warn;
};

/* Slurm may hide the GPUs of other allocations and steps, and then numbers each one's from 0. */
static off_t byte_of_gpu(struct span id, uint64_t level)
{
    static const char *const scopes[] = {"SLURM_JOB_ID", "SLURMD_NODENAME", "SLURM_STEP_GPUS"};
    AUTO(buf_free) struct buf name = {0};
    words_add(&name, id);
    buf_add_number(&name, level);
    for (size_t i = 0; i < ARRAY_LENGTH(scopes); i++) {
        const char *value = getenv(scopes[i]);
        buf_printf(&name, " %s", value ? value : "");
    }
    return (off_t)(placement_hash(buf_span(&name)) % INT32_MAX); /* what every NFS server takes */
}

struct host_locks *host_locks_create(const struct inventory *inventory, bool with_gpus,
                                     error_warner *warn)
{
    struct host_locks *locks = mem_new(struct host_locks);
    *locks = (struct host_locks){
        .fds = {[BINDING_CPU] = open(CPU_LOCK_FILE, O_WRONLY | O_CLOEXEC), [BINDING_GPU] = -1},
        .with_gpus = with_gpus,
        .warn = warn};
    for (size_t kind = 0; kind < ARRAY_LENGTH(level_names); kind++) {
        const char *level = getenv(level_names[kind]);
        if (level && !number_parse(level, 0, UINT16_MAX, &locks->levels[kind], &(struct error){0}))
            locks->levels[kind] = 0;
    }
    for (struct span rest = buf_span(&inventory->gpu_ids), id; words_next(&rest, &id);)
        locks->gpu_bytes[locks->gpu_count++] = byte_of_gpu(id, locks->levels[BINDING_GPU]);
    return locks;
}

void host_locks_destroy(struct host_locks *locks)
{
    if (!locks)
        return;
    file_close(&locks->fds[BINDING_CPU]);
    file_close(&locks->fds[BINDING_GPU]);
    free(locks->gpu_path);
    free(locks);
}

static bool open_gpu_file(struct host_locks *locks, struct error *error)
{
    AUTO_FREE char *state_dir = state_dir_path(error);
    AUTO_FREE char *directory = state_dir ? state_dir_switch_path(state_dir, NULL) : NULL;
    if (!directory || !file_make_directory(directory, 0700, error))
        return false;
    locks->gpu_path = state_dir_switch_path(state_dir, "gpus");
    locks->fds[BINDING_GPU] = open(locks->gpu_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return locks->fds[BINDING_GPU] >= 0 || error_errno(error, "cannot open %s", locks->gpu_path);
}

/* A cpu has a byte for each executor that may hold it. Two that come at once choose the same byte,
 * so one is refused. Without the file, every cpu is granted. */
static bool try_lock_cpu(struct host_locks *locks, unsigned id, unsigned others)
{
    int fd = locks->fds[BINDING_CPU];
    off_t first = (off_t)(locks->levels[BINDING_CPU] * CPU_SETSIZE + id) * BINDING_HOLDERS_MAX;
    unsigned holders = 0;
    for (off_t byte = first; byte < first + BINDING_HOLDERS_MAX && holders <= others; byte++) {
        bool is_held = false;
        lock_probe(fd, F_WRLCK, byte, &is_held);
        holders += is_held;
        if (!is_held)
            locks->cpu_bytes[id] = byte;
    }
    return holders <= others && (lock_try(fd, F_WRLCK, locks->cpu_bytes[id]) || errno != EAGAIN);
}

static bool try_lock_gpu(struct host_locks *locks, off_t byte)
{
    struct error error;
    if (locks->fds[BINDING_GPU] >= 0 || open_gpu_file(locks, &error)) {
        bool has_locked = lock_try(locks->fds[BINDING_GPU], F_WRLCK, byte);
        if (has_locked || errno == EAGAIN)
            return has_locked;
        lock_error_at(locks->gpu_path, &error);
    }
    error_add_context(&error, "other jobs on this host may get the same GPUs");
    locks->warn(NULL, error.text);
    locks->with_gpus = false;
    return true;
}

static bool try_lock(void *context, enum binding_kind kind, unsigned number, unsigned others)
{
    struct host_locks *locks = context;
    if (kind == BINDING_CPU)
        return try_lock_cpu(locks, number, others);
    return !locks->with_gpus || try_lock_gpu(locks, locks->gpu_bytes[number]);
}

static void unlock(void *context, enum binding_kind kind, unsigned number)
{
    const struct host_locks *locks = context;
    const off_t *bytes = kind == BINDING_CPU ? locks->cpu_bytes : locks->gpu_bytes;
    if (locks->fds[kind] >= 0)
        lock_try(locks->fds[kind], F_UNLCK, bytes[number]);
}

struct binding_locks host_locks_for_binding(struct host_locks *locks)
{
    return (struct binding_locks){try_lock, unlock, locks};
}

/* Returns the number of the timed lock that asks for a GPU. Its range must fit an off_t. */
static unsigned request_of(const struct host_locks *locks, size_t gpu)
{
    return 1 + (unsigned)(locks->gpu_bytes[gpu] % (1 << 20));
}

void host_locks_ask_for_gpus(const struct host_locks *locks)
{
    int64_t now = clock_now();
    for (size_t gpu = 0; gpu < locks->gpu_count; gpu++)
        lock_try_timed(locks->fds[BINDING_GPU], F_RDLCK, request_of(locks, gpu), now);
}

bool host_locks_is_asked_for(const struct host_locks *locks, const struct binding *binding)
{
    int64_t now = clock_now();
    for (size_t gpu = 0; gpu < locks->gpu_count; gpu++)
        if (binding->gpus >> gpu & 1 &&
            lock_is_current(locks->fds[BINDING_GPU], request_of(locks, gpu), now))
            return true;
    return false;
}

void host_locks_add_levels(const struct host_locks *locks, const struct binding *binding,
                           struct buf *words)
{
    const bool has[] = {
        [BINDING_CPU] = CPU_COUNT(&binding->cpus) > 0, [BINDING_GPU] = binding->gpus != 0};
    for (size_t kind = 0; kind < ARRAY_LENGTH(has); kind++)
        if (has[kind])
            buf_printf(words, "%s=%u%c", level_names[kind], (unsigned)locks->levels[kind] + 1, 0);
}
