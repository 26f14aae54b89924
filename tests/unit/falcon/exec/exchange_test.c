#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

#include "falcon/exec/exchange.h"
#include "io/file.h"

/* The test plays the worker, which holds the other end of each pipe. */
struct pair {
    struct exchange exchange;
    struct exchange_answer answer;
    int input;
    int output;
    int errors;
    int life; /* closing it is the worker's exit */
};

static void connect_ends(int *ours, int *theirs, bool is_input)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    *ours = ends[is_input];
    *theirs = ends[!is_input];
}

static struct pair open_pair(bool is_framed)
{
    struct pair pair = {.exchange.is_framed = is_framed};
    connect_ends(&pair.exchange.input, &pair.input, true);
    connect_ends(&pair.exchange.output, &pair.output, false);
    connect_ends(&pair.exchange.errors, &pair.errors, false);
    connect_ends(&pair.exchange.exit, &pair.life, false);
    return pair;
}

static void close_pair(struct pair *pair)
{
    int *const fds[] = {&pair->input,           &pair->output,
                        &pair->errors,          &pair->life,
                        &pair->exchange.input,  &pair->exchange.output,
                        &pair->exchange.errors, &pair->exchange.exit};
    for (size_t i = 0; i < ARRAY_LENGTH(fds); i++)
        file_close(fds[i]);
    exchange_free(&pair->exchange);
    exchange_answer_free(&pair->answer);
}

static void assert_reads(const struct pair *pair, struct span expected)
{
    char bytes[100];
    ssize_t got = read(pair->input, bytes, sizeof bytes);
    assert_true(got > 0);
    assert_span_equal((struct span){bytes, (size_t)got}, expected);
}

static enum exchange_end reply(struct pair *pair, struct span bytes)
{
    assert_true(file_write_all(pair->output, bytes));
    pair->answer.data.size = 0;
    return exchange_await(&pair->exchange, &pair->answer);
}

static enum exchange_end end_of_first_task(bool is_framed, const char *printed)
{
    AUTO(close_pair) struct pair pair = open_pair(is_framed);
    exchange_begin(&pair.exchange, BYTES("a"), NULL);
    assert_reads(&pair, span_of(is_framed ? "1\na" : "a\n"));
    file_close(&pair.life);
    return reply(&pair, span_of(printed));
}

TEST(a_line_is_answered_by_a_line_with_the_stderr_before_it)
{
    AUTO(close_pair) struct pair pair = open_pair(false);
    exchange_begin(&pair.exchange, BYTES("a b"), NULL);
    assert_true(exchange_is_unread(&pair.exchange));
    assert_reads(&pair, BYTES("a b\n"));
    assert_false(exchange_is_unread(&pair.exchange));
    assert_true(file_write_all(pair.errors, BYTES("note")));
    assert_int_equal(reply(&pair, BYTES("c\n")), EXCHANGE_ANSWERED);
    assert_span_equal(pair.answer.data, BYTES("c\n"));
    assert_span_equal(buf_span(&pair.answer.errors), BYTES("note"));
    exchange_begin(&pair.exchange, BYTES(""), NULL);
    assert_reads(&pair, BYTES("\n"));
    assert_int_equal(reply(&pair, BYTES("\n")), EXCHANGE_ANSWERED);
    assert_span_equal(pair.answer.data, BYTES("\n"));
}

TEST(a_frame_carries_any_bytes_and_may_come_in_pieces)
{
    AUTO(close_pair) struct pair pair = open_pair(true);
    exchange_begin(&pair.exchange, BYTES("a\n\0"), NULL);
    assert_reads(&pair, BYTES("3\na\n\0"));
    assert_true(file_write_all(pair.errors, BYTES("note")));
    assert_int_equal(reply(&pair, BYTES("25")), EXCHANGE_HAS_ERRORS);
    assert_int_equal(reply(&pair, BYTES("5 2\n\0\n")), EXCHANGE_ANSWERED);
    assert_int_equal(pair.answer.status, 255);
    assert_span_equal(pair.answer.data, BYTES("\0\n"));
}

TEST(a_context_is_sent_once)
{
    AUTO(close_pair) struct pair pair = open_pair(true);
    struct context *context = context_create(1, BYTES("code"));
    AUTO_FREE char *use = mem_printf("1 use %zu\na", context_register(1));
    AUTO_FREE char *both = mem_printf("4 set %zu\ncode%s", context_register(1), use);
    for (int i = 0; i < 2; i++) {
        exchange_begin(&pair.exchange, BYTES("a"), context);
        assert_reads(&pair, span_of(i ? use : both));
        assert_int_equal(reply(&pair, BYTES("0 0\n")), EXCHANGE_ANSWERED);
    }
    context_release(context);
}

TEST(a_greeting_or_a_second_answer_is_surplus)
{
    AUTO(close_pair) struct pair pair = open_pair(false);
    exchange_begin(&pair.exchange, BYTES("a"), NULL);
    assert_int_equal(reply(&pair, BYTES("welcome\n")), EXCHANGE_SURPLUS);
    assert_int_equal(end_of_first_task(false, "a\nb"), EXCHANGE_SURPLUS);
    assert_int_equal(end_of_first_task(true, "0 1\nab"), EXCHANGE_SURPLUS);
}

TEST(a_bad_head_is_refused)
{
    static const char *const heads[] = {"\n",
                                        "0\n",
                                        "0 \n",
                                        "256 0\n",
                                        "-1 0\n",
                                        "0 1 \n",
                                        "0 0\r\n",
                                        "0 99999999999999999999\n",
                                        "text that is longer than any head is"};
    for (size_t i = 0; i < ARRAY_LENGTH(heads); i++)
        assert_int_equal(end_of_first_task(true, heads[i]), EXCHANGE_MALFORMED);
    assert_int_equal(end_of_first_task(true, "0 16777217\n"), EXCHANGE_TOO_LONG);
}

TEST(only_a_whole_answer_counts_after_an_exit)
{
    assert_int_equal(end_of_first_task(false, "a\n"), EXCHANGE_ANSWERED);
    assert_int_equal(end_of_first_task(false, "a"), EXCHANGE_CLOSED);
    assert_int_equal(end_of_first_task(true, "0 2\na"), EXCHANGE_CLOSED);
}

RUN_TESTS(cmocka_unit_test(a_line_is_answered_by_a_line_with_the_stderr_before_it),
          cmocka_unit_test(a_frame_carries_any_bytes_and_may_come_in_pieces),
          cmocka_unit_test(a_context_is_sent_once),
          cmocka_unit_test(a_greeting_or_a_second_answer_is_surplus),
          cmocka_unit_test(a_bad_head_is_refused),
          cmocka_unit_test(only_a_whole_answer_counts_after_an_exit))
