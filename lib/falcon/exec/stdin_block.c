#include "falcon/exec/stdin_block.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "io/spool.h"

enum { IN_MEMORY_MAX = 16 << 20 };

/* A large pipe saves waking the executor. But once a user's pipes hold 64 MiB in all, Linux makes
 * the next ones tiny; see pipe(7). */
enum { PIPE_SIZE_USUAL = 64 << 10, PIPE_SIZE_MAX = 1 << 20, ALL_PIPES = 8 << 20 };

struct stdin_block {
    struct loop *loop;
    const struct message *grant;
    uint64_t missing;
    int file;
    bool has_failed;
    struct error failure;

    int pipe;
    off_t written;
    struct loop_watch watch;
    stdin_block_alarm *alarm;
    void *context;
};

struct stdin_block *stdin_block_create(struct loop *loop, const struct message *grant)
{
    struct stdin_block *block = mem_new(struct stdin_block);
    block->loop = loop;
    block->grant = grant;
    block->missing = message_missing_input(grant);
    block->file = block->pipe = -1;
    return block;
}

static void close_files(struct stdin_block *block)
{
    loop_unwatch(block->loop, &block->watch);
    file_close(&block->pipe);
    file_close(&block->file);
}

void stdin_block_destroy(struct stdin_block *block)
{
    if (block)
        close_files(block);
    free(block);
}

static void fail_to_store(struct stdin_block *block)
{
    if (block->grant->number > IN_MEMORY_MAX)
        spool_file_error(&block->failure);
    else
        error_errno(&block->failure, "cannot store the task's stdin");
    block->has_failed = true;
    file_close(&block->file);
}

/* The file is opened late, as a task that waits for a slot may be given back. */
static bool open_file(struct stdin_block *block)
{
    const struct message *grant = block->grant;
    if (block->has_failed || block->file >= 0)
        return !block->has_failed;
    if (grant->name.size) {
        struct file_path path = file_path("%.*s", (int)grant->name.size, grant->name.data);
        block->file = open(path.text, O_RDONLY | O_CLOEXEC);
        return block->file >= 0 ||
               error_errno(&block->failure, "cannot open the task's block, %.100s", path.text);
    }
    block->file =
        grant->number > IN_MEMORY_MAX ? spool_open_file() : memfd_create("stdin", MFD_CLOEXEC);
    if (block->file < 0 || !file_write_all(block->file, grant->data))
        fail_to_store(block);
    return !block->has_failed;
}

void stdin_block_add(struct stdin_block *block, struct span bytes)
{
    block->missing -= bytes.size;
    if (open_file(block) && !file_write_all(block->file, bytes))
        fail_to_store(block);
}

bool stdin_block_is_due(const struct stdin_block *block)
{
    return block->missing && !block->has_failed;
}

/* A command that has closed its stdin wants no more. */
static bool write_some(struct stdin_block *block)
{
    size_t left = block->grant->number - (uint64_t)block->written;
    errno = EIO; /* for a file that ends too soon */
    ssize_t moved =
        splice(block->file, &block->written, block->pipe, NULL, left, SPLICE_F_NONBLOCK);
    if (moved <= 0 && errno != EAGAIN && errno != EPIPE)
        return error_errno(&block->failure, "cannot pass the task its stdin");
    if (moved < 0 ? errno == EPIPE : (size_t)moved == left)
        close_files(block);
    return true;
}

static void on_room(void *context)
{
    struct stdin_block *block = context;
    if (write_some(block))
        return;
    loop_unwatch(block->loop, &block->watch);
    block->alarm(block->context, &block->failure);
}

static bool open_pipe(struct stdin_block *block, size_t slots, int *reader)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(&block->failure, "cannot make a pipe");
    *reader = ends[0];
    block->pipe = ends[1];
    uint64_t size = MIN(block->grant->number, MIN(ALL_PIPES / slots, PIPE_SIZE_MAX));
    if (size > PIPE_SIZE_USUAL)
        fcntl(block->pipe, F_SETPIPE_SZ, (int)size);
    return true;
}

int stdin_block_open(struct stdin_block *block, size_t slots, stdin_block_alarm *alarm,
                     void *context, struct error *error)
{
    int reader = -1;
    block->alarm = alarm;
    block->context = context;
    if (!open_file(block) || !open_pipe(block, slots, &reader) || !write_some(block)) {
        *error = block->failure;
        file_close(&reader);
    } else if (block->pipe >= 0) {
        loop_watch(block->loop, &block->watch, block->pipe, EPOLLOUT, on_room, block);
    }
    return reader;
}
