#include "io/input.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/recoder.h"

enum { CHUNK = 64 * 1024, GZIP_WINDOW_BITS = 15 + 16 };

static const char gzip_magic[] = "\x1f\x8b\x08";

struct input {
    char *name;
    int fd;
    enum { CODING_UNKNOWN, CODING_PLAIN, CODING_GZIP } coding;
    struct buf raw;    /* read, and not yet decoded */
    struct buf peeked; /* decoded, and not yet given */
    bool ended;
    z_stream gzip;
    bool within_member;
    bool is_text;
    struct recoder recoder;
    off_t size;
    off_t position;
};

const char *input_name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "stdin" : path;
}

int input_open_fd(const char *path, struct error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_input_errno(error, "%s: cannot open", path);
    return fd;
}

struct input *input_open(const char *path, struct error *error)
{
    int fd = input_open_fd(path, error);
    return fd >= 0 ? input_from_stream(fd, input_name_of(path)) : NULL;
}

struct input *input_from_stream(int fd, const char *name)
{
    struct input *input = mem_new(struct input);
    input->name = mem_strdup(name);
    input->fd = fd;
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        input->size = status.st_size - lseek(fd, 0, SEEK_CUR);
    return input;
}

void input_expect_text(struct input *input)
{
    input->is_text = true;
    input->recoder.in = input->peeked;
    input->peeked = (struct buf){0};
}

struct input *input_open_text(const char *path, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input)
        input_expect_text(input);
    return input;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->coding == CODING_GZIP)
        inflateEnd(&input->gzip);
    close(input->fd);
    recoder_free(&input->recoder);
    buf_free(&input->raw);
    buf_free(&input->peeked);
    free(input->name);
    free(input);
}

const char *input_name(const struct input *input)
{
    return input->name;
}

int input_fd(const struct input *input)
{
    return input->fd;
}

bool input_has_ended(const struct input *input)
{
    return input->ended;
}

bool input_is_gzipped(const struct input *input)
{
    return input->coding == CODING_GZIP;
}

double input_share_read(const struct input *input)
{
    if (input->size <= 0 || input->position > input->size)
        return 0;
    return ((double)input->position - (double)input->raw.size) / (double)input->size;
}

static enum input_status read_raw(struct input *input, struct error *error)
{
    if (!file_wait(input->fd, POLLIN, 0))
        return INPUT_WAIT;
    ssize_t got = read(input->fd, buf_reserve(&input->raw, CHUNK), CHUNK);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return INPUT_WAIT;
    if (got < 0) {
        error_format(error, errno == EISDIR ? STATUS_BAD_INPUT : STATUS_SURROUNDINGS, errno,
                     "%s: cannot read", input->name);
        return INPUT_ERROR;
    }
    input->raw.size += (size_t)got;
    input->position += got;
    input->ended = got == 0;
    return INPUT_ITEM;
}

/* Decides as soon as the first bytes allow, so that a short first line is not held back. */
static bool recognise(struct input *input, struct error *error)
{
    struct span start = buf_span(&input->raw);
    if (span_starts_with(start, gzip_magic)) {
        if (inflateInit2(&input->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_system(error, "%s: cannot start zlib", input->name);
        input->coding = CODING_GZIP;
    } else if (input->ended || start.size >= strlen(gzip_magic) ||
               memcmp(start.data, gzip_magic, start.size) != 0) {
        input->coding = CODING_PLAIN;
    }
    return true;
}

static bool gunzip(struct input *input, struct buf *out, struct error *error)
{
    z_stream *gzip = &input->gzip;
    gzip->next_in = (Bytef *)input->raw.data;
    gzip->avail_in = (uInt)input->raw.size;
    gzip->next_out = (Bytef *)buf_reserve(out, CHUNK);
    gzip->avail_out = CHUNK;
    int result = inflate(gzip, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return error_input(error, "%s: the gzip data is damaged", input->name);
    input->within_member = result != Z_STREAM_END;
    if (!input->within_member)
        inflateReset(gzip);
    out->size += CHUNK - gzip->avail_out;
    buf_drop(&input->raw, input->raw.size - gzip->avail_in);
    return true;
}

static bool decode(struct input *input, struct buf *out, struct error *error)
{
    if (input->coding == CODING_UNKNOWN && !recognise(input, error))
        return false;
    if (input->coding == CODING_PLAIN) {
        buf_add(out, buf_span(&input->raw));
        input->raw.size = 0;
    }
    if (input->coding == CODING_GZIP && (input->raw.size || input->within_member))
        return gunzip(input, out, error);
    return true;
}

static enum input_status read_decoded(struct input *input, struct buf *out, struct error *error)
{
    size_t before = out->size;
    while (decode(input, out, error)) {
        if (out->size > before)
            return INPUT_ITEM;
        if (input->coding == CODING_GZIP && input->raw.size)
            continue;
        if (input->ended && input->within_member) {
            error_input(error, "%s: the gzip data is cut short", input->name);
            break;
        }
        enum input_status flow = input->ended ? INPUT_END : read_raw(input, error);
        if (flow != INPUT_ITEM)
            return flow;
    }
    return INPUT_ERROR;
}

static enum input_status read_converted(struct input *input, struct buf *out, struct error *error)
{
    if (!input->is_text || recoder_is_done(&input->recoder))
        return read_decoded(input, out, error);
    size_t before = out->size;
    enum input_status flow = INPUT_ITEM;
    while (recoder_run(&input->recoder, flow == INPUT_END, out, error)) {
        if (out->size > before)
            return INPUT_ITEM;
        if (flow == INPUT_END)
            return flow;
        flow = read_decoded(input, &input->recoder.in, error);
        if (flow == INPUT_WAIT || flow == INPUT_ERROR)
            return flow;
    }
    error_context(error, "%s", input->name);
    return INPUT_ERROR;
}

enum input_status input_read(struct input *input, struct buf *out, struct error *error)
{
    if (!input->peeked.size)
        return read_converted(input, out, error);
    buf_add(out, buf_span(&input->peeked));
    buf_free(&input->peeked);
    return INPUT_ITEM;
}

struct span input_peek(struct input *input, size_t size)
{
    struct error later;
    while (input->peeked.size < size) {
        enum input_status flow = read_converted(input, &input->peeked, &later);
        if (flow == INPUT_END || flow == INPUT_ERROR)
            break;
        if (flow == INPUT_WAIT)
            file_wait(input->fd, POLLIN, NEVER);
    }
    struct span start = buf_span(&input->peeked);
    return (struct span){start.data, start.size < size ? start.size : size};
}

static bool read_text(struct input *input, size_t limit, struct buf *out, struct error *error)
{
    for (enum input_status flow; (flow = input_read(input, out, error)) != INPUT_END;) {
        if (flow == INPUT_ERROR)
            return false;
        if (out->size > limit)
            return error_input(error, "%s: longer than the limit of %zu bytes", input->name, limit);
        if (flow == INPUT_WAIT)
            file_wait(input->fd, POLLIN, NEVER);
    }
    return true;
}

bool input_read_text(const char *path, size_t limit, struct buf *out, struct error *error)
{
    struct input *input = input_open_text(path, error);
    bool done = input && read_text(input, limit, out, error);
    input_close(input);
    return done;
}
