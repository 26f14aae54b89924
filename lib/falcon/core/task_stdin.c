#include "falcon/core/task_stdin.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "io/escape.h"

enum { KIND_FILE = 'f', KIND_BLOCK = 'b', NUMBER_SIZE = 8, NUMBERS_SIZE = 2 * NUMBER_SIZE };

void task_stdin_drop_block(struct task_stdin *input)
{
    if (!input || !input->block)
        return;
    input->block->destroy(input->block);
    input->block = NULL;
}

void task_stdin_destroy(struct task_stdin *input)
{
    if (!input)
        return;
    task_stdin_drop_block(input);
    buf_free(&input->path);
    free(input);
}

void task_stdin_write_shell(const struct task_stdin *input, struct buf *out)
{
    if (input->path.size) {
        buf_add_text(out, " <");
        escape_shell(out, buf_span(&input->path));
    } else if (input->has_digest) {
        buf_printf(out, " # stdin: %" PRIu64 " bytes with hash ", input->size);
        for (size_t i = 0; i < sizeof input->digest; i++)
            buf_printf(out, "%02x", input->digest[i]);
    }
}

void task_stdin_write_json(const struct task_stdin *input, struct buf *out)
{
    if (!input->path.size) {
        buf_printf(out, ",\"stdin_offset_bytes\":%" PRIu64 ",\"stdin_bytes\":%" PRIu64,
                   input->offset, input->size);
        return;
    }
    buf_add_text(out, ",\"stdin\":\"");
    escape_json(out, buf_span(&input->path));
    buf_add_byte(out, '"');
}

void task_stdin_encode(const struct task_stdin *input, struct buf *out)
{
    buf_add_byte(out, input->path.size ? KIND_FILE : KIND_BLOCK);
    if (input->path.size) {
        buf_add(out, buf_span(&input->path));
        return;
    }
    char numbers[NUMBERS_SIZE];
    bytes_put(numbers, NUMBER_SIZE, input->offset);
    bytes_put(numbers + NUMBER_SIZE, NUMBER_SIZE, input->size);
    buf_add(out, (struct span){numbers, sizeof numbers});
    if (input->has_digest)
        buf_add(out, (struct span){(const char *)input->digest, sizeof input->digest});
}

struct task_stdin *task_stdin_decode(struct span bytes)
{
    struct span rest = span_skip(bytes, 1);
    bool has_digest = rest.size == NUMBERS_SIZE + TASK_STDIN_DIGEST_SIZE;
    bool is_file = rest.size && bytes.data[0] == KIND_FILE && escape_is_utf8(rest);
    bool is_block = (rest.size == NUMBERS_SIZE || has_digest) && bytes.data[0] == KIND_BLOCK;
    if (!is_file && !is_block)
        return NULL;
    struct task_stdin *input = mem_new(struct task_stdin);
    if (is_file) {
        buf_add(&input->path, rest);
        return input;
    }
    input->offset = bytes_get(rest.data, NUMBER_SIZE);
    input->size = bytes_get(rest.data + NUMBER_SIZE, NUMBER_SIZE);
    input->has_digest = has_digest;
    memcpy(input->digest, rest.data + NUMBERS_SIZE, rest.size - NUMBERS_SIZE);
    return input;
}
