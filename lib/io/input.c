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

enum { CHUNK = 64 * 1024, BOM_SIZE_MAX = 4 };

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

struct input *input_from_fd(int fd, const char *name)
{
    struct input *input = mem_new(struct input);
    *input = (struct input){.name = mem_strdup(name), .fd = fd};
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        input->start = lseek(fd, 0, SEEK_CUR);
        input->size = status.st_size - input->start;
    }
    return input;
}

struct input *input_open(const char *path, struct error *error)
{
    int fd = input_open_fd(path, error);
    return fd >= 0 ? input_from_fd(fd, input_name_of(path)) : NULL;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    file_close(&input->fd);
    inflateEnd(input->inflater);
    free(input->inflater);
    buf_free(&input->packed);
    if (input->converter)
        iconv_close(input->converter);
    buf_free(&input->raw);
    free(input->name);
    free(input);
}

struct input *input_open_text(const char *path, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input)
        input->is_text = true;
    return input;
}

double input_share_read(const struct input *input)
{
    off_t offset = input->size > 0 ? lseek(input->fd, 0, SEEK_CUR) - input->start : 0;
    double position = (double)offset - (double)input->packed.size;
    return position > 0 && position <= (double)input->size ? position / (double)input->size : 0;
}

static enum input_status fail_to_read(const struct input *input, struct error *error)
{
    error_format(error, errno == EISDIR ? STATUS_BAD_INPUT : STATUS_SURROUNDINGS, errno,
                 "%s: cannot read", input->name);
    return INPUT_ERROR;
}

static enum input_status inflate_packed(struct input *input, struct error *error)
{
    z_stream *z = input->inflater;
    z->next_in = (Bytef *)input->packed.data;
    z->avail_in = (uInt)input->packed.size;
    z->next_out = (Bytef *)buf_reserve(&input->raw, CHUNK);
    z->avail_out = CHUNK;
    int fault = inflate(z, Z_NO_FLUSH);
    input->raw.size += CHUNK - z->avail_out;
    buf_drop(&input->packed, input->packed.size - z->avail_in);
    input->is_drained = fault == Z_BUF_ERROR;
    if (fault == Z_STREAM_END) /* another member may follow */
        inflateReset(z);
    if (z->avail_out < CHUNK || fault == Z_OK || fault == Z_STREAM_END ||
        (input->is_drained && !input->ended))
        return INPUT_ITEM;
    if (input->is_drained && !z->total_in)
        return INPUT_END;
    error_input(error, "%s: the gzip data is %s", input->name,
                input->is_drained ? "cut short" : "damaged");
    return INPUT_ERROR;
}

static enum input_status read_raw(struct input *input, struct error *error)
{
    if (input->inflater && !input->is_drained)
        return inflate_packed(input, error);
    struct buf *bytes = input->has_begun && !input->inflater ? &input->raw : &input->packed;
    if (!file_wait(input->fd, POLLIN, 0))
        return INPUT_WAIT;
    ssize_t got = read(input->fd, buf_reserve(bytes, CHUNK), CHUNK);
    if (got < 0)
        return errno == EAGAIN || errno == EINTR ? INPUT_WAIT : fail_to_read(input, error);
    bytes->size += (size_t)got;
    input->ended = got == 0;
    if (!input->has_begun && got && span_is(buf_span(bytes), "\x1f"))
        return INPUT_ITEM; /* the next byte tells */
    if (!input->has_begun && span_starts_with(buf_span(bytes), "\x1f\x8b")) {
        input->inflater = mem_new(z_stream);
        mem_check(inflateInit2(input->inflater, 16 + MAX_WBITS) == Z_OK ? input : NULL);
    } else if (!input->has_begun) {
        buf_add(&input->raw, buf_span(bytes));
        buf_free(bytes);
    }
    input->has_begun = true;
    if (input->inflater)
        return inflate_packed(input, error);
    return input->ended ? INPUT_END : INPUT_ITEM;
}

struct span input_peek(struct input *input, size_t size)
{
    struct error later;
    for (enum input_status status = INPUT_ITEM; input->raw.size < size;) {
        if (status == INPUT_WAIT)
            file_wait(input->fd, POLLIN, NEVER);
        if ((status = read_raw(input, &later)) == INPUT_END || status == INPUT_ERROR)
            break;
    }
    return (struct span){buf_text(&input->raw), input->raw.size < size ? input->raw.size : size};
}

/* Returns the encoding that a byte order mark at `start` states, or else UTF-8. */
static const char *encoding_of(struct span start)
{
    if (start.size >= BOM_SIZE_MAX && (memcmp(start.data, "\xff\xfe\0\0", BOM_SIZE_MAX) == 0 ||
                                       memcmp(start.data, "\0\0\xfe\xff", BOM_SIZE_MAX) == 0))
        return "UTF-32";
    bool is_marked = span_starts_with(start, "\xff\xfe") || span_starts_with(start, "\xfe\xff");
    return is_marked ? "UTF-16" : "UTF-8";
}

/* Moves the whole characters of `raw` to `out`. A fault is reported once the text before it has
 * been given. */
static bool convert(struct input *input, bool ended, struct buf *out, struct error *error)
{
    struct buf *raw = &input->raw;
    if (input->is_text && !input->encoding) {
        if (raw->size < BOM_SIZE_MAX && !ended)
            return true;
        input->encoding = encoding_of(buf_span(raw));
        if (strcmp(input->encoding, "UTF-8") != 0) {
            iconv_t converter = iconv_open("UTF-8", input->encoding);
            if ((intptr_t)converter == -1)
                return error_errno(error, "cannot convert from %s", input->encoding);
            input->converter = converter;
        }
    }
    if (!input->converter || !raw->size) {
        buf_add(out, buf_span(raw));
        raw->size = 0;
        return true;
    }
    size_t left = raw->size, room = 2 * left;
    char *from = raw->data, *start = buf_reserve(out, room), *to = start;
    bool is_damaged =
        iconv(input->converter, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ;
    out->size += (size_t)(to - start);
    buf_drop(raw, raw->size - left);
    return to > start || !(is_damaged || (ended && left)) ||
           error_input(error, "%s: the %s text is %s", input->name, input->encoding,
                       is_damaged ? "damaged" : "cut short");
}

void input_peek_text(struct input *input, size_t size, struct buf *out)
{
    struct input copy = {.name = input->name, .is_text = true};
    struct error later;
    buf_add(&copy.raw, input_peek(input, size));
    convert(&copy, true, out, &later);
    if (copy.converter)
        iconv_close(copy.converter);
    buf_free(&copy.raw);
}

enum input_status input_read(struct input *input, struct buf *out, struct error *error)
{
    size_t before = out->size;
    enum input_status status = INPUT_ITEM;
    for (; status == INPUT_ITEM || status == INPUT_END; status = read_raw(input, error)) {
        if (!convert(input, status == INPUT_END, out, error))
            return INPUT_ERROR;
        if (out->size > before)
            return INPUT_ITEM;
        if (status == INPUT_END)
            break;
    }
    return status;
}
