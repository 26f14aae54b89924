#include "falcon/submit/lock.h"

static struct flock describe(short type, off_t byte)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

bool lock_try(int fd, short type, off_t byte)
{
    struct flock lock = describe(type, byte);
    if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return true;
    if (errno == EACCES)
        errno = EAGAIN;
    return false;
}

bool lock_wait(int fd, short type, off_t byte)
{
    struct flock lock = describe(type, byte);
    return fcntl(fd, F_OFD_SETLKW, &lock) == 0;
}

bool lock_probe(int fd, short type, off_t byte, bool *is_blocked)
{
    struct flock lock = describe(type, byte);
    bool known = fcntl(fd, F_OFD_GETLK, &lock) == 0;
    *is_blocked = known && lock.l_type != F_UNLCK;
    return known;
}

/* Lustre gives ENOSYS when it is mounted with noflock, and NFS gives ENOLCK without its lockd. */
bool lock_blame(const char *path, struct error *error)
{
    if (errno == ENOSYS || errno == ENOLCK || errno == ENOTSUP)
        return error_system(error,
                            "cannot lock %s, as its file system has no locks; set FALCON_DIR to a "
                            "directory on one that has, such as a local disk",
                            path);
    return error_errno(error, "cannot lock %s", path);
}
