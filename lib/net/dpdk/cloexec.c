#include "net/dpdk/cloexec.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/idmap.h"

static struct idmap inheritable; /* the descriptors that were so at the last snapshot */

static void for_each_inheritable(void (*visit)(int fd))
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    // cppcheck-suppress readdirCalled ; nobody else has this stream
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            visit(fd);
    }
    closedir(open_files);
}

static void remember(int fd)
{
    idmap_put(&inheritable, (uint64_t)fd, &inheritable);
}

static void mark_if_new(int fd)
{
    if (!idmap_get(&inheritable, (uint64_t)fd))
        fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void cloexec_mark_new(void)
{
    for_each_inheritable(mark_if_new);
}

void cloexec_snapshot(void)
{
    idmap_free(&inheritable);
    inheritable = (struct idmap){0};
    for_each_inheritable(remember);
}
