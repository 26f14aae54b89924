#include "falcon/exec/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* A job's tasks are ended together, and share one look at all processes. */
#define CENSUS_LIFE (20 * MILLISECOND)

struct tree_stray {
    pid_t pid;
    unsigned long long started; /* which tells it from a later bearer of its id */
};

struct resident {
    struct tree_stray self;
    pid_t parent;
    pid_t group;
    ino_t pipes[2];
};

static struct {
    struct resident *residents; /* in order of id */
    size_t count;
    int64_t good_until;
} census;

/* False if it has ended, even if it is not yet reaped. */
static bool look_at(pid_t pid, struct resident *resident)
{
    char path[40];
    char text[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *name_end =
        fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    file_close(&fd);
    char state = 0;
    *resident = (struct resident){.self.pid = pid};
    return name_end &&
           sscanf(name_end,
                  ") %c %d %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu",
                  &state, &resident->parent, &resident->group, &resident->self.started) == 4 &&
           state != 'Z';
}

/* By name, as stat() could hang on a file of a server that is down. */
static ino_t pipe_at(pid_t pid, int fd)
{
    char path[40];
    char target[40] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)pid, fd);
    bool is_pipe = readlink(path, target, sizeof target - 1) > 0 &&
                   span_starts_with(span_of(target), "pipe:[");
    return is_pipe ? strtoull(target + strlen("pipe:["), NULL, 10) : 0;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct resident *)a)->self.pid - ((const struct resident *)b)->self.pid;
}

static void take_census(void)
{
    if (clock_now() < census.good_until)
        return;
    census.count = 0;
    DIR *processes = opendir("/proc");
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        struct resident resident;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 1 || !look_at(pid, &resident))
            continue;
        resident.pipes[0] = pipe_at(pid, STDOUT_FILENO);
        resident.pipes[1] = pipe_at(pid, STDERR_FILENO);
        *mem_append(census.residents, census.count) = resident;
    }
    if (processes)
        closedir(processes);
    if (census.count)
        qsort(census.residents, census.count, sizeof *census.residents, by_pid);
    census.good_until = clock_now() + CENSUS_LIFE;
}

static bool is_known(const struct tree *tree, struct tree_stray process)
{
    for (size_t i = 0; i < tree->stray_count; i++)
        if (tree->strays[i].pid == process.pid && tree->strays[i].started == process.started)
            return true;
    return false;
}

static bool belongs(const struct tree *tree, const struct resident *resident)
{
    /* Ids that are used again while the census is taken could make a cycle. */
    for (size_t depth = 0; resident && depth < census.count; depth++) {
        if (resident->group == tree->root.group || is_known(tree, resident->self))
            return true;
        for (size_t i = 0; i < 4; i++)
            if (resident->pipes[i / 2] && resident->pipes[i / 2] == tree->root.pipes[i % 2])
                return true;
        resident = bsearch(&(struct resident){.self.pid = resident->parent}, census.residents,
                           census.count, sizeof *resident, by_pid);
    }
    return false;
}

static bool lives(struct tree_stray stray)
{
    struct resident now;
    return look_at(stray.pid, &now) && now.self.started == stray.started;
}

void tree_signal(struct tree *tree, int signal_number)
{
    if (tree->root.group <= 1) /* kill() would take that for our own group, or for everyone */
        return;
    take_census();
    for (size_t i = 0; i < census.count; i++) {
        const struct resident *resident = &census.residents[i];
        if (resident->group != tree->root.group && !is_known(tree, resident->self) &&
            belongs(tree, resident))
            *mem_append(tree->strays, tree->stray_count) = resident->self;
    }
    kill(-tree->root.group, signal_number);
    for (size_t i = 0; i < tree->stray_count; i++)
        if (lives(tree->strays[i]))
            kill(tree->strays[i].pid, signal_number);
}

bool tree_lives(const struct tree *tree)
{
    for (size_t i = 0; i < tree->stray_count; i++)
        if (lives(tree->strays[i]))
            return true;
    return kill(-tree->root.group, 0) == 0;
}

void tree_free(struct tree *tree)
{
    free(tree->strays);
}
