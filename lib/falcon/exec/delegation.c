#include "falcon/exec/delegation.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"
#include "falcon/exec/cgroup_files.h"
#include "falcon/exec/process_tree.h"
#include "io/file.h"

#define PREFIX "falcon."
#define MAIN PREFIX "main"

/* Processes may fork while they are moved, and take time to exit once they are killed. */
enum { TRIES_MAX = 200 };
static const struct timespec between_tries = {.tv_nsec = 10 * MILLISECOND};

/* Returns the process's cgroup, or the one that an executor has moved it out of. */
static char *find_group(const struct delegation_place *place)
{
    AUTO_FREE char *memberships = cgroup_files_read(place->process, "cgroup");
    for (struct span rest = span_of(memberships), line; span_split(&rest, '\n', &line);) {
        if (!scan_text(&line, "0::") || span_starts_with(line, "/.."))
            continue;
        size_t last = span_find_last(line, '/');
        if (span_is(span_skip(line, last), "/" MAIN) || span_is(line, "/"))
            line.size = last;
        return mem_printf("%s%.*s", place->mount, (int)line.size, line.data);
    }
    return NULL;
}

static bool may_write(const char *group, const char *name)
{
    return access(file_path("%s/%s", group, name).text, W_OK) == 0;
}

/* systemd marks the cgroups that it delegates, and a container is given the root of its mount. */
static bool is_marked(const char *group, const struct delegation_place *place)
{
    char value = 0;
    return strcmp(group, place->mount) == 0 ||
           ((getxattr(group, "user.delegate", &value, 1) == 1 ||
             getxattr(group, "trusted.delegate", &value, 1) == 1) &&
            value == '1');
}

/* The true root has no cgroup.type. Without a mark, the right to write shows little: root has it
 * everywhere, and a user in the cgroup of a terminal. A process that has ended is no stranger. */
static bool holds_strangers(const char *group, const struct delegation_place *place)
{
    if (access(file_path("%s/cgroup.type", group).text, F_OK) < 0)
        return true;
    bool is_users = is_marked(group, place);
    size_t count = 0;
    AUTO_FREE pid_t *pids = cgroup_files_processes(group, &count);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (!pids[i])
            return true;
        if (stat(file_path("/proc/%d", (int)pids[i]).text, &status) < 0) {
            if (kill(pids[i], 0) == 0 || errno != ESRCH)
                return true;
        } else if (!(is_users && status.st_uid == geteuid()) &&
                   !process_tree_descends(pids[i], place->family)) {
            return true;
        }
    }
    return false;
}

static bool move_processes(const char *from, const char *to)
{
    size_t count = 0;
    AUTO_FREE pid_t *pids = cgroup_files_processes(from, &count);
    for (size_t i = 0; i < count; i++)
        if (pids[i] && !cgroup_files_write_number(to, "cgroup.procs", (uint64_t)pids[i]) &&
            errno != ESRCH)
            return false;
    return true;
}

static bool enable_memory(const char *group)
{
    struct file_path main = file_path("%s/" MAIN, group);
    if (mkdir(main.text, 0755) < 0 && errno != EEXIST)
        return false;
    for (size_t try = 0; try < TRIES_MAX && move_processes(group, main.text); try++) {
        if (cgroup_files_write(group, "cgroup.subtree_control", "+memory"))
            return true;
        if (errno != EBUSY)
            break;
    }
    return false;
}

static void remove_and_wait(const char *path)
{
    for (size_t try = 0; !cgroup_files_remove(path) && try < TRIES_MAX; try++)
        nanosleep(&between_tries, NULL);
}

/* An executor may have been killed together with its watchdog. The id covers the moment before the
 * lock is taken, and the lock covers other namespaces of ids. */
static bool is_abandoned(const char *path, struct span name)
{
    uint32_t pid = 0;
    if (!scan_text(&name, PREFIX) || !scan_number(&name, INT32_MAX, &pid) || name.size ||
        kill((pid_t)pid, 0) == 0 || errno != ESRCH)
        return false;
    AUTO(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0;
}

/* Returns how many children are left, besides falcon.main. */
static size_t remove_abandoned(const char *group)
{
    size_t left = 0;
    DIR *children = opendir(group);
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; children && (entry = readdir(children));) {
        struct span name = span_of(entry->d_name);
        if (entry->d_type != DT_DIR || span_is(name, ".") || span_is(name, "..") ||
            span_is(name, MAIN))
            continue;
        struct file_path path = file_path("%s/%s", group, name.data);
        left += !is_abandoned(path.text, name) || !cgroup_files_remove(path.text);
    }
    if (children)
        closedir(children);
    return left;
}

bool delegation_open(struct delegation *delegation, const struct delegation_place *place,
                     struct error *error)
{
    *delegation = (struct delegation){.fd = -1};
    AUTO_FREE char *group = find_group(place);
    if (!group || !cgroup_files_list_memory(group, "cgroup.controllers") ||
        !may_write(group, ".") || !may_write(group, "cgroup.procs") ||
        !may_write(group, "cgroup.subtree_control") ||
        (!cgroup_files_list_memory(group, "cgroup.subtree_control") &&
         holds_strangers(group, place)))
        return true;
    remove_abandoned(group);
    char *path = delegation->path = mem_printf("%s/" PREFIX "%d", group, (int)getpid());
    if (mkdir(path, 0755) == 0 || errno == EEXIST)
        delegation->fd = open(path, O_RDONLY | O_CLOEXEC);
    /* A live executor in another namespace of ids may have the same name. */
    bool is_own = delegation->fd >= 0 && flock(delegation->fd, LOCK_EX | LOCK_NB) == 0;
    if (is_own &&
        (cgroup_files_list_memory(group, "cgroup.subtree_control") || enable_memory(group)) &&
        cgroup_files_write(path, "cgroup.subtree_control", "+memory"))
        return true;
    error_errno(error, "cannot divide the cgroup %s", group);
    if (is_own)
        delegation_undo(path);
    delegation_close(delegation);
    return false;
}

void delegation_close(struct delegation *delegation)
{
    file_close(&delegation->fd);
    free(delegation->path);
    delegation->path = NULL;
}

void delegation_undo(const char *path)
{
    remove_and_wait(path);
    AUTO_FREE char *copy = mem_strdup(path);
    const char *group = dirname(copy);
    struct file_path main = file_path("%s/" MAIN, group);
    if (remove_abandoned(group) || access(main.text, F_OK) < 0 ||
        !cgroup_files_write(group, "cgroup.subtree_control", "-memory"))
        return;
    for (size_t try = 0; try < TRIES_MAX && move_processes(main.text, group); try++) {
        if (rmdir(main.text) == 0 || errno != EBUSY)
            return;
        nanosleep(&between_tries, NULL);
    }
}
