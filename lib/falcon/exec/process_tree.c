#include "falcon/exec/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* A job's tasks are ended together, so one scan of /proc is reused for this long. */
#define TABLE_LIFETIME (20 * MILLISECOND)

struct process_tree_member {
    pid_t pid;
    unsigned long long started; /* its start time, which exposes a reused id */
};

struct process_info {
    struct process_tree_member self;
    pid_t parent;
    pid_t group;
    unsigned long long ticks[4]; /* user and system time, and those of its reaped children */
    ino_t pipes[2];
};

static struct {
    struct process_info *processes; /* in order of id */
    size_t count;
    int64_t good_until;
} table;

/* Returns false if the process has ended, even if it is not yet reaped. */
static bool read_stat(pid_t pid, struct process_info *process)
{
    char path[40];
    char text[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *name_end =
        fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    file_close(&fd);
    char state = 0;
    *process = (struct process_info){.self.pid = pid};
    return name_end &&
           sscanf(name_end,
                  ") %c %d %d %*s %*s %*s %*s %*s %*s %*s %*s %llu %llu %llu %llu "
                  "%*s %*s %*s %*s %llu",
                  &state, &process->parent, &process->group, &process->ticks[0], &process->ticks[1],
                  &process->ticks[2], &process->ticks[3], &process->self.started) == 8 &&
           state != 'Z';
}

/* Returns the inode of a pipe, or 0. It uses readlink(), as stat() can hang on a dead file
 * server. */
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
    return ((const struct process_info *)a)->self.pid - ((const struct process_info *)b)->self.pid;
}

static void read_process_table(void)
{
    if (clock_now() < table.good_until)
        return;
    table.count = 0;
    DIR *proc = opendir("/proc");
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        struct process_info process;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 1 || !read_stat(pid, &process))
            continue;
        process.pipes[0] = pipe_at(pid, STDOUT_FILENO);
        process.pipes[1] = pipe_at(pid, STDERR_FILENO);
        *mem_append(table.processes, table.count) = process;
    }
    if (proc)
        closedir(proc);
    if (table.count)
        qsort(table.processes, table.count, sizeof *table.processes, by_pid);
    table.good_until = clock_now() + TABLE_LIFETIME;
}

static bool is_known(const struct process_tree *tree, struct process_tree_member process)
{
    for (size_t i = 0; i < tree->outsider_count; i++)
        if (tree->outsiders[i].pid == process.pid && tree->outsiders[i].started == process.started)
            return true;
    return false;
}

static bool belongs(const struct process_tree *tree, const struct process_info *process)
{
    /* The depth is bounded, because ids that are reused during the scan could make a cycle. */
    for (size_t depth = 0; process && depth < table.count; depth++) {
        if (process->group == tree->root.group || is_known(tree, process->self))
            return true;
        for (size_t i = 0; i < 4; i++)
            if (process->pipes[i / 2] && process->pipes[i / 2] == tree->root.pipes[i % 2])
                return true;
        process = bsearch(&(struct process_info){.self.pid = process->parent}, table.processes,
                          table.count, sizeof *process, by_pid);
    }
    return false;
}

static bool lives(struct process_tree_member member)
{
    struct process_info now;
    return read_stat(member.pid, &now) && now.self.started == member.started;
}

void process_tree_signal(struct process_tree *tree, int signal_number)
{
    if (tree->root.group <= 1) /* kill() would take that for our own group, or for everyone */
        return;
    read_process_table();
    for (size_t i = 0; i < table.count; i++) {
        const struct process_info *process = &table.processes[i];
        if (process->group != tree->root.group && !is_known(tree, process->self) &&
            belongs(tree, process))
            *mem_append(tree->outsiders, tree->outsider_count) = process->self;
    }
    kill(-tree->root.group, signal_number);
    for (size_t i = 0; i < tree->outsider_count; i++)
        if (lives(tree->outsiders[i]))
            kill(tree->outsiders[i].pid, signal_number);
}

static uint64_t peak_rss_of(pid_t pid)
{
    AUTO(buf_free) struct buf status = {0};
    AUTO(file_close)
    int fd = open(file_path("/proc/%d/status", (int)pid).text, O_RDONLY | O_CLOEXEC);
    const char *line =
        fd >= 0 && file_read_all(fd, &status, NEVER) ? strstr(buf_text(&status), "\nVmHWM:") : NULL;
    return line ? strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

struct process_tree_usage process_tree_measure(const struct process_tree *tree)
{
    struct process_tree_usage usage = {0};
    uint64_t tick_ns = (uint64_t)(SECOND / sysconf(_SC_CLK_TCK));
    read_process_table();
    for (size_t i = 0; i < table.count; i++) {
        const struct process_info *process = &table.processes[i];
        if (!belongs(tree, process))
            continue;
        for (size_t n = 0; n < ARRAY_LENGTH(process->ticks); n++)
            usage.cpu_ns += process->ticks[n] * tick_ns;
        uint64_t peak = peak_rss_of(process->self.pid);
        usage.max_rss_bytes = MAX(usage.max_rss_bytes, peak);
    }
    return usage;
}

bool process_tree_lives(const struct process_tree *tree)
{
    for (size_t i = 0; i < tree->outsider_count; i++)
        if (lives(tree->outsiders[i]))
            return true;
    return kill(-tree->root.group, 0) == 0;
}

void process_tree_free(struct process_tree *tree)
{
    free(tree->outsiders);
}

bool process_tree_descends(pid_t pid, pid_t ancestor)
{
    struct process_info process;
    if (!read_stat(pid, &process))
        return true;
    while (process.self.pid != ancestor)
        if (!read_stat(process.parent, &process))
            return false;
    return true;
}
