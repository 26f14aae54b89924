#include "falcon/submit/input/input_copy.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/spool.h"

#define RETRY_PAUSE (100 * MILLISECOND)

enum { TRIES = 5, IN_MEMORY_MAX = 4 << 20, CHUNK = 64 * 1024 };

struct copy {
    const char *name;
    int from;
    struct stat status;
    int to;
    const char *to_path; /* NULL for an unnamed file */
    bool is_raw;
};

static bool read_error(const struct copy *copy, struct error *error)
{
    return error_input_errno(error, "%s: cannot read", copy->name);
}

static bool write_error(const struct copy *copy, struct error *error)
{
    if (copy->to_path)
        return error_errno(error, "cannot copy %s to %s", copy->name, copy->to_path);
    spool_file_error(error);
    return error_context(error, "%s", copy->name);
}

static bool open_source(struct copy *copy, const char *path, struct error *error)
{
    copy->name = input_name_of(path);
    copy->from = input_open_fd(path, error);
    if (copy->from < 0)
        return false;
    if (fstat(copy->from, &copy->status) < 0)
        return read_error(copy, error);
    errno = EISDIR;
    return !S_ISDIR(copy->status.st_mode) || read_error(copy, error);
}

static bool copy_bytes(const struct copy *copy, struct error *error)
{
    char chunk[CHUNK];
    for (;;) {
        ssize_t got = read(copy->from, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got > 0 && !file_write_all(copy->to, (struct span){chunk, (size_t)got}))
            return write_error(copy, error);
        if (got < 0 && errno != EINTR && (errno != EAGAIN || !file_wait(copy->from, POLLIN, NEVER)))
            return read_error(copy, error);
    }
}

/* Returns whether the file has changed, and brings `status` up to date. */
static bool has_changed(struct copy *copy)
{
    struct stat before = copy->status;
    return S_ISREG(before.st_mode) && fstat(copy->from, &copy->status) == 0 &&
           (before.st_size != copy->status.st_size ||
            before.st_mtim.tv_sec != copy->status.st_mtim.tv_sec ||
            before.st_mtim.tv_nsec != copy->status.st_mtim.tv_nsec);
}

/* A file that is rewritten while it is copied would give a mixture of its two versions. */
static bool copy_one_version(struct copy *copy, struct error *error)
{
    off_t start = lseek(copy->from, 0, SEEK_CUR);
    for (int tries = 1; copy_bytes(copy, error); tries++) {
        if (!has_changed(copy))
            return true;
        if (tries == TRIES)
            return error_input(error,
                               "%s: it keeps changing; wait until it is complete, or give it "
                               "through a pipe",
                               copy->name);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_PAUSE}, NULL);
        if (fstat(copy->from, &copy->status) < 0 || lseek(copy->from, start, SEEK_SET) < 0)
            return read_error(copy, error);
        if (ftruncate(copy->to, 0) < 0 || lseek(copy->to, 0, SEEK_SET) < 0)
            return write_error(copy, error);
    }
    return false;
}

/* Gzip data that is cut short shows only at its end. This leaves the copy at its start. */
static bool check_gzip(const struct copy *copy, struct error *error)
{
    int fd = lseek(copy->to, 0, SEEK_SET) == 0 ? fcntl(copy->to, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return write_error(copy, error);
    struct input *input = input_from_fd(fd, copy->name);
    AUTO(buf_free) struct buf bytes = {0};
    enum input_status status = INPUT_ITEM;
    do {
        bytes.size = 0;
        status = input_read(input, &bytes, error);
    } while (status == INPUT_ITEM && input->inflater);
    input_close(input);
    return status != INPUT_ERROR && (lseek(copy->to, 0, SEEK_SET) == 0 || write_error(copy, error));
}

static bool fill(struct copy *copy, struct error *error)
{
    if (copy->to < 0)
        return write_error(copy, error);
    return copy_one_version(copy, error) && (copy->is_raw || check_gzip(copy, error));
}

struct input *input_copy_open(const char *path, struct error *error)
{
    struct copy copy = {.to = -1};
    bool opened = open_source(&copy, path, error);
    if (opened && !S_ISREG(copy.status.st_mode))
        return input_from_fd(copy.from, copy.name);
    if (opened && copy.status.st_size <= IN_MEMORY_MAX)
        copy.to = memfd_create("input", MFD_CLOEXEC);
    if (opened && copy.to < 0)
        copy.to = spool_open_file();
    bool copied = opened && fill(&copy, error);
    file_close(&copy.from);
    if (copied)
        return input_from_fd(copy.to, copy.name);
    file_close(&copy.to);
    return NULL;
}

bool input_copy_store(const char *path, const char *copy_path, bool is_raw, struct error *error)
{
    struct copy copy = {.to = -1, .to_path = copy_path, .is_raw = is_raw};
    struct file_path draft = file_path("%s.new", copy_path);
    bool stored = open_source(&copy, path, error);
    if (stored)
        copy.to = open(draft.text, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    stored = stored && fill(&copy, error) &&
             ((fsync(copy.to) == 0 && rename(draft.text, copy_path) == 0 &&
               file_sync_directory_of(copy_path)) ||
              write_error(&copy, error));
    if (!stored)
        unlink(draft.text);
    file_close(&copy.from);
    file_close(&copy.to);
    return stored;
}
