#include "support/test.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "falcon/submit/cores.h"
#include "io/file.h"

#define TASK_LENGTH (30 * MILLISECOND)
#define GIVE_UP_AFTER (40 * SECOND)

enum { TOTAL = 4, JOBS_MAX = 4, ROUNDS = 2 };

/* A job with no end of tasks of one width. Its executor has all the cores, and claims a task
 * whenever one would fit there. */
struct sharer {
    struct cores *cores;
    size_t width;
    size_t running;
    int64_t ends[TOTAL];
    unsigned spells; /* how often it has started a task while it had none, after another job */
};

static bool step(struct sharer *job)
{
    for (size_t i = job->running; i-- > 0;)
        if (job->ends[i] <= clock_now())
            job->ends[i] = job->ends[--job->running];
    size_t cpus = job->running * job->width;
    struct cores_demand demand = {.running = job->running,
                                  .unfinished = SIZE_MAX,
                                  .running_cpus = cpus,
                                  .next_cpus = cpus + job->width <= TOTAL ? job->width : 0};
    int64_t deadline = NEVER;
    if (cores_adjust(job->cores, demand, &deadline) < cpus + job->width)
        return false;
    job->ends[job->running++] = clock_now() + TASK_LENGTH;
    return true;
}

/* Each job joins for one core, so that all fit without any being polled meanwhile. */
static void join(struct sharer *job, const char *path, size_t width)
{
    struct cores_options options = {.path = path, .total = TOTAL, .wanted = 1};
    bool cancelled = false;
    struct error error;
    *job = (struct sharer){.cores = cores_join(&options, "/no/such/file", 0, &cancelled, &error),
                           .width = width};
    assert_non_null(job->cores);
}

static void share(const size_t *widths, size_t count)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    struct file_path path = file_path("/proc/self/fd/%d", fileno(file));
    struct sharer jobs[JOBS_MAX];
    for (size_t i = 0; i < count; i++)
        join(&jobs[i], path.text, widths[i]);
    const struct sharer *last = NULL;
    unsigned fewest = 0;
    for (int64_t end = clock_now() + GIVE_UP_AFTER; fewest < ROUNDS; usleep(2000)) {
        assert_true(clock_now() < end);
        size_t cpus = 0;
        fewest = ROUNDS;
        for (struct sharer *job = jobs; job < jobs + count; job++) {
            if (step(job)) {
                job->spells += last != job;
                last = job;
            }
            cpus += job->running * job->width;
            fewest = MIN(fewest, job->spells);
        }
        assert_in_range(cpus, 0, TOTAL);
    }
    for (size_t i = 0; i < count; i++)
        cores_leave(jobs[i].cores);
    fclose(file);
}

TEST(jobs_whose_tasks_each_need_the_whole_host_take_turns)
{
    share((size_t[]){TOTAL, TOTAL, TOTAL}, 3);
}

TEST(neither_wide_nor_narrow_tasks_starve)
{
    share((size_t[]){1, TOTAL}, 2);
    share((size_t[]){3, 1, 2, 1}, 4);
}

RUN_TESTS(cmocka_unit_test(jobs_whose_tasks_each_need_the_whole_host_take_turns),
          cmocka_unit_test(neither_wide_nor_narrow_tasks_starve))
