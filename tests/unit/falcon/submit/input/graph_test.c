#include "support/test.h"

#include "falcon/submit/input/graph.h"

/* `after` has ids with spaces between them. A task's line is its seq. */
static bool try_add(struct graph *graph, const char *id, const char *after, struct error *error)
{
    struct task_links links = {0};
    buf_printf(&links.id, "%c%s%c", TASK_ID_STRING, id, '\0');
    for (struct span rest = span_of(after), word; span_split(&rest, ' ', &word);)
        buf_printf(&links.after, "%c%.*s%c", TASK_ID_STRING, SPAN_BRIEF(word), '\0');
    bool added = graph_add(graph, &links, graph_count(graph).added + 1, error);
    buf_free(&links.id);
    buf_free(&links.after);
    return added;
}

static void add(struct graph *graph, const char *id, const char *after, struct graph_record record)
{
    struct error error;
    assert_true(try_add(graph, id, after, &error));
    graph_admit(graph, record);
}

static void add_new(struct graph *graph, const char *id, const char *after)
{
    add(graph, id, after, (struct graph_record){0});
}

static void expect_next(struct graph *graph, uint64_t seq, const char *skip_reason)
{
    AUTO(buf_free) struct buf reason = {0};
    assert_true(graph_count(graph).ready + graph_count(graph).doomed > 0);
    assert_int_equal(graph_take(graph, &reason), seq);
    assert_string_equal(buf_text(&reason), skip_reason);
}

static void expect_waiters(const struct graph *graph, const char *expected)
{
    AUTO(buf_free) struct buf text = {0};
    for (struct graph_waiter waiter = {0}; graph_next_waiter(graph, &waiter);)
        buf_printf(&text, "%d:%s<%s ", (int)waiter.seq, waiter.id.data, waiter.predecessor.data);
    assert_string_equal(buf_text(&text), expected);
}

TEST(waiters_are_listed_with_a_predecessor_that_has_yet_to_succeed)
{
    struct graph *graph = graph_create("file", 5);
    add_new(graph, "c", "a b");
    add_new(graph, "a", "");
    expect_waiters(graph, "5:c<a 6:a< ");
    expect_next(graph, 6, "");
    graph_finish(graph, 6, true);
    expect_waiters(graph, "5:c<b ");
    add_new(graph, "b", "a a");
    assert_int_equal(graph_count(graph).blocked, 1);
    expect_next(graph, 7, "");
    bool is_blocked = false;
    assert_int_equal(graph_first_waiter(graph, &is_blocked), 5);
    assert_true(is_blocked);
    graph_finish(graph, 7, true);
    expect_next(graph, 5, "");
    assert_int_equal(graph_first_waiter(graph, &is_blocked), 0);
    graph_destroy(graph);
}

TEST(a_task_that_is_added_after_its_predecessor_has_failed_is_skipped)
{
    struct graph *graph = graph_create("file", 1);
    add_new(graph, "a", "");
    expect_next(graph, 1, "");
    graph_finish(graph, 1, false);
    add_new(graph, "b", "later a");
    expect_next(graph, 2, "its predecessor 'a' failed");
    graph_finish(graph, 2, false);
    add_new(graph, "c", "b");
    expect_next(graph, 3, "its predecessor 'b' was skipped, as 'a' failed");
    graph_destroy(graph);
}

TEST(a_record_is_outdated_only_by_a_predecessor_that_started_and_was_logged_later)
{
    struct graph *graph = graph_create("file", 1);
    add(graph, "a", "", (struct graph_record){GRAPH_SUCCEEDED, false, 50, 5000});
    add(graph, "usual", "a", (struct graph_record){GRAPH_SUCCEEDED, false, 60, 6000});
    add(graph, "printed-first", "a", (struct graph_record){GRAPH_SUCCEEDED, false, 40, 6000});
    add(graph, "clock-set-back", "a", (struct graph_record){GRAPH_SUCCEEDED, false, 70, 4000});
    add(graph, "outdated", "a", (struct graph_record){GRAPH_SUCCEEDED, false, 30, 4000});
    add(graph, "final", "outdated", (struct graph_record){GRAPH_SUCCEEDED, true, 0, 0});
    assert_int_equal(graph_count(graph).kept, 4);
    expect_next(graph, 5, "");
    graph_finish(graph, 5, true);
    expect_waiters(graph, "");
    graph_destroy(graph);
}

/* Each task of the second half is added to the end of a long chain and has a successor already, so
 * searching from each would take quadratic time. */
TEST(a_cycle_that_is_too_costly_to_find_at_once_is_found_at_the_end)
{
    enum { LENGTH = 100000 };
    struct graph *graph = graph_create("file", 1);
    struct error error;
    for (int i = 0; i < 2 * LENGTH; i++) {
        int link = i % LENGTH;
        AUTO_FREE char *id = mem_printf(i < LENGTH ? "leaf%d" : "%d", link);
        AUTO_FREE char *after = mem_printf("%d", i < LENGTH ? link : (link + LENGTH - 1) % LENGTH);
        assert_true(try_add(graph, id, after, &error));
    }
    assert_false(graph_close(graph, &error));
    assert_contains(error.text,
                    "file:100001: a dependency cycle: '0' is after '99999' (line 200000)");
    assert_contains(error.text, "99994 more in turn, the last of which is after '0'");
    graph_destroy(graph);
}

RUN_TESTS(
    cmocka_unit_test(waiters_are_listed_with_a_predecessor_that_has_yet_to_succeed),
    cmocka_unit_test(a_task_that_is_added_after_its_predecessor_has_failed_is_skipped),
    cmocka_unit_test(a_record_is_outdated_only_by_a_predecessor_that_started_and_was_logged_later),
    cmocka_unit_test(a_cycle_that_is_too_costly_to_find_at_once_is_found_at_the_end))
