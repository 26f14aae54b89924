#include "falcon/submit/input/block_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/file.h"

#define SECOND_LOOK_AFTER (100 * MILLISECOND)

enum { ENDING_SIZE = 4096, PIPE_SIZE = 1 << 20 };

static void read_ending(const struct input *input, struct buf *out)
{
    size_t size = (size_t)MIN(input->size, ENDING_SIZE);
    ssize_t got =
        pread(input->fd, buf_reserve(out, size), size, input->start + input->size - (off_t)size);
    out->size = got > 0 ? (size_t)got : 0;
}

/* A file in /proc or /sys has more or fewer bytes than its size says, so it counts as a stream. */
struct block_input block_input_open(struct input *input, bool decodes)
{
    struct block_input source = {.input = input, .decodes = decodes};
    input->is_text = decodes;
    if (input->size > 0 && fstat(input->fd, &source.status) == 0) {
        read_ending(input, &source.ending);
        source.is_regular = source.ending.size == (size_t)MIN(input->size, ENDING_SIZE);
    }
    fcntl(input->fd, F_SETPIPE_SZ, PIPE_SIZE); /* its writer then waits less often */
    return source;
}

void block_input_close(struct block_input *source)
{
    input_close(source->input);
    buf_free(&source->ending);
}

/* A file that has grown, and has the same bytes before its former end, was appended to. */
static bool is_intact(struct block_input *source)
{
    const struct stat *before = &source->status;
    struct stat now;
    if (fstat(source->input->fd, &now) < 0)
        return false;
    if (now.st_size == before->st_size && now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == before->st_mtim.tv_nsec)
        return true;
    AUTO(buf_free) struct buf ending = {0};
    read_ending(source->input, &ending);
    if (now.st_size <= source->input->start + source->input->size ||
        !span_equal(buf_span(&ending), buf_span(&source->ending)))
        return false;
    source->status = now;
    return true;
}

/* A write that appends sets the time before the size, so this takes a second look. */
static bool check_intact(struct block_input *source, struct error *error)
{
    if (is_intact(source))
        return true;
    nanosleep(&(struct timespec){.tv_nsec = SECOND_LOOK_AFTER}, NULL);
    return is_intact(source) ||
           error_input(error,
                       "%s: it has changed while it was read; wait until it is complete, or give "
                       "a copy",
                       source->input->name);
}

static enum input_status read_plain(const struct block_input *source, size_t limit, struct buf *out,
                                    struct error *error)
{
    const struct input *input = source->input;
    if (!source->is_regular && !file_wait(input->fd, POLLIN, 0))
        return INPUT_WAIT;
    ssize_t got = read(input->fd, buf_reserve(out, limit), limit);
    if (got >= 0) {
        out->size += (size_t)got;
        return got ? INPUT_ITEM : INPUT_END;
    }
    if (errno == EAGAIN || errno == EINTR)
        return INPUT_WAIT;
    error_format(error, errno == EISDIR ? STATUS_BAD_INPUT : STATUS_SURROUNDINGS, errno,
                 "%s: cannot read", input->name);
    return INPUT_ERROR;
}

enum input_status block_input_read(struct block_input *source, size_t limit, struct buf *out,
                                   struct error *error)
{
    struct input *input = source->input;
    size_t size = out->size;
    if (source->is_regular && !source->decodes) {
        off_t left = input->start + input->size - lseek(input->fd, 0, SEEK_CUR);
        if (left <= 0)
            return INPUT_END;
        limit = MIN(limit, (size_t)left);
    }
    enum input_status status =
        source->decodes ? input_read(input, out, error) : read_plain(source, limit, out, error);
    if (status == INPUT_ITEM && !input->inflater && !input->converter)
        source->decodes = false;
    if (!source->is_regular || check_intact(source, error))
        return status;
    out->size = size;
    return INPUT_ERROR;
}

double block_input_share(const struct block_input *source, size_t unused)
{
    double share = input_share_read(source->input);
    return share > 0 && !source->decodes ? share - (double)unused / (double)source->input->size
                                         : share;
}

void block_input_warn_of_encoding(const struct block_input *source, struct span start,
                                  struct buf *warning)
{
    bool is_gzip = span_starts_with(start, "\x1f\x8b\x08");
    if (is_gzip || span_starts_with(start, "\xff\xfe") || span_starts_with(start, "\xfe\xff"))
        buf_printf(warning,
                   "%s is %s, and --pipe cuts its bytes as they are; to cut the text that they "
                   "hold, add -a -",
                   source->input->name, is_gzip ? "gzipped" : "UTF-16");
}
