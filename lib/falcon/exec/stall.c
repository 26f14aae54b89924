#include "falcon/exec/stall.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/mem.h"

/* What a thread is doing. The union over all threads decides. */
enum activity {
    READS_INPUT = 1,
    WAITS_FOR_PEER = 2, /* for a child, a lock or another pipe, with no time limit */
    POLLS = 4,          /* or is hidden */
    SLEEPS = 8,         /* for a set time */
    WORKS = 16,
};

/* What has been seen of a worker's processes so far. A pipe is known by its inode. */
struct survey {
    ino_t input;
    unsigned activities;
    size_t thread_count; /* of those whose children are known */
    pid_t *processes;
    size_t process_count;
    ino_t *awaited; /* the other pipes that they are reading */
    size_t awaited_count;
};

static FILE *open_entry(pid_t pid, const char *thread, const char *name)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/task/%s/%s", (int)pid, thread, name);
    return fopen(path, "re");
}

static bool read_entry(pid_t pid, const char *thread, const char *name, char *text, size_t room)
{
    FILE *file = open_entry(pid, thread, name);
    size_t size = file ? fread(text, 1, room - 1, file) : 0;
    text[size] = '\0';
    if (file)
        fclose(file);
    return size > 0;
}

/* Returns the unnamed pipe that a link in /proc/PID/fd stands for, or 0. */
static ino_t pipe_of(const char *link)
{
    char target[32] = "";
    if (readlink(link, target, sizeof target - 1) < 0 || strncmp(target, "pipe:[", 6) != 0)
        return 0;
    return strtoull(target + 6, NULL, 10);
}

static enum activity reading(struct survey *survey, pid_t pid, unsigned long fd)
{
    AUTO_FREE char *link = mem_printf("/proc/%d/fd/%lu", (int)pid, fd);
    ino_t pipe = pipe_of(link);
    if (!pipe || pipe == survey->input)
        return pipe ? READS_INPUT : WORKS;
    *mem_append(survey->awaited, survey->awaited_count) = pipe;
    return WAITS_FOR_PEER;
}

static bool is_poll(long number)
{
#ifdef SYS_poll
    if (number == SYS_poll || number == SYS_select || number == SYS_epoll_wait)
        return true;
#endif
    return number == SYS_ppoll || number == SYS_pselect6 || number == SYS_epoll_pwait ||
           number == SYS_rt_sigsuspend || number == SYS_rt_sigtimedwait;
}

/* The line is "running", or the number of a system call and its arguments. */
static enum activity activity_in_call(struct survey *survey, pid_t pid, char *line)
{
    char *rest = line;
    long number = strtol(line, &rest, 10);
    if (rest == line)
        return WORKS;
    unsigned long arguments[4];
    for (size_t i = 0; i < ARRAY_LENGTH(arguments); i++)
        arguments[i] = strtoul(rest, &rest, 16);
    if (number == SYS_read || number == SYS_readv)
        return reading(survey, pid, arguments[0]);
    if (number == SYS_futex)
        return arguments[3] ? POLLS : WAITS_FOR_PEER;
    if (number == SYS_wait4 || number == SYS_waitid)
        return WAITS_FOR_PEER;
    if (number == SYS_nanosleep || number == SYS_clock_nanosleep)
        return SLEEPS;
    return is_poll(number) ? POLLS : WORKS;
}

/* A thread that is stopped still shows the call that it was in, so its state is read first. */
static enum activity activity_of(struct survey *survey, pid_t pid, const char *thread)
{
    char line[256];
    const char *name_end =
        read_entry(pid, thread, "stat", line, sizeof line) ? strrchr(line, ')') : NULL;
    if (name_end && strncmp(name_end, ") S", 3) != 0)
        return strncmp(name_end, ") Z", 3) == 0 ? WAITS_FOR_PEER : WORKS;
    return read_entry(pid, thread, "syscall", line, sizeof line)
               ? activity_in_call(survey, pid, line)
               : POLLS;
}

static void add_children(struct survey *survey, pid_t pid, const char *thread)
{
    FILE *file = open_entry(pid, thread, "children");
    if (!file) {
        survey->activities |= POLLS;
        return;
    }
    survey->thread_count++;
    AUTO_FREE char *word = NULL;
    for (size_t room = 0; getdelim(&word, &room, ' ', file) > 0;)
        *mem_append(survey->processes, survey->process_count) = (pid_t)strtol(word, NULL, 10);
    fclose(file);
}

static void survey_threads(struct survey *survey, pid_t pid)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/task", (int)pid);
    DIR *threads = opendir(path);
    if (!threads) {
        survey->activities |= POLLS;
        return;
    }
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        survey->activities |= activity_of(survey, pid, entry->d_name);
        add_children(survey, pid, entry->d_name);
    }
    closedir(threads);
}

/* Takes the pipes that this process can write to off the awaited ones. */
static void discount_own_pipes(struct survey *survey, pid_t pid)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/fd", (int)pid);
    DIR *fds = opendir(path);
    if (!fds)
        return;
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; (entry = readdir(fds));) {
        AUTO_FREE char *link = mem_printf("%s/%s", path, entry->d_name);
        struct stat status;
        ino_t pipe = lstat(link, &status) == 0 && status.st_mode & S_IWUSR ? pipe_of(link) : 0;
        for (size_t i = survey->awaited_count; i-- > 0;)
            if (survey->awaited[i] == pipe)
                survey->awaited[i] = survey->awaited[--survey->awaited_count];
    }
    closedir(fds);
}

/* A pipe that none of the processes can write to is fed from outside, so its reader may go on. */
enum stall stall_check(pid_t pid, ino_t input)
{
    struct survey survey = {.input = input};
    *mem_append(survey.processes, survey.process_count) = pid;
    for (size_t i = 0; i < survey.process_count && !(survey.activities & WORKS); i++)
        survey_threads(&survey, survey.processes[i]);
    unsigned seen = survey.activities;
    for (size_t i = 0; i < survey.process_count && survey.awaited_count && !(seen & WORKS); i++)
        discount_own_pipes(&survey, survey.processes[i]);
    free(survey.processes);
    free(survey.awaited);
    if (seen & WORKS || survey.awaited_count || (seen & SLEEPS && !(seen & READS_INPUT)))
        return STALL_NONE;
    return seen & READS_INPUT && !(seen & (POLLS | SLEEPS)) ? STALL_CERTAIN : STALL_POSSIBLE;
}

bool stall_is_one_thread(pid_t pid)
{
    struct survey survey = {0};
    survey_threads(&survey, pid);
    free(survey.processes);
    free(survey.awaited);
    return survey.thread_count == 1 && !survey.process_count;
}
