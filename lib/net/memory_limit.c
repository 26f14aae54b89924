#include "net/memory_limit.h"

#include <fcntl.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

static bool read_file(const char *path, struct buf *text)
{
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && file_read_all(fd, text, NEVER);
}

/* A container may have its own group at the mount point, so a missing directory is passed over. */
static uint64_t least_on_path(const char *root, const char *mount, struct span group,
                              const char *name)
{
    uint64_t least = UINT64_MAX;
    for (;; group.size = span_find_last(group, '/')) {
        AUTO(buf_free) struct buf text = {0};
        struct file_path path =
            file_path("%s%s%.*s/%s", root, mount, (int)group.size, group.data, name);
        uint64_t limit = read_file(path.text, &text) ? strtoull(buf_text(&text), NULL, 10) : 0;
        least = limit ? MIN(least, limit) : least;
        if (!span_starts_with(group, "/"))
            return least;
    }
}

uint64_t memory_limit_of_cgroup(const char *root)
{
    AUTO(buf_free) struct buf lines = {0};
    uint64_t least = UINT64_MAX;
    read_file(file_path("%s/proc/self/cgroup", root).text, &lines);
    for (struct span rest = buf_span(&lines), group, id, controller;
         span_split(&rest, '\n', &group);) {
        if (!span_split(&group, ':', &id) || !span_split(&group, ':', &controller))
            continue;
        uint64_t limit = UINT64_MAX;
        if (span_is(id, "0"))
            limit = least_on_path(root, "/sys/fs/cgroup", group, "memory.max");
        else if (span_is(controller, "memory"))
            limit = least_on_path(root, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
        least = MIN(least, limit);
    }
    return least;
}
