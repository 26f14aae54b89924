#include "support/test.h"

#include <unistd.h>

#include "io/file.h"
#include "trace/formats/read.h"

static struct trace *read_text(const char *text)
{
    int ends[2];
    struct error error;
    assert_int_equal(pipe(ends), 0);
    assert_true(file_write_all(ends[1], span_of(text)));
    close(ends[1]);
    char *path = mem_printf("/dev/fd/%d", ends[0]);
    struct trace *trace = trace_read(path, &(struct trace_read_options){.strict = true}, &error);
    assert_non_null(trace);
    free(path);
    close(ends[0]);
    return trace;
}

TEST(a_name_means_tasks_of_the_job_and_else_a_job)
{
    struct trace *trace = read_text("job,task,submit_s,duration_s,after\n"
                                    "j,sum,0,1,map map\n"
                                    "j,map,1,1,\n"
                                    "j,map,2,1,\n"
                                    "map,,3,1,\n"
                                    "k,,4,1,map j\n");
    const struct trace_shape *shape = &trace->shape;
    assert_int_equal(shape->dependency_count, 3);
    assert_memory_equal(shape->dependency_sizes + 1, ((uint32_t[]){2, 1, 3}), 3 * sizeof(uint32_t));
    static const struct {
        uint32_t counts_toward[TRACE_DEPENDENCIES_OF_TASK];
        uint32_t wait_count;
        uint32_t waits_for[2];
    } tasks[] = {{{3, 0}, 1, {1}},
                 {{3, 1}, 0, {0}},
                 {{3, 1}, 0, {0}},
                 {{2, 0}, 0, {0}},
                 {{0, 0}, 2, {2, 3}}};
    for (size_t i = 0; i < ARRAY_LENGTH(tasks); i++) {
        const struct trace_task *task = trace_next(trace);
        assert_memory_equal(task->counts_toward, tasks[i].counts_toward,
                            sizeof task->counts_toward);
        assert_int_equal(task->wait_count, tasks[i].wait_count);
        for (size_t j = 0; j < task->wait_count; j++)
            assert_int_equal(task->waits_for[j], tasks[i].waits_for[j]);
    }
    assert_null(trace_next(trace));
    trace_close(trace);
}

RUN_TESTS(cmocka_unit_test(a_name_means_tasks_of_the_job_and_else_a_job))
