/* Any file as a journal. Its checks are first made right, or nothing behind them would be reached.
 * One that is accepted can be replayed and added to. */
#include "fuzz.h"

#include <unistd.h>
#include <zlib.h>

#include "base/bytes.h"
#include "falcon/submit/output/journal.h"
#include "falcon/submit/output/render.h"

static void mend_checks(int fd, const uint8_t *data, off_t size)
{
    struct error error;
    struct journal_entry entry;
    off_t offset = 0;
    for (bool started = journal_check_start(fd, &offset, &error);
         started && journal_next_entry(fd, size, &offset, &entry);) {
        char check[4];
        bytes_put(check, 4, crc32(0, data + entry.offset, (uInt)(offset - 4 - entry.offset)));
        REQUIRE(pwrite(fd, check, 4, offset - 4) == 4);
    }
}

static size_t replay(int fd, struct journal *journal)
{
    struct error error;
    struct spool_pool *pool = spool_pool_create(1 << 20);
    off_t size = lseek(fd, 0, SEEK_END);
    off_t offset = 0;
    size_t count = 0;
    REQUIRE(journal_check_start(fd, &offset, &error));
    for (struct journal_entry entry; journal_next_entry(fd, size, &offset, &entry); count++) {
        struct task_record *task = journal_read(fd, entry.offset, pool, &error);
        struct buf text = {0};
        REQUIRE(task && journal_add(journal, task, &error));
        render_json_command(&text, task);
        render_json_result(&text, task);
        render_failure(&text, task);
        buf_free(&text);
        task_output_destroy_task(task);
    }
    spool_pool_destroy(pool);
    return count;
}

static bool count_task(void *count, const struct task_record *task, struct error *error)
{
    ++*(size_t *)count;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    if (size % 2)
        mend_checks(fd, data, (off_t)size);
    struct error error;
    size_t count = 0;
    struct journal journal;
    if (journal_open(&journal, path, count_task, &count, &error)) {
        REQUIRE(replay(fd, &journal) == count);
        REQUIRE(replay(fd, &journal) == 2 * count);
    }
    journal_close(&journal, &error);
    free(path);
    file_close(&fd);
    return 0;
}
