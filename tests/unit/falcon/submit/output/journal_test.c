#include "support/test.h"

#include "base/clock.h"
#include "base/words.h"
#include "falcon/submit/output/journal.h"
#include "falcon/submit/output/render.h"

static struct task_record *plain_task(uint64_t seq)
{
    struct task_record *task = task_create(seq);
    words_add(&task->argv, span_of("true"));
    task->node = mem_strdup("n1");
    task->attempts = 1;
    task->started_at = 1700000000 * SECOND + 250 * MILLISECOND;
    return task;
}

static struct task_record *sized_task(uint64_t seq)
{
    struct error error;
    struct amounts needs = {.cpus = 2, .memory_bytes = 1 << 30, .gpus = 1, .time_ns = SECOND / 2};
    assert_true(amounts_set_named(&needs, span_of("licence"), 3, &error));
    struct task_record *task = plain_task(seq);
    task_set_needs(task, &needs);
    words_add(&task_links(task)->id, span_of("sfit \"a\""));
    words_add(&task->links->after, span_of("n7"));
    words_add(&task->links->after, span_of("s8"));
    task->result = (struct task_result){.cause = CAUSE_OUT_OF_MEMORY,
                                        .exit = 137,
                                        .signal = 9,
                                        .cpu_ns = 1500 * MILLISECOND,
                                        .max_rss_bytes = 4096};
    return task;
}

static struct task_record *skipped_task(uint64_t seq)
{
    struct task_record *task = plain_task(seq);
    task->attempts = 0;
    task->result.exit = -1;
    words_add(&task_links(task)->after, span_of("sa"));
    buf_add_text(&task->links->skip_reason, "its predecessor 'a' failed");
    return task;
}

static void expect_json(const struct task_record *task, const char *expected)
{
    AUTO(buf_free) struct buf text = {0};
    render_json_command(&text, task);
    render_json_result(&text, task);
    assert_string_equal(buf_text(&text), expected);
}

TEST(short_and_long_records_give_the_json_that_their_tasks_gave)
{
    static const char *const expected[] = {
        "{\"seq\":1,\"argv\":[\"true\"],\"id\":\"fit \\\"a\\\"\",\"after\":[7,\"8\"],\"cpus\":2,"
        "\"memory_bytes\":1073741824,\"gpus\":1,\"resources\":{\"licence\":3},"
        "\"time_request_s\":0.5,\"node\":\"n1\",\"exit\":137,\"signal\":9,\"attempts\":1,"
        "\"wait_s\":0.000000,\"run_s\":0.000000,\"start_s\":1700000000.250000,\"cpu_s\":1.500000,"
        "\"max_rss_bytes\":4096,\"error\":\"out of memory\"",
        "{\"seq\":2,\"argv\":[\"true\"],\"after\":[\"a\"],\"node\":\"n1\",\"exit\":-1,\"signal\":0,"
        "\"attempts\":0,\"wait_s\":0.000000,\"run_s\":0.000000,"
        "\"error\":\"its predecessor 'a' failed\"",
        "{\"seq\":3,\"argv\":[\"true\"],\"node\":\"n1\",\"exit\":0,\"signal\":0,\"attempts\":1,"
        "\"wait_s\":0.000000,\"run_s\":0.000000,\"start_s\":1700000000.250000",
    };
    struct task_record *tasks[] = {sized_task(1), skipped_task(2), plain_task(3)};
    struct error error;
    AUTO(journal_free) struct journal journal = {.path = "journal", .fd = spool_open_file()};
    for (size_t i = 0; i < ARRAY_LENGTH(tasks); i++) {
        expect_json(tasks[i], expected[i]);
        assert_true(journal_add(&journal, tasks[i], &error));
        task_destroy(tasks[i]);
    }
    off_t offset = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(tasks); i++) {
        struct journal_entry entry;
        assert_true(journal_next_entry(journal.fd, journal.size, &offset, &entry));
        assert_int_equal(entry.was_skipped, i == 1);
        struct task_record *task = journal_read(journal.fd, entry.offset, NULL, &error);
        assert_non_null(task);
        expect_json(task, expected[i]);
        task_destroy(task);
    }
    assert_int_equal(offset, journal.size);
}

TEST(a_task_that_ran_out_of_memory_is_named_with_its_request)
{
    struct task_record *task = sized_task(4);
    AUTO(buf_free) struct buf text = {0};
    render_failure(&text, task);
    assert_string_equal(buf_text(&text), "task 4 ('fit \"a\"') failed on n1 (out of memory, having "
                                         "asked for 1 GiB, signal 9, Killed): true");
    task_destroy(task);
}

RUN_TESTS(cmocka_unit_test(short_and_long_records_give_the_json_that_their_tasks_gave),
          cmocka_unit_test(a_task_that_ran_out_of_memory_is_named_with_its_request))
