#include "support/test.h"

#include <glpk.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "graph/lp.h"
#include "io/file.h"

/* Far more rows than fit in a megabyte. */
enum { MANY = 100000 };

static void pose_large_program(void)
{
    struct lp *lp = lp_create();
    for (uint32_t i = 0; i < MANY; i++)
        lp_add_row(lp, 0, 1);
}

static void assert_ends_for_memory(void (*work)(void))
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        glp_mem_limit(1);
        work();
        _exit(0);
    }
    close(ends[1]);
    struct buf said = {0};
    assert_true(file_read_all(ends[0], &said, NEVER));
    close(ends[0]);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, W_EXITCODE(STATUS_SURROUNDINGS, 0));
    assert_string_equal(
        buf_text(&said),
        "solver_test: GLPK cannot go on: glp_alloc: memory allocation limit exceeded\n");
    buf_free(&said);
}

TEST(glpk_without_memory_ends_the_program_with_a_message)
{
    assert_ends_for_memory(pose_large_program);
}

RUN_TESTS(cmocka_unit_test(glpk_without_memory_ends_the_program_with_a_message))
