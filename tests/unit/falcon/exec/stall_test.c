#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "falcon/exec/stall.h"
#include "io/file.h"

/* A shell script in a process group of its own, whose stdin is a pipe that stays empty. */
struct script {
    pid_t pid;
    int input;
    ino_t inode;
};

static struct script start_script(const char *text)
{
    int ends[2];
    struct stat status;
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_int_equal(fstat(ends[0], &status), 0);
    pid_t pid = fork();
    assert_true(pid >= 0);
    setpgid(pid, pid);
    if (!pid) {
        dup2(ends[0], STDIN_FILENO);
        execl("/bin/sh", "sh", "-c", text, NULL);
        _exit(127);
    }
    close(ends[0]);
    return (struct script){pid, ends[1], status.st_ino};
}

static void end_script(struct script *script)
{
    kill(-script->pid, SIGKILL);
    waitpid(script->pid, NULL, 0);
    file_close(&script->input);
}

/* A script is at work while it starts, so the verdict must hold many times in a row. */
static bool settles_at(const struct script *script, enum stall expected)
{
    enum { TRIES = 2000, IN_A_ROW = 30, PAUSE_US = 10000 };
    int run = 0;
    for (int i = 0; i < TRIES && run < IN_A_ROW; i++) {
        run = stall_check(script->pid, script->inode) == expected ? run + 1 : 0;
        usleep(PAUSE_US);
    }
    return run == IN_A_ROW;
}

static bool is_judged(const char *text, enum stall expected)
{
    AUTO(end_script) struct script script = start_script(text);
    return settles_at(&script, expected);
}

TEST(a_reader_or_a_pipeline_of_readers_is_stalled)
{
    assert_true(is_judged("read line", STALL_CERTAIN));
    assert_true(is_judged("cat | cat | cat", STALL_CERTAIN));
    assert_true(is_judged("true & exec cat", STALL_CERTAIN));
}

TEST(one_that_computes_or_sleeps_is_not)
{
    assert_true(is_judged("cat | while :; do :; done", STALL_NONE));
    assert_true(is_judged("sleep 60; :", STALL_NONE));
}

TEST(a_reader_beside_a_sleeper_may_be)
{
    assert_true(is_judged("cat | sleep 60", STALL_POSSIBLE));
}

TEST(one_that_reads_from_another_program_is_not)
{
    assert_true(is_judged("cat | { line=$( (sleep 60 &) ); }", STALL_NONE));
}

TEST(one_that_is_stopped_is_not)
{
    AUTO(end_script) struct script script = start_script("read line");
    assert_true(settles_at(&script, STALL_CERTAIN));
    kill(script.pid, SIGSTOP);
    assert_true(settles_at(&script, STALL_NONE));
}

RUN_TESTS(cmocka_unit_test(a_reader_or_a_pipeline_of_readers_is_stalled),
          cmocka_unit_test(one_that_computes_or_sleeps_is_not),
          cmocka_unit_test(a_reader_beside_a_sleeper_may_be),
          cmocka_unit_test(one_that_reads_from_another_program_is_not),
          cmocka_unit_test(one_that_is_stopped_is_not))
