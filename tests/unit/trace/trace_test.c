#include "support/test.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "io/file.h"
#include "io/sorter.h"
#include "trace/exponential.h"
#include "trace/formats/read.h"
#include "trace/gen/distribution.h"
#include "trace/gen/generator.h"
#include "trace/stored.h"
#include "trace/zipf.h"

enum { DRAWS = 200000 };

static void assert_near(double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", actual, tolerance, expected);
}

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

TEST(decimals_are_exact_to_the_nanosecond)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"1700000000.123456789", 1700000000123456789},
        {"0.07949090003967285000001", 79490900},
        {"0.0000000015", 2},
        {"-1.5E-3", -1500000},
        {".5", 500000000},
        {"1e-400", 0},
        {"000000000000000000000012.", 12 * SECOND},
    };
    int64_t ns = 0;
    struct buf text = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++, text.size = 0) {
        assert_true(decimal_parse(span_of(cases[i].text), 9, &ns) && ns == cases[i].ns);
        decimal_write(&text, ns, 9);
        assert_true(decimal_parse(buf_span(&text), 9, &ns) && ns == cases[i].ns);
    }
    buf_free(&text);
    const char *bad[] = {"",   ".",   "-",   "e5",         "1e",   "1.2.3",
                         "1 ", "nan", "0x1", "9999999999", "1e10", "18446744073.709551617"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(decimal_parse(span_of(bad[i]), 9, &ns));
}

/* Batches of 1 KB make some 300 runs, which take three passes to merge. */
TEST(records_are_sorted_stably_across_runs)
{
    enum { COUNT = 30000 };
    static char large[200000];
    static int64_t keys[COUNT];
    struct sorter *sorter = sorter_create(1024);
    struct error error;
    uint64_t seed = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        keys[i] = ((int64_t)test_random(&seed, 500) - 250) * (INT64_MAX / 250);
        memcpy(large, &i, sizeof i);
        sorter_add(sorter, keys[i], (struct span){large, i % 10000 ? sizeof i : sizeof large});
    }
    assert_true(sorter_finish(sorter, &error));
    uint32_t count = 0;
    int64_t key = 0;
    struct span record;
    for (uint32_t index = 0, last = 0; sorter_next(sorter, &key, &record); last = index, count++) {
        memcpy(&index, record.data, sizeof index);
        assert_true(key == keys[index]);
        assert_int_equal(record.size, index % 10000 ? sizeof index : sizeof large);
        assert_true(!count || key > keys[last] || (key == keys[last] && index > last));
    }
    assert_int_equal(count, COUNT);
    sorter_destroy(sorter);
}

TEST(each_distribution_has_its_mean_and_its_tail)
{
    static const struct {
        const char *text;
        double mean_us, mark_us, share_above;
    } cases[] = {
        {"250us", 250, 250, 0},
        {"fixed:1ms", 1000, 999, 1},
        {"bimodal", 300, 100, 0.5},
        {"trimodal", 283.33, 250, 0.3333},
        {"1us=6,5us=0,11us=3,21us", 6, 1, 0.4},
        {"exp:250us", 250, 500, 0.1353},       /* e^-2 */
        {"pareto:300us,3", 300, 400, 0.125},   /* (200 / 400)^3 */
        {"lognormal:100us", 100, 100, 0.3085}, /* half a sigma above the median */
    };
    struct error error;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct distribution *spread = distribution_parse(cases[i].text, &error);
        struct random random = {i};
        double sum = 0;
        double above = 0;
        for (size_t j = 0; j < DRAWS; j++) {
            double us = (double)distribution_draw(spread, &random) / 1000;
            sum += us;
            above += us > cases[i].mark_us;
        }
        assert_near(sum / DRAWS, cases[i].mean_us, cases[i].mean_us / 100);
        assert_near(above / DRAWS, cases[i].share_above, 0.004);
        distribution_destroy(spread);
    }
    const char *bad[] = {"",          "exp", "exp:0", "exp:1,2", "pareto:1,1",
                         "bimodal:1", "1=0", "1,,2",  "-1"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_null(distribution_parse(bad[i], &error));
}

TEST(exponential_numbers_follow_the_curve_into_its_tail)
{
    enum { COUNT = 4000000, BINS = 48 };
    const double width = 0.25;
    double counts[BINS + 1] = {0};
    struct random random = {1};
    for (size_t i = 0; i < COUNT; i++)
        counts[(int)fmin(exponential_draw(&random) / width, BINS)]++;
    for (int bin = 0; bin < BINS; bin++) {
        double expected = COUNT * (exp(-bin * width) - exp(-(bin + 1) * width));
        assert_near(counts[bin], expected, 4 * sqrt(expected));
    }
}

TEST(popularity_follows_zipfs_law)
{
    enum { COUNT = 12 };
    const double skews[] = {0, 0.5, 1, 1.000001, 2.5, 1000};
    struct random random = {1};
    for (size_t i = 0; i < ARRAY_LENGTH(skews); i++) {
        struct zipf zipf = zipf_make(COUNT, skews[i]);
        double counts[COUNT + 1] = {0};
        double total = 0;
        for (size_t j = 0; j < DRAWS; j++) {
            uint64_t rank = zipf_draw(&zipf, &random);
            assert_in_range(rank, 1, COUNT);
            counts[rank]++;
        }
        for (int rank = 1; rank <= COUNT; rank++)
            total += pow(rank, -skews[i]);
        for (int rank = 1; rank <= COUNT; rank++) {
            double expected = DRAWS * pow(rank, -skews[i]) / total;
            assert_near(counts[rank], expected, 4 * sqrt(expected));
        }
    }
}

TEST(arrivals_keep_their_rate_at_less_than_a_nanosecond_apart)
{
    struct error error;
    for (uint32_t size = 1; size <= 2; size++) {
        struct generator_options options = {DRAWS, "1ms", .rate = 5e9, .job_size = size};
        struct trace *trace = generator_open(&options, &error);
        assert_near((double)trace_extent(trace)->last_submit, DRAWS / 5.0, DRAWS / 500.0);
        assert_near(trace_extent(trace)->work_s, DRAWS / 1000.0, 1e-9);
        trace_close(trace);
    }
}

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
    struct stored *store = stored_create();
    while (trace_next(made))
        stored_add(store, trace_row(made));
    struct trace *kept =
        stored_finish(store, &(struct trace_origin){0}, (struct stored_rules){0}, &error);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(trace_shape(i ? made : kept)->zero_stand_in, 3000);
        assert_int_equal(trace_shape(i ? made : kept)->nodes_named, 40);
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

/* Results depend on where tasks hash to. */
TEST(hashes_never_change)
{
    assert_true(row_hash(span_of("17")) == random_mix(18));
    assert_true(row_hash(span_of("a")) == random_mix(UINT64_C(0xaf63dc4c8601ec8c)));
    assert_true(row_hash(span_of("017")) != row_hash(span_of("17")));
    assert_true(row_hash(span_of("0")) != 0);
}

TEST(a_name_means_tasks_of_the_job_and_else_a_job)
{
    struct trace *trace = read_text("job,task,submit_s,duration_s,after\n"
                                    "j,sum,0,1,map map\n"
                                    "j,map,1,1,\n"
                                    "j,map,2,1,\n"
                                    "map,,3,1,\n"
                                    "k,,4,1,map j\n");
    const struct trace_shape *shape = trace_shape(trace);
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

RUN_TESTS(cmocka_unit_test(decimals_are_exact_to_the_nanosecond),
          cmocka_unit_test(records_are_sorted_stably_across_runs),
          cmocka_unit_test(each_distribution_has_its_mean_and_its_tail),
          cmocka_unit_test(exponential_numbers_follow_the_curve_into_its_tail),
          cmocka_unit_test(popularity_follows_zipfs_law),
          cmocka_unit_test(arrivals_keep_their_rate_at_less_than_a_nanosecond_apart),
          cmocka_unit_test(a_stored_copy_has_the_generators_hashes_in_each_process),
          cmocka_unit_test(hashes_never_change),
          cmocka_unit_test(a_name_means_tasks_of_the_job_and_else_a_job))
