#include "falcon/submit/unique.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/mem.h"
#include "falcon/client/lock.h"
#include "falcon/client/state_dir.h"
#include "io/file.h"

/* Any name is allowed, a path too, so all but plain characters are written as %XX. */
static void add_file_name(struct buf *path, const char *name)
{
    for (; *name; name++) {
        if (isalnum((unsigned char)*name) || *name == '-' || *name == '_')
            buf_add_byte(path, *name);
        else
            buf_printf(path, "%%%02X", (unsigned char)*name);
    }
}

static bool lock(int fd, const char *path, const char *name, struct error *error)
{
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
        if (ftruncate(fd, 0) == 0) /* only for the message below, so a full disk is no matter */
            dprintf(fd, ", as process %d on %s", (int)getpid(), state_dir_host());
        return true;
    }
    if (fd < 0 || errno != EWOULDBLOCK)
        return lock_error_at(path, error);
    char holder[128];
    ssize_t size = read(fd, holder, sizeof holder);
    return error_system(error, "the last run of '%s' is still going%.*s; nothing was started", name,
                        size > 0 ? (int)size : 0, holder);
}

int unique_take(const char *state_dir, const char *name, struct error *error)
{
    AUTO(buf_free) struct buf path = {0};
    buf_printf(&path, "%s/unique/", state_dir);
    size_t start = path.size;
    bool ready = file_make_directory(buf_text(&path), 0700, error);
    add_file_name(&path, name);
    if (path.size - start > NAME_MAX)
        ready = error_input(error,
                            "--unique: the name is over the limit of %d bytes, in which any but a "
                            "letter, digit, - or _ counts as three",
                            NAME_MAX);
    int fd = ready ? open(buf_text(&path), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (ready && !lock(fd, buf_text(&path), name, error))
        file_close(&fd);
    return fd;
}
