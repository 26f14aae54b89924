#include "support/test.h"

#include <sys/wait.h>
#include <unistd.h>

#include "trace/gen/generator.h"
#include "trace/store.h"

enum { DRAWS = 200000 };

/* Whether both give the same tasks, from the start. */
static bool are_alike(struct trace *one, struct trace *other)
{
    trace_rewind(one);
    trace_rewind(other);
    for (const struct trace_task *a; (a = trace_next(one));) {
        const struct trace_task *b = trace_next(other);
        if (!b || a->submit != b->submit || a->duration != b->duration || a->job != b->job ||
            a->object != b->object || b->prefer_count != 2 || a->prefer[1] != b->prefer[1])
            return false;
    }
    return !trace_next(other);
}

TEST(a_stored_copy_has_the_generators_hashes_in_each_process)
{
    struct error error;
    struct generator_options options = {
        DRAWS,       "0=1,7us=5,3us=1", .rate = 1e6,   .job_size = 2, .objects = 1000,
        .zipf = 0.9, .data_nodes = 40,  .replicas = 2, .seed = 7};
    struct trace *made = generator_open(&options, &error);
    struct trace_store *store = trace_store_create();
    while (trace_next(made))
        trace_store_add(store, trace_row(made));
    struct trace *kept =
        trace_store_finish(store, &(struct trace_origin){0}, (struct trace_store_rules){0}, &error);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal((i ? made : kept)->shape.zero_stand_in, 3000);
        assert_int_equal((i ? made : kept)->shape.nodes_named, 40);
    }
    pid_t child = fork();
    bool alike = are_alike(made, kept);
    if (!child)
        _exit(!alike);
    int status = -1;
    waitpid(child, &status, 0);
    assert_true(alike && status == 0);
    trace_close(made);
    trace_close(kept);
}

/* Every row is like `row`, but for its job. */
static bool are_tasks_jobs(const char *jobs, struct row row)
{
    struct error error;
    struct trace_store *store = trace_store_create();
    for (struct span rest = span_of(jobs); span_split(&rest, ' ', &row.job);)
        trace_store_add(store, &row);
    struct trace *trace =
        trace_store_finish(store, &(struct trace_origin){0}, (struct trace_store_rules){0}, &error);
    bool are_jobs = trace->shape.tasks_are_jobs;
    trace_close(trace);
    return are_jobs;
}

TEST(tasks_are_jobs_only_if_no_job_can_want_two_slots)
{
    assert_true(are_tasks_jobs("j8 j9 j10 j20", (struct row){.cpus = 1}));
    assert_false(are_tasks_jobs("j8 j9 j9 j10", (struct row){0}));
    assert_false(are_tasks_jobs("j8 j9 j8 j10", (struct row){0}));
    assert_false(are_tasks_jobs("j9 j10 j9 j11", (struct row){0}));
    assert_false(are_tasks_jobs("j8 j9", (struct row){.cpus = 1.5}));
    assert_false(are_tasks_jobs("j8 j9", (struct row){.repeats = 1}));
}

RUN_TESTS(cmocka_unit_test(a_stored_copy_has_the_generators_hashes_in_each_process),
          cmocka_unit_test(tasks_are_jobs_only_if_no_job_can_want_two_slots))
