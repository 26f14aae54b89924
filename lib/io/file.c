#include "io/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"

/* glibc knows this call from 2.31. It has one number on every architecture that DPDK runs on. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* What getdents64 fills. It is called directly because opendir() allocates memory. */
union directory_records {
    struct dirent64 first;
    char bytes[4096];
};

struct file_path file_path(const char *format, ...)
{
    struct file_path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    return path;
}

void file_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool close_listed(int first_fd)
{
    int list = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (list < 0)
        return false;
    union directory_records records;
    long size = 0;
    while ((size = syscall(SYS_getdents64, list, records.bytes, sizeof records)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *record = (const void *)(records.bytes + at);
            struct span name = span_of(record->d_name);
            uint32_t fd = 0;
            if (scan_number(&name, INT_MAX, &fd) && (int)fd >= first_fd && (int)fd != list)
                close((int)fd);
            at += record->d_reclen;
        }
    }
    close(list);
    return size == 0;
}

void file_close_from(int first_fd)
{
    if (syscall(SYS_close_range, first_fd, UINT_MAX, 0) == 0 || close_listed(first_fd))
        return;
    /* A descriptor can lie above the soft limit. Some containers set the hard one to 2^30, which
     * would take minutes to count to, so the kernel's usual ceiling bounds it. */
    rlim_t end = 1 << 20;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max < end)
        end = limit.rlim_max;
    for (int fd = first_fd; fd < (int)end; fd++)
        close(fd);
}

bool file_wait(int fd, short events, int64_t deadline)
{
    struct pollfd watch = {.fd = fd, .events = events};
    int ready = 0;
    do {
        int64_t now = clock_now();
        int64_t left = deadline > now ? deadline - now : 0;
        struct timespec timeout = {left / SECOND, left % SECOND};
        ready = ppoll(&watch, 1, deadline == NEVER ? NULL : &timeout, NULL);
    } while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

bool file_write_all(int fd, struct span bytes)
{
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = span_skip(bytes, (size_t)written);
        else if (errno != EINTR && (errno != EAGAIN || !file_wait(fd, POLLOUT, NEVER)))
            return false;
    }
    return true;
}

bool file_read_all(int fd, struct buf *out, int64_t deadline)
{
    enum { CHUNK = 4096 };
    while (file_wait(fd, POLLIN, deadline)) {
        ssize_t got = read(fd, buf_reserve(out, CHUNK), CHUNK);
        if (got <= 0)
            return got == 0;
        out->size += (size_t)got;
    }
    return false;
}

bool file_copy(int from, int to)
{
    char chunk[64 * 1024];
    while (file_wait(from, POLLIN, NEVER)) {
        ssize_t got = read(from, chunk, sizeof chunk);
        if (got <= 0)
            return got == 0;
        if (!file_write_all(to, (struct span){chunk, (size_t)got}))
            break;
    }
    return false;
}

bool file_sync_directory_of(const char *path)
{
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    while (size > 0 && path[size - 1] != '/')
        size--;
    int fd = open(file_path("%.*s.", (int)size, path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd < 0 ? errno == EACCES : fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP;
    int failure = errno;
    file_close(&fd);
    errno = failure;
    return synced;
}

bool file_make_directory(const char *path, mode_t mode, struct error *error)
{
    size_t size = strlen(path);
    for (size_t end = 1; end <= size; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        AUTO_FREE char *part = mem_strndup(path, end);
        if (mkdir(part, mode) < 0 ? errno != EEXIST : !file_sync_directory_of(part))
            return error_errno(error, "cannot make the directory %s", part);
    }
    return true;
}

static bool publish(const char *temporary, const char *path, enum file_conflict conflict)
{
    if (conflict == FILE_REPLACE)
        return rename(temporary, path) == 0;
    /* NFS has only the first way, and some other file systems only the second. */
    return link(temporary, path) == 0 || errno == EEXIST ||
           renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0 || errno == EEXIST;
}

bool file_store(const char *path, struct span content, enum file_conflict conflict,
                struct error *error)
{
    AUTO_FREE char *temporary = mem_printf("%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    bool stored = fd >= 0 && file_write_all(fd, content) && fsync(fd) == 0 &&
                  publish(temporary, path, conflict) && file_sync_directory_of(path);
    if (!stored)
        error_errno(error, "cannot write %s", path);
    if (fd >= 0)
        unlink(temporary);
    file_close(&fd);
    return stored;
}

static bool are_same(const struct stat *a, const struct stat *b)
{
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_same(int a, int b)
{
    struct stat both[2];
    return fstat(a, &both[0]) == 0 && fstat(b, &both[1]) == 0 && are_same(&both[0], &both[1]);
}

static bool stat_directory(const char *path, struct stat *status)
{
    return stat(file_path("%.*s.", (int)(basename(path) - path), path).text, status) == 0;
}

bool file_paths_are_same(const char *a, const char *b)
{
    struct stat both[2];
    return stat(a, &both[0]) == 0 && stat(b, &both[1]) == 0 && are_same(&both[0], &both[1]);
}

bool file_outputs_clash(const char *a, const char *b)
{
    struct stat both[2];
    return a && b &&
           (file_paths_are_same(a, b) ||
            (strcmp(basename(a), basename(b)) == 0 && strcmp(a, "/dev/null") != 0 &&
             stat_directory(a, &both[0]) && stat_directory(b, &both[1]) &&
             both[0].st_dev == both[1].st_dev && both[0].st_ino == both[1].st_ino));
}

bool file_is_screen(int fd)
{
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

mode_t file_umask(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}

struct rlimit file_raise_limit(void)
{
    struct rlimit before = {0};
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){before.rlim_max, before.rlim_max});
    return before;
}
