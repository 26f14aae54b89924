/* What a command reads as its stdin: a file that its executor opens, or a block of the job's input
 * that its submitter provides. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum { TASK_STDIN_DIGEST_SIZE = 16 };

/* The bytes of a block. Whoever stores them embeds this as the first member of its own record. */
struct task_block {
    /* Appends `count` bytes, from `offset` on. */
    bool (*read)(const struct task_block *block, uint64_t offset, size_t count, struct buf *out,
                 struct error *error);
    /* Appends a path by which a private executor can open the bytes, or returns false. */
    bool (*share)(struct task_block *block, struct buf *path);
    void (*destroy)(struct task_block *block);
};

struct task_stdin {
    struct buf path; /* empty for a block, which the other members describe */

    uint64_t offset; /* of its first record in the job's input */
    uint64_t size;   /* with the header */
    bool has_digest;
    uint8_t digest[TASK_STDIN_DIGEST_SIZE];
    struct task_block *block; /* NULL once the task has finished, or if it is not to run */
    uint64_t sent;            /* the bytes that the executor of this attempt has been sent */
};

/* These two take NULL too. */
void task_stdin_destroy(struct task_stdin *input);
void task_stdin_drop_block(struct task_stdin *input);

/* Appends a redirection from the file, or a comment with the block's size and digest, if it has a
 * digest. */
void task_stdin_write_shell(const struct task_stdin *input, struct buf *out);

/* Appends members of a JSON object, each after a comma. */
void task_stdin_write_json(const struct task_stdin *input, struct buf *out);

/* These convert to and from the form in a journal, which falcon-state(5) gives. The second returns
 * NULL for bytes of another form. */
void task_stdin_encode(const struct task_stdin *input, struct buf *out);
struct task_stdin *task_stdin_decode(struct span bytes);
