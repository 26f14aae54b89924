#include "net/dpdk/cloexec.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/idmap.h"

static struct idmap inheritable; /* the descriptors that were so at the last snapshot */

/* Adds each inheritable descriptor to the snapshot, or else marks it if it is not there. */
static void scan(bool is_snapshot)
{
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    // cppcheck-suppress readdirCalled ; nobody else has this stream
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd <= STDERR_FILENO || fcntl(fd, F_GETFD) != 0)
            continue;
        if (is_snapshot)
            idmap_put(&inheritable, (uint64_t)fd, &inheritable);
        else if (!idmap_get(&inheritable, (uint64_t)fd))
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    closedir(open_files);
}

void cloexec_mark_new(void)
{
    scan(false);
}

void cloexec_snapshot(void)
{
    idmap_free(&inheritable);
    scan(true);
}
