#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "falcon/exec/pipelining.h"
#include "io/file.h"

static struct exchange exchange;
static struct pipelining pipelining;
static struct exchange_answer answer;
static pid_t pid;
static int gate[2];

/* A read after poll() could block, because unread tasks may be taken back between the two. */
static ssize_t read_if_ready(char *text, size_t size)
{
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    ssize_t got = read(STDIN_FILENO, text, size);
    fcntl(STDIN_FILENO, F_SETFL, 0);
    return got > 0 ? got : 0;
}

/* Echoes each line, which it reads in large pieces. At "wait" it first waits for the gate, at
 * "note" it writes to stderr, and at "exit" it exits. An eager one reads once more if it can. */
static void serve(bool is_eager)
{
    char text[4096];
    for (ssize_t got; (got = read(STDIN_FILENO, text, sizeof text / 2)) > 0;) {
        if (text[got - 1] != '\n') /* the last byte is sent by itself */
            got += read(STDIN_FILENO, text + got, sizeof text / 4);
        if (is_eager)
            got += read_if_ready(text + got, sizeof text / 4);
        struct span task = {text, (size_t)got};
        if (span_starts_with(task, "exit") ||
            (span_starts_with(task, "wait") && read(gate[0], &(char){0}, 1) != 1))
            return;
        if (span_starts_with(task, "note"))
            file_write_all(STDERR_FILENO, task);
        file_write_all(STDOUT_FILENO, task);
    }
}

static void start_worker(bool is_eager)
{
    int pipes[3][2];
    assert_int_equal(pipe(gate), 0);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(pipe(pipes[i]), 0);
        fcntl(pipes[i][i == 0], F_SETFL, O_NONBLOCK);
    }
    pid = fork();
    assert_true(pid >= 0);
    for (int i = 0; i < 3; i++) {
        if (!pid)
            dup2(pipes[i][i != 0], i);
        close(pipes[i][i != 0]);
    }
    if (!pid) {
        close(pipes[0][1]);
        close(gate[1]);
        serve(is_eager);
        _exit(0);
    }
    exchange = (struct exchange){.input = pipes[0][1],
                                 .output = pipes[1][0],
                                 .errors = pipes[2][0],
                                 .exit = -1,
                                 .has_answered = true};
    answer = (struct exchange_answer){0};
    pipelining_prepare(&pipelining, &exchange, pid, 6);
    assert_int_equal(pipelining.depth, 2);
}

static void end_worker(void)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    int *const fds[] = {&exchange.input, &exchange.output, &exchange.errors, gate, gate + 1};
    for (size_t i = 0; i < ARRAY_LENGTH(fds); i++)
        file_close(fds[i]);
    pipelining_free(&pipelining);
    exchange_free(&exchange);
    exchange_answer_free(&answer);
}

static void assert_answers(struct span input)
{
    answer.errors.size = 0;
    enum exchange_end end;
    while ((end = exchange_await(&exchange, &answer)) == EXCHANGE_HAS_ERRORS) {
    }
    assert_int_equal(end, EXCHANGE_ANSWERED);
    assert_span_equal(((struct span){answer.data.data, answer.data.size - 1}), input);
    assert_span_equal(buf_span(&answer.errors),
                      span_starts_with(input, "note") ? answer.data : BYTES(""));
}

/* On a busy machine the worker may not get to run in time, so these two try again. */

static void run_trial(void)
{
    const struct span inputs[] = {BYTES("a"), BYTES("b")};
    for (int64_t limit = clock_now() + 30 * SECOND; pipelining.depth == 2;) {
        assert_true(clock_now() < limit);
        size_t taken = pipelining_run(&pipelining, &exchange, inputs, 2, NULL).taken;
        assert_answers(inputs[0]);
        if (taken == 2)
            assert_answers(inputs[1]);
    }
}

/* Checks that the worker takes `expected` tasks and no more, and leaves the last to be awaited. */
static void assert_takes(const struct span *inputs, size_t count, size_t expected)
{
    for (int64_t limit = clock_now() + 30 * SECOND;;) {
        assert_true(clock_now() < limit);
        size_t taken = pipelining_run(&pipelining, &exchange, inputs, count, NULL).taken;
        assert_in_range(taken, 1, expected);
        for (size_t i = 0; i < taken && i + 1 < expected; i++)
            assert_answers(inputs[i]);
        if (taken == expected)
            return;
    }
}

TEST(a_worker_that_passes_its_trial_gets_whole_batches)
{
    start_worker(false);
    run_trial();
    assert_int_equal(pipelining.depth, 6);
    char longest[PIPELINING_INPUT_MAX];
    memset(longest, 'x', sizeof longest);
    const struct span big = {longest, sizeof longest};
    const struct span inputs[] = {big, BYTES(""), big, big, big, big};
    assert_takes(inputs, 6, 6);
    assert_answers(big);
    assert_int_equal(pipelining.depth, 6);
    end_worker();
}

TEST(a_worker_that_reads_ahead_fails_its_trial)
{
    start_worker(true);
    run_trial();
    assert_int_equal(pipelining.depth, 0);
    exchange_begin(&exchange, BYTES("c"), NULL);
    assert_answers(BYTES("c"));
    end_worker();
}

TEST(the_tasks_behind_a_long_one_are_taken_back)
{
    start_worker(false);
    run_trial();
    assert_takes((struct span[]){BYTES("a"), BYTES("wait"), BYTES("b"), BYTES("c")}, 4, 2);
    assert_int_equal(exchange_pipe_size(exchange.input), 0);
    assert_true(file_write_all(gate[1], BYTES("x")));
    assert_answers(BYTES("wait"));
    exchange_begin(&exchange, BYTES("d"), NULL);
    assert_answers(BYTES("d"));
    end_worker();
}

TEST(a_batch_ends_with_the_task_that_writes_to_stderr)
{
    start_worker(false);
    run_trial();
    for (size_t i = 0; i < 200; i++) {
        assert_takes((struct span[]){BYTES("a"), BYTES("note 1"), BYTES("b"), BYTES("note 2")}, 4,
                     2);
        assert_answers(BYTES("note 1"));
    }
    end_worker();
}

TEST(an_exit_belongs_to_the_task_that_was_read_last)
{
    start_worker(false);
    run_trial();
    assert_takes((struct span[]){BYTES("a"), BYTES("b"), BYTES("exit"), BYTES("c")}, 4, 3);
    assert_int_equal(exchange_await(&exchange, &answer), EXCHANGE_CLOSED);
    assert_false(exchange_is_unread(&exchange));
    end_worker();
}

RUN_TESTS(cmocka_unit_test(a_worker_that_passes_its_trial_gets_whole_batches),
          cmocka_unit_test(a_worker_that_reads_ahead_fails_its_trial),
          cmocka_unit_test(the_tasks_behind_a_long_one_are_taken_back),
          cmocka_unit_test(a_batch_ends_with_the_task_that_writes_to_stderr),
          cmocka_unit_test(an_exit_belongs_to_the_task_that_was_read_last))
