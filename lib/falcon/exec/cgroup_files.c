#include "falcon/exec/cgroup_files.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/file.h"

char *cgroup_files_read(const char *group, const char *name)
{
    struct buf text = {0};
    AUTO(file_close) int fd = open(file_path("%s/%s", group, name).text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && !file_read_all(fd, &text, NEVER))
        text.size = 0;
    return buf_text(&text);
}

uint64_t cgroup_files_value(const char *text, const char *key)
{
    for (struct span rest = span_of(text), line, word; span_split(&rest, '\n', &line);)
        if (scan_word(&line, &word) && span_is(word, key))
            return strtoull(line.data, NULL, 10);
    return 0;
}

bool cgroup_files_list_memory(const char *group, const char *name)
{
    AUTO_FREE char *text = cgroup_files_read(group, name);
    for (struct span rest = scan_trim(span_of(text)), word; scan_word(&rest, &word);)
        if (span_is(word, "memory"))
            return true;
    return false;
}

bool cgroup_files_write(const char *group, const char *name, const char *text)
{
    AUTO(file_close) int fd = open(file_path("%s/%s", group, name).text, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, span_of(text));
}

bool cgroup_files_write_number(const char *group, const char *name, uint64_t number)
{
    AUTO_FREE char *text = mem_printf("%" PRIu64 "\n", number);
    return cgroup_files_write(group, name, text);
}

pid_t *cgroup_files_processes(const char *group, size_t *count)
{
    AUTO_FREE char *text = cgroup_files_read(group, "cgroup.procs");
    pid_t *pids = NULL;
    *count = 0;
    for (struct span rest = span_of(text), line; span_split(&rest, '\n', &line);)
        *mem_append(pids, *count) = (pid_t)strtol(line.data, NULL, 10);
    return pids;
}

/* Linux has cgroup.kill from 5.14. */
static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    if (type != FTW_DP || rmdir(path) == 0 || cgroup_files_write(path, "cgroup.kill", "1"))
        return 0;
    size_t count = 0;
    AUTO_FREE pid_t *pids = cgroup_files_processes(path, &count);
    for (size_t i = 0; i < count; i++)
        if (pids[i] > 1)
            kill(pids[i], SIGKILL);
    return 0;
}

bool cgroup_files_remove(const char *group)
{
    enum { DESCRIPTORS = 4 };
    if (rmdir(group) == 0)
        return true;
    nftw(group, remove_one, DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
    return access(group, F_OK) < 0;
}
