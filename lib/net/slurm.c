#include "net/slurm.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "io/file.h"

enum {
    SQUEUE_TRIES = 3,
    DAY_S = 24 * 3600,
    /* Slurm has a job with no limit end a year after its start. */
    UNLIMITED_S = 300 * DAY_S,
};

/* Returns 0 if the variable is not a number. */
static uint32_t number_in(const char *variable)
{
    const char *text = getenv(variable);
    uint64_t value = 0;
    struct error ignored;
    return text && number_parse(text, 0, UINT32_MAX, &value, &ignored) ? (uint32_t)value : 0;
}

bool slurm_is_in_job(void)
{
    return number_in("SLURM_JOB_ID") != 0;
}

/* The list has a count for each node of the step, and writes 2,2,2,1 as 2(x3),1. */
static uint32_t tasks_on_node(void)
{
    const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    uint32_t node = number_in("SLURM_NODEID");
    for (struct span rest = span_of(list ? list : ""), item; span_split(&rest, ',', &item);) {
        uint32_t tasks = 1;
        uint32_t nodes = 1;
        if (scan_number(&item, UINT32_MAX, &tasks) && scan_text(&item, "(x"))
            scan_number(&item, UINT32_MAX, &nodes);
        if (node < nodes)
            return MAX(tasks, 1);
        node -= nodes;
    }
    return 1;
}

unsigned slurm_cpus(void)
{
    uint32_t cpus = number_in("SLURM_CPUS_ON_NODE");
    uint32_t share = cpus / tasks_on_node();
    return cpus ? MAX(share, 1) : UINT_MAX;
}

/* Slurm counts in MiB, and 0 is all that the node has. */
uint64_t slurm_memory_bytes(void)
{
    uint64_t mib = number_in("SLURM_MEM_PER_NODE");
    if (!mib)
        mib = (uint64_t)number_in("SLURM_MEM_PER_CPU") * number_in("SLURM_CPUS_ON_NODE");
    if (!mib)
        mib = (uint64_t)number_in("SLURM_MEM_PER_GPU") * number_in("SLURM_GPUS_ON_NODE");
    return mib && mib <= UINT64_MAX >> 20 ? (mib << 20) / tasks_on_node() : UINT64_MAX;
}

/* A step that has no GPU still inherits SLURM_JOB_GPUS from the batch script. */
const char *slurm_gpus(void)
{
    const char *list = getenv("SLURM_STEP_GPUS");
    if (!list && number_in("SLURM_GPUS_ON_NODE"))
        list = getenv("SLURM_JOB_GPUS");
    return list ? list : "";
}

/* A variable such as SQUEUE_PARTITION could hide the job. The caller frees the array. */
static char **squeue_environment(void)
{
    char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        if (!span_starts_with(span_of(*entry), "SQUEUE_"))
            *mem_append(kept, count) = *entry;
    *mem_append(kept, count) = NULL;
    return kept;
}

/* Collects both of squeue's outputs. */
static bool run_squeue(uint32_t job, int64_t deadline, struct buf *said, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot run squeue");
    AUTO(file_close) int reader = ends[0];
    AUTO_FREE char *jobs = mem_printf("--jobs=%u", job);
    AUTO_FREE char **environment = squeue_environment();
    char *argv[] = {"squeue", "--noheader", "--format=%A %L", jobs, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t pid = 0;
    int cause = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    errno = cause;
    if (cause)
        return error_errno(error, "cannot run squeue");
    bool has_ended = file_read_all(reader, said, deadline);
    if (!has_ended)
        kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return has_ended || error_system(error, "squeue does not answer");
}

/* Reads UNLIMITED or [[DAYS-]HOURS:]MINUTES:SECONDS. */
static bool parse_time(struct span text, int64_t *seconds)
{
    if (span_is(scan_trim(text), "UNLIMITED")) {
        *seconds = UNLIMITED_S;
        return true;
    }
    uint32_t days = 0;
    if (span_find(text, '-') < text.size &&
        !(scan_number(&text, UINT16_MAX, &days) && scan_text(&text, "-")))
        return false;
    int64_t rest = 0;
    unsigned fields = 0;
    do {
        uint32_t field = 0;
        if (!scan_number(&text, 59, &field))
            return false;
        rest = rest * 60 + field;
    } while (++fields < 3 && scan_text(&text, ":"));
    *seconds = (int64_t)days * DAY_S + rest;
    return fields > 1 && !scan_trim(text).size;
}

/* The id of an array's last job is also the array's, for which squeue lists every job. */
static bool find_time(struct span said, uint32_t job, int64_t *seconds, struct error *error)
{
    struct span line = {"", 0};
    for (said = scan_trim(said); span_split(&said, '\n', &line);) {
        struct span rest = line;
        uint32_t id = 0;
        if (scan_number(&rest, UINT32_MAX, &id) && id == job && parse_time(rest, seconds))
            return true;
    }
    return error_system(error, "squeue says '%.*s'", SPAN_BRIEF(line));
}

/* A busy controller fails some requests. */
static bool ask_squeue(uint32_t job, int64_t deadline, int64_t *seconds, struct error *error)
{
    for (int tries = 1;; tries++) {
        AUTO(buf_free) struct buf said = {0};
        if (!run_squeue(job, deadline, &said, error))
            return false;
        if (find_time(buf_span(&said), job, seconds, error))
            return true;
        if (tries == SQUEUE_TRIES || clock_now() + SECOND >= deadline)
            return false;
        sleep(1);
    }
}

bool slurm_time_left(int64_t timeout_ns, int64_t *left_ns, struct error *error)
{
    uint32_t job = number_in("SLURM_JOB_ID");
    uint32_t end = number_in("SLURM_JOB_END_TIME");
    int64_t seconds = end ? end - clock_date() / SECOND : UNLIMITED_S;
    if (job && !end && !ask_squeue(job, clock_now() + timeout_ns, &seconds, error))
        return error_context(error, "cannot tell when Slurm job %u ends", job);
    /* Part of the current second has gone. */
    *left_ns = seconds < UNLIMITED_S ? MAX(seconds - 1, 0) * SECOND : NEVER;
    return true;
}
