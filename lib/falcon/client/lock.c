#include "falcon/client/lock.h"

/* The size of a timed lock's range, which is 139 years. */
#define RANGE_SIZE ((off_t)1 << 42)

static struct flock describe(short type, off_t start, off_t size)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = size};
}

static bool try_range(int fd, struct flock lock)
{
    if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return true;
    if (errno == EACCES)
        errno = EAGAIN;
    return false;
}

static bool probe_range(int fd, struct flock lock, bool *is_blocked)
{
    bool known = fcntl(fd, F_OFD_GETLK, &lock) == 0;
    *is_blocked = known && lock.l_type != F_UNLCK;
    return known;
}

bool lock_try(int fd, short type, off_t byte)
{
    return try_range(fd, describe(type, byte, 1));
}

bool lock_wait(int fd, short type, off_t byte)
{
    struct flock lock = describe(type, byte, 1);
    return fcntl(fd, F_OFD_SETLKW, &lock) == 0;
}

bool lock_probe(int fd, short type, off_t byte, bool *is_blocked)
{
    return probe_range(fd, describe(type, byte, 1), is_blocked);
}

static struct flock term_from(short type, unsigned number, int64_t now)
{
    return describe(type, number * RANGE_SIZE + now / MILLISECOND, LOCK_TERM / MILLISECOND);
}

bool lock_try_timed(int fd, short type, unsigned number, int64_t now)
{
    return try_range(fd, type == F_UNLCK ? describe(type, number * RANGE_SIZE, RANGE_SIZE)
                                         : term_from(type, number, now));
}

bool lock_is_current(int fd, unsigned number, int64_t now)
{
    bool is_held = false;
    probe_range(fd, term_from(F_WRLCK, number, now), &is_held);
    return is_held;
}

bool lock_has_lapsed(int fd, unsigned number, int64_t now)
{
    bool was_held = false;
    if (!lock_is_current(fd, number, now))
        probe_range(fd, describe(F_WRLCK, number * RANGE_SIZE, now / MILLISECOND), &was_held);
    return was_held;
}

/* Lustre gives ENOSYS when it is mounted with noflock, and NFS gives ENOLCK without its lockd. */
bool lock_error_at(const char *path, struct error *error)
{
    if (errno == ENOSYS || errno == ENOLCK || errno == ENOTSUP)
        return error_system(error,
                            "cannot lock %s, as its file system has no locks; set FALCON_DIR to a "
                            "directory on one that has, such as a local disk",
                            path);
    return error_errno(error, "cannot lock %s", path);
}
