#include "falcon/submit/output/sink.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"

static bool write_error(const struct sink *sink, struct error *error)
{
    int cause = errno;
    error_errno(error, "cannot write to %s", sink->fd == STDOUT_FILENO ? "stdout" : "stderr");
    errno = cause;
    return false;
}

static const char *link_to(const struct sink *sink)
{
    return sink->fd == STDOUT_FILENO ? "/proc/self/fd/1" : "/proc/self/fd/2";
}

/* Returns the file's size if the next write would add to its end, or else 0. */
static off_t size_if_at_end(int fd)
{
    struct stat status;
    bool is_at_end = fstat(fd, &status) == 0 &&
                     ((fcntl(fd, F_GETFL) & O_APPEND) || lseek(fd, 0, SEEK_CUR) == status.st_size);
    return is_at_end ? status.st_size : 0;
}

static off_t find_torn_line(const struct sink *sink)
{
    off_t size = size_if_at_end(sink->fd);
    AUTO(file_close) int reader = size ? open(link_to(sink), O_RDONLY | O_CLOEXEC) : -1;
    char last = '\n';
    bool is_torn = reader >= 0 && pread(reader, &last, 1, size - 1) == 1 && last != '\n';
    return is_torn ? size : 0;
}

void sink_init(struct sink *sink, int fd, enum sink_mode mode)
{
    struct stat status;
    bool is_known = fstat(fd, &status) == 0;
    *sink = (struct sink){.fd = fd,
                          .mode = mode,
                          .is_file = is_known && S_ISREG(status.st_mode),
                          .is_pipe = is_known && S_ISFIFO(status.st_mode)};
    if (sink->is_file && mode == SINK_RESUMED)
        sink->torn_size = find_torn_line(sink);
}

/* SIGKILL or a power cut can stop a write to a file at any page. The resumed run's first line
 * would be joined to the fragment, and so be lost. Output that is not lines of text is left as it
 * is. */
static bool end_torn_line(struct sink *sink, struct span next)
{
    bool is_due = sink->torn_size && sink->torn_size == size_if_at_end(sink->fd) &&
                  next.data[next.size - 1] == '\n' && span_find(next, '\0') == next.size;
    sink->torn_size = 0;
    return !is_due || file_write_all(sink->fd, span_of("\n"));
}

/* Returns the size of the whole lines that `bytes` starts with. */
static size_t whole_lines(struct span bytes)
{
    size_t newline = span_find_last(bytes, '\n');
    return newline < bytes.size ? newline + 1 : 0;
}

/* A pipe takes a write of up to PIPE_BUF bytes whole or not at all. */
static size_t next_write_size(const struct sink *sink, struct span bytes)
{
    if (!sink->is_pipe || sink->mode == SINK_UNLOGGED || bytes.size <= PIPE_BUF)
        return bytes.size;
    size_t size = whole_lines((struct span){bytes.data, PIPE_BUF});
    return size ? size : PIPE_BUF;
}

/* Takes back the half line that a full disk has left, unless something else has been added. */
static void cut_fragment(const struct sink *sink, size_t size)
{
    int cause = errno;
    off_t end = lseek(sink->fd, 0, SEEK_CUR);
    if (size && end == size_if_at_end(sink->fd) && ftruncate(sink->fd, end - (off_t)size) == 0)
        lseek(sink->fd, 0, SEEK_END);
    errno = cause;
}

static bool write_file(struct sink *sink, struct span bytes)
{
    struct span done = {bytes.data, 0};
    while (done.size < bytes.size) {
        ssize_t size = write(sink->fd, bytes.data + done.size, bytes.size - done.size);
        if (size < 0 && errno != EINTR) {
            cut_fragment(sink, done.size - whole_lines(done));
            sink->written += whole_lines(done);
            return false;
        }
        done.size += size > 0 ? (size_t)size : 0;
    }
    sink->written += done.size;
    return true;
}

bool sink_write(struct sink *sink, struct span bytes, struct error *error)
{
    if (bytes.size && sink->is_file && sink->mode != SINK_UNLOGGED)
        return (end_torn_line(sink, bytes) && write_file(sink, bytes)) || write_error(sink, error);
    while (bytes.size) {
        size_t size = next_write_size(sink, bytes);
        if (!file_write_all(sink->fd, (struct span){bytes.data, size}))
            return write_error(sink, error);
        sink->written += size;
        bytes = span_skip(bytes, size);
    }
    return true;
}

static bool has_reader(const struct sink *sink)
{
    struct pollfd watch = {.fd = sink->fd};
    return poll(&watch, 1, 0) == 0;
}

/* The count is read first, so a write in between makes the answer too small and never too large.
 * So do the bytes that other writers have in the pipe. */
uint64_t sink_delivered(const struct sink *sink, bool trusts_reader)
{
    uint64_t written = sink->written;
    int unread = 0;
    if (!sink->is_pipe || !written || (trusts_reader && has_reader(sink)) ||
        ioctl(sink->fd, FIONREAD, &unread) < 0)
        return written;
    return written > (uint64_t)unread ? written - (uint64_t)unread : 0;
}

bool sink_check(const struct sink *sink, struct error *error)
{
    int copy = sink->is_file && sink->written ? fcntl(sink->fd, F_DUPFD_CLOEXEC, 0) : -1;
    return copy < 0 || close(copy) == 0 || write_error(sink, error);
}

bool sink_sync(const struct sink *sink, bool is_first, struct error *error)
{
    if (!sink->is_file)
        return true;
    /* The shell may have just made the file. It may also be gone, or out of this user's reach. */
    char path[PATH_MAX] = "";
    if (is_first && readlink(link_to(sink), path, sizeof path - 1) > 0)
        file_sync_directory_of(path);
    return !sink->written || fdatasync(sink->fd) == 0 || errno == EINVAL ||
           write_error(sink, error);
}
