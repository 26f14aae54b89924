#include "net/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

/* The fields of a line of mountinfo that matter here. See proc(5). */
struct mount {
    struct span root; /* the cgroup that appears at `point` */
    struct span point;
    struct span type;
    struct span options;
};

/* The contents of a file, or an empty string if it cannot be read. The caller frees it. */
static char *read_text(const char *directory, const char *name)
{
    struct buf text = {0};
    AUTO(file_close) int fd = open(file_path("%s/%s", directory, name).text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && !file_read_all(fd, &text, NEVER))
        text.size = 0;
    return buf_text(&text);
}

static bool lists(struct span list, const char *controller)
{
    for (struct span name; span_split(&list, ',', &name);)
        if (span_is(name, controller))
            return true;
    return false;
}

static struct mount parse_mount(struct span line)
{
    struct span head[5] = {{0}};
    struct span tail[3] = {{0}};
    size_t dash = span_search(line, " - ");
    struct span rest = span_skip(line, dash < line.size ? dash + 3 : dash);
    for (size_t i = 0; i < ARRAY_LENGTH(head); i++)
        span_split(&line, ' ', &head[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(tail); i++)
        span_split(&rest, ' ', &tail[i]);
    return (struct mount){head[3], head[4], tail[0], tail[2]};
}

/* mountinfo writes a blank or a backslash in a path as a backslash and three octal digits. */
static void add_unescaped(struct buf *out, struct span path)
{
    for (size_t i = 0; i < path.size; i++) {
        const char *at = path.data + i;
        if (*at == '\\' && i + 3 < path.size) {
            buf_add_byte(out, (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)));
            i += 3;
        } else {
            buf_add_byte(out, *at);
        }
    }
}

/* Finds the process's cgroup in `memberships`, whose lines are ID:CONTROLLERS:PATH. */
static bool find_group(struct span memberships, bool unified, const char *controller,
                       struct span *group)
{
    struct span id;
    struct span controllers;
    while (span_split(&memberships, '\n', group))
        if (span_split(group, ':', &id) && span_split(group, ':', &controllers) &&
            (unified ? span_is(id, "0") : lists(controllers, controller)))
            return true;
    return false;
}

/* Takes a mount's root off the front of `group`. False if the mount does not show that group. */
static bool strip_root(struct span *group, struct span escaped_root)
{
    AUTO(buf_free) struct buf root = {0};
    if (!span_is(escaped_root, "/"))
        add_unescaped(&root, escaped_root);
    bool shown = span_starts_with(*group, buf_text(&root)) &&
                 (group->size == root.size || group->data[root.size] == '/');
    if (shown)
        *group = span_skip(*group, root.size);
    /* A group outside the cgroup namespace is written as a path that leads up out of it. */
    return shown && !span_is(*group, "/..") && !span_starts_with(*group, "/../");
}

/* Returns the limit that one cgroup sets, or UINT64_MAX. */
typedef uint64_t limit_reader(const char *directory, bool unified);

/* No quota is written "max" in version 2, and -1 in version 1. */
static uint64_t read_cpu_quota(const char *directory, bool unified)
{
    AUTO_FREE char *first = read_text(directory, unified ? "cpu.max" : "cpu.cfs_quota_us");
    AUTO_FREE char *second = unified ? NULL : read_text(directory, "cpu.cfs_period_us");
    char *rest = NULL;
    long long quota = strtoll(first, &rest, 10);
    long long period = strtoll(second ? second : rest, NULL, 10);
    return quota > 0 && period > 0 ? (uint64_t)((quota - 1) / period) + 1 : UINT64_MAX;
}

static uint64_t read_memory_limit(const char *directory, bool unified)
{
    AUTO_FREE char *text = read_text(directory, unified ? "memory.max" : "memory.limit_in_bytes");
    uint64_t bytes = strtoull(text, NULL, 10);
    return bytes ? bytes : UINT64_MAX;
}

static uint64_t least_of_mount(struct mount mount, struct span memberships, const char *controller,
                               limit_reader *read_limit)
{
    bool unified = span_is(mount.type, "cgroup2");
    struct span group;
    if (!(unified || (span_is(mount.type, "cgroup") && lists(mount.options, controller))) ||
        !find_group(memberships, unified, controller, &group) || !strip_root(&group, mount.root))
        return UINT64_MAX;
    AUTO(buf_free) struct buf directory = {0};
    add_unescaped(&directory, mount.point);
    uint64_t least = read_limit(buf_text(&directory), unified);
    for (struct span name; span_split(&group, '/', &name);) {
        if (!name.size)
            continue;
        buf_add_byte(&directory, '/');
        buf_add(&directory, name);
        uint64_t limit = read_limit(buf_text(&directory), unified);
        least = MIN(least, limit);
    }
    return least;
}

static uint64_t least_limit(const char *process, const char *controller, limit_reader *read_limit)
{
    AUTO_FREE char *memberships = read_text(process, "cgroup");
    AUTO_FREE char *mounts = read_text(process, "mountinfo");
    uint64_t least = UINT64_MAX;
    for (struct span rest = span_of(mounts), line; span_split(&rest, '\n', &line);) {
        uint64_t limit =
            least_of_mount(parse_mount(line), span_of(memberships), controller, read_limit);
        least = MIN(least, limit);
    }
    return least;
}

unsigned cgroup_cpu_quota(const char *process)
{
    uint64_t quota = least_limit(process, "cpu", read_cpu_quota);
    return (unsigned)MIN(quota, UINT_MAX);
}

uint64_t cgroup_memory_limit(const char *process)
{
    return least_limit(process, "memory", read_memory_limit);
}
