#include "falcon/exec/stall.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/mem.h"

/* What a thread is doing. The union over all threads decides. */
enum activity {
    READS_INPUT = 1,
    WAITS_FOR_PEER = 2, /* for a child, a lock or another pipe, with no time limit */
    POLLS = 4,          /* or is hidden */
    WORKS = 8,
};

static FILE *open_entry(pid_t pid, const char *thread, const char *name)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/task/%s/%s", (int)pid, thread, name);
    return fopen(path, "re");
}

static enum activity reading(pid_t pid, unsigned long fd, ino_t input)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/fd/%lu", (int)pid, fd);
    char target[32] = "";
    if (readlink(path, target, sizeof target - 1) < 0 || strncmp(target, "pipe:[", 6) != 0)
        return WORKS;
    return strtoull(target + 6, NULL, 10) == input ? READS_INPUT : WAITS_FOR_PEER;
}

static bool is_poll(long number)
{
#ifdef SYS_poll
    if (number == SYS_poll || number == SYS_select || number == SYS_epoll_wait)
        return true;
#endif
    return number == SYS_ppoll || number == SYS_pselect6 || number == SYS_epoll_pwait;
}

/* The file holds "running", or the number of a system call and its arguments. */
static enum activity activity_of(pid_t pid, const char *thread, ino_t input)
{
    FILE *file = open_entry(pid, thread, "syscall");
    char line[256];
    bool is_shown = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    if (!is_shown)
        return POLLS;
    char *rest = line;
    long number = strtol(line, &rest, 10);
    if (rest == line)
        return WORKS;
    unsigned long arguments[4];
    for (size_t i = 0; i < ARRAY_LENGTH(arguments); i++)
        arguments[i] = strtoul(rest, &rest, 16);
    if (number == SYS_read || number == SYS_readv)
        return reading(pid, arguments[0], input);
    if (number == SYS_futex)
        return arguments[3] ? POLLS : WAITS_FOR_PEER;
    if (number == SYS_wait4 || number == SYS_waitid)
        return WAITS_FOR_PEER;
    return is_poll(number) ? POLLS : WORKS;
}

static unsigned survey(pid_t pid, ino_t input);

static unsigned survey_children(pid_t pid, const char *thread, ino_t input)
{
    FILE *file = open_entry(pid, thread, "children");
    if (!file)
        return POLLS;
    unsigned seen = 0;
    AUTO_FREE char *word = NULL;
    for (size_t room = 0; getdelim(&word, &room, ' ', file) > 0;)
        seen |= survey((pid_t)strtol(word, NULL, 10), input);
    fclose(file);
    return seen;
}

static unsigned survey(pid_t pid, ino_t input)
{
    AUTO_FREE char *path = mem_printf("/proc/%d/task", (int)pid);
    DIR *threads = opendir(path);
    if (!threads)
        return POLLS;
    unsigned seen = 0;
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            seen |=
                activity_of(pid, entry->d_name, input) | survey_children(pid, entry->d_name, input);
    closedir(threads);
    return seen;
}

enum stall stall_check(pid_t pid, ino_t input)
{
    unsigned seen = survey(pid, input);
    if (seen & WORKS)
        return STALL_NONE;
    return seen & READS_INPUT && !(seen & POLLS) ? STALL_CERTAIN : STALL_POSSIBLE;
}
