/* Both backfilling schedulers against a plain reference, on random logs. The reference follows
 * trace-schedulers(7): it looks at each node and each job, and keeps nothing between decisions. */
#include "support/test.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "sim/run.h"
#include "trace/store.h"

enum { NODES = 8, JOBS = 60, LOGS = 100, CPUS = 0, MEMORY, GPUS, KINDS, WAITING = -1, UNFIT = -2 };

/* An amount of each kind on each node. */
struct table {
    int of[NODES][KINDS];
};

struct logged_job {
    int submit, run, requested; /* seconds */
    int64_t priority;
    int total[KINDS];
    int nodes;
    bool is_exclusive;

    int pieces;
    int piece[KINDS];
    bool is_spread;

    int start;       /* or WAITING or UNFIT */
    int from, until; /* when it is expected to hold `held` */
    struct table held;
};

struct trial {
    uint64_t seed;
    int reservations; /* 0 for EASY */
    bool whole_nodes;
    bool is_pooled;
    int node_count;
    struct table size;
    struct logged_job jobs[JOBS];
    int now;
};

static int estimate(const struct logged_job *job)
{
    return MAX(job->requested, job->run);
}

/* Puts one more piece on a node, which has `*count` of them, if there is room. */
static bool add_piece(const struct trial *trial, const struct logged_job *job,
                      const struct table *free, int node, int *count, struct table *held)
{
    const int *size = trial->size.of[node];
    if ((job->is_spread && *count) || (job->is_exclusive && free->of[node][CPUS] < size[CPUS]))
        return false;
    for (int kind = 0; kind < KINDS; kind++)
        if ((*count + 1) * job->piece[kind] > free->of[node][kind])
            return false;
    ++*count;
    for (int kind = 0; kind < KINDS; kind++)
        held->of[node][kind] = job->is_exclusive ? size[kind] : *count * job->piece[kind];
    return true;
}

static struct table less(struct table free, const struct table *held)
{
    for (int node = 0; node < NODES; node++)
        for (int kind = 0; kind < KINDS; kind++)
            free.of[node][kind] -= held->of[node][kind];
    return free;
}

/* Places a job piece by piece. If there is a `head`, it must still fit in `later` after each. */
static bool place(const struct trial *trial, const struct logged_job *job, struct table free,
                  const struct logged_job *head, const struct table *later, struct table *held)
{
    *held = (struct table){0};
    int placed = 0;
    for (int node = 0; node < trial->node_count; node++) {
        struct table tried = *held, unused;
        for (int count = 0;
             placed < job->pieces && add_piece(trial, job, &free, node, &count, &tried) &&
             (!head || place(trial, head, less(*later, &tried), NULL, NULL, &unused));
             placed++)
            *held = tried;
    }
    /* Only the first nodes keep a share that was rounded up. */
    for (int node = 0, number = 0; job->is_spread && !job->is_exclusive && node < NODES; node++) {
        if (!held->of[node][CPUS])
            continue;
        for (int kind = CPUS; kind <= GPUS; kind += GPUS)
            held->of[node][kind] =
                job->total[kind] / job->pieces + (number < job->total[kind] % job->pieces);
        number++;
    }
    return placed == job->pieces;
}

static struct table free_at(const struct trial *trial, int time)
{
    struct table free = trial->size;
    for (const struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++)
        if (job->from <= time && time < job->until)
            free = less(free, &job->held);
    return free;
}

static struct table free_during(const struct trial *trial, int from, int until)
{
    struct table least = free_at(trial, from);
    for (const struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        if (job->from <= from || job->from >= until)
            continue;
        struct table free = free_at(trial, job->from);
        for (int node = 0; node < NODES; node++)
            for (int kind = 0; kind < KINDS; kind++)
                least.of[node][kind] = MIN(least.of[node][kind], free.of[node][kind]);
    }
    return least;
}

/* Returns the first time from now on at which the job fits for all of its estimate. */
static int earliest(const struct trial *trial, struct logged_job *job)
{
    int time = trial->now;
    while (!place(trial, job, free_during(trial, time, time + estimate(job)), NULL, NULL,
                  &job->held)) {
        int next = INT32_MAX;
        for (const struct logged_job *other = trial->jobs; other < trial->jobs + JOBS; other++)
            if (other->until > time)
                next = MIN(next, other->until);
        time = next;
    }
    return time;
}

static void hold(const struct trial *trial, struct logged_job *job, int time)
{
    job->from = time;
    job->until = time + estimate(job);
    if (time == trial->now)
        job->start = time;
}

static int list_queue(struct trial *trial, struct logged_job *queue[JOBS])
{
    int count = 0;
    for (struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        if (job->start != WAITING || job->submit > trial->now)
            continue;
        int at = count++;
        for (; at && queue[at - 1]->priority < job->priority; at--)
            queue[at] = queue[at - 1];
        queue[at] = job;
    }
    return count;
}

/* Starts the first job that may, and returns whether there was one. */
static bool start_one_by_easy(struct trial *trial)
{
    struct logged_job *queue[JOBS];
    int count = list_queue(trial, queue);
    if (!count)
        return false;
    int reserved = earliest(trial, queue[0]);
    struct table free = free_at(trial, trial->now), later = free_at(trial, reserved);
    for (int i = 0; i < count; i++) {
        bool is_in_the_way = i && trial->now + estimate(queue[i]) > reserved;
        if (place(trial, queue[i], free, is_in_the_way ? queue[0] : NULL, &later,
                  &queue[i]->held)) {
            hold(trial, queue[i], trial->now);
            return true;
        }
    }
    return false;
}

static void start_conservatively(struct trial *trial)
{
    struct logged_job *queue[JOBS];
    int count = list_queue(trial, queue);
    for (int i = 0, reserved = 0; i < count; i++) {
        int time = earliest(trial, queue[i]);
        if (time == trial->now || reserved++ < trial->reservations)
            hold(trial, queue[i], time);
    }
    for (int i = 0; i < count; i++)
        if (queue[i]->start == WAITING)
            queue[i]->from = queue[i]->until = 0;
}

static void cut_into_pieces(const struct trial *trial, struct logged_job *job)
{
    int largest[KINDS] = {0};
    for (int node = 0; node < NODES; node++)
        for (int kind = 0; kind < KINDS; kind++)
            largest[kind] = MAX(largest[kind], trial->size.of[node][kind]);
    int nodes = job->nodes;
    for (int kind = 0; kind < KINDS; kind++)
        job->total[kind] = largest[kind] ? job->total[kind] : 0;
    for (int kind = 0; kind < KINDS; kind++)
        if (!job->nodes && job->total[GPUS] && largest[kind])
            nodes = MAX(nodes, howmany(job->total[kind], largest[kind]));
    job->is_spread = nodes;
    job->is_exclusive |= trial->whole_nodes;
    job->pieces = nodes ? MIN(nodes, job->total[CPUS]) : job->total[CPUS];
    job->piece[CPUS] = howmany(job->total[CPUS], job->pieces);
    job->piece[MEMORY] = job->total[MEMORY] / job->pieces;
    job->piece[GPUS] = howmany(job->total[GPUS], job->pieces);
    job->start = place(trial, job, trial->size, NULL, NULL, &job->held) ? WAITING : UNFIT;
}

/* Where only numbers count, `conservative` reserves numbers: of cpus, or of whole nodes. */
static void pool(struct trial *trial)
{
    int per_unit = trial->whole_nodes ? trial->size.of[0][CPUS] : 1;
    int units = 0;
    for (int node = 0; node < NODES; node++)
        units += trial->size.of[node][CPUS] / per_unit;
    for (struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        job->pieces = job->piece[MEMORY] = job->piece[GPUS] = 0;
        for (int node = 0; node < NODES; node++)
            job->pieces += job->held.of[node][CPUS] / per_unit;
        job->piece[CPUS] = 1;
        job->is_spread = job->is_exclusive = false;
    }
    trial->size = (struct table){.of[0][CPUS] = units};
}

static void run_reference(struct trial *trial)
{
    for (struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++)
        cut_into_pieces(trial, job);
    if (trial->reservations && trial->is_pooled)
        pool(trial);
    for (int next = 0; next < INT32_MAX;) {
        trial->now = next;
        for (struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++)
            if (job->start >= 0 && job->start + job->run == trial->now)
                job->until = trial->now;
        if (trial->reservations)
            start_conservatively(trial);
        while (!trial->reservations && start_one_by_easy(trial))
            continue;
        next = INT32_MAX;
        for (const struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
            int event = job->start >= 0 ? job->start + job->run : job->submit;
            if (job->start != UNFIT && event > trial->now)
                next = MIN(next, event);
        }
    }
}

static int draw(struct trial *trial, int limit)
{
    return (int)test_random(&trial->seed, (uint32_t)limit);
}

enum setting { ONLY_CPUS, WHOLE_NODES, SHARED_NODES, UNEQUAL_NODES, UNEQUAL_WHOLE_NODES };

static void draw_cluster(struct trial *trial, enum setting setting)
{
    trial->node_count = 2 + draw(trial, NODES - 1);
    trial->whole_nodes = setting == WHOLE_NODES || setting == UNEQUAL_WHOLE_NODES;
    trial->is_pooled = setting <= WHOLE_NODES;
    bool has_memory = setting != ONLY_CPUS && draw(trial, 3);
    for (int node = 0; node < trial->node_count; node++) {
        int *size = trial->size.of[node];
        if (node && (setting == WHOLE_NODES || setting == SHARED_NODES || draw(trial, 2))) {
            memcpy(size, trial->size.of[node - 1], sizeof trial->size.of[node]);
            continue;
        }
        size[CPUS] = 2 + draw(trial, 7);
        size[MEMORY] = has_memory ? 100 + draw(trial, 100) : 0;
        size[GPUS] = setting == ONLY_CPUS ? 0 : draw(trial, 4);
    }
    trial->size.of[0][CPUS] += setting >= UNEQUAL_NODES ? 8 : 0;
}

/* Times are small, so that many events fall on one instant. */
static void draw_jobs(struct trial *trial, enum setting setting)
{
    static const int64_t priorities[] = {0, 7, 90000, INT64_C(4294967295), -5, INT64_C(1) << 40};
    int gap = 2 + draw(trial, 16), levels = 1 + draw(trial, 6);
    for (int i = 0; i < JOBS; i++) {
        struct logged_job *job = &trial->jobs[i];
        job->submit = i ? job[-1].submit + draw(trial, gap) : 0;
        job->run = 1 + draw(trial, draw(trial, 2) ? 8 : 50);
        job->requested = draw(trial, 4) ? draw(trial, 4 * job->run) : 0;
        job->priority = priorities[draw(trial, levels)];
        job->total[CPUS] = i ? 1 + draw(trial, draw(trial, 2) ? 3 : 2 * trial->node_count) : 1;
        if (!i || setting == ONLY_CPUS)
            continue;
        job->nodes = draw(trial, 2) ? 1 + draw(trial, trial->node_count) : 0;
        job->total[MEMORY] = draw(trial, 3) ? 2 + draw(trial, 220) : 0;
        job->total[GPUS] = draw(trial, 3) ? 0 : 1 + draw(trial, 4);
        job->is_exclusive = !draw(trial, 8);
    }
}

static struct trace *make_trace(const struct trial *trial)
{
    struct trace_store *store = trace_store_create();
    for (const struct logged_job *job = trial->jobs; job < trial->jobs + JOBS; job++) {
        AUTO_FREE char *name = mem_printf("%td", job - trial->jobs);
        trace_store_add(store, &(struct row){.submit = job->submit * SECOND,
                                             .duration = job->run * SECOND,
                                             .job = span_of(name),
                                             .cpus = job->total[CPUS],
                                             .memory = job->total[MEMORY],
                                             .gpus = (uint32_t)job->total[GPUS],
                                             .priority = job->priority,
                                             .batch = {.requested = job->requested * SECOND,
                                                       .nodes = (uint32_t)job->nodes,
                                                       .is_exclusive = job->is_exclusive}});
    }
    return trace_store_finish(store, &(struct trace_origin){.name = mem_strdup("log")},
                              (struct trace_store_rules){.is_batch_log = true}, &(struct error){0});
}

static struct cluster *make_cluster(const struct trial *trial)
{
    json_t *nodes = json_array();
    for (int node = 0; node < trial->node_count; node++) {
        const int *size = trial->size.of[node];
        json_array_append_new(nodes, json_pack("{si si so*}", "slots", size[CPUS], "gpus",
                                               size[GPUS], "memory_bytes",
                                               size[MEMORY] ? json_integer(size[MEMORY]) : NULL));
    }
    json_auto_t *description = json_pack("{s[{so}]}", "racks", "nodes", nodes);
    return cluster_from_json(description, &(struct error){0});
}

static struct scenario make_scenario(const struct trial *trial, const struct cluster *cluster)
{
    struct error error;
    struct scenario scenario =
        scenario_default(registry_find(trial->reservations ? "conservative" : "backfill", &error));
    AUTO_FREE char *reservations = mem_printf("%d", trial->reservations);
    assert_true(!trial->reservations ||
                scenario_set(&scenario, "reservations", reservations, &error));
    assert_true(!trial->whole_nodes || scenario_set(&scenario, "whole-nodes", NULL, &error));
    scenario.cluster = cluster;
    return scenario;
}

/* Fills in when the shipped scheduler starts each job. Returns the mean wait of a run that writes
 * no task log, and so may not place jobs on nodes at all. */
static double run_shipped(const struct trial *trial, int starts[JOBS])
{
    struct error error;
    struct trace *trace = make_trace(trial);
    struct cluster *cluster = make_cluster(trial);
    struct scenario scenario = make_scenario(trial, cluster);
    AUTO_FREE char *path = mem_printf("%s/task-log.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    assert_int_equal(close(mkstemp(path)), 0);
    struct output *log = output_open(path, &error);
    struct result *result = run_scenario(&scenario, trace, log, NULL, &error);
    assert_true(result && output_finish(log, true, &error));
    result_destroy(result);

    FILE *file = fopen(path, "r");
    assert_non_null(file);
    unlink(path);
    for (int i = 0; i < JOBS; i++)
        starts[i] = UNFIT;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line))
        starts[strtol(json_string_value(json_object_get(line, "job")), NULL, 10)] =
            (int)json_number_value(json_object_get(line, "start_s"));
    fclose(file);

    result = run_scenario(&scenario, trace, NULL, NULL, &error);
    double wait = result->figures.wait_s.mean;
    result_destroy(result);
    cluster_destroy(cluster);
    trace_close(trace);
    return wait;
}

static void compare(enum setting setting, int reservations)
{
    int passed = 0;
    for (int number = 0; number < LOGS; number++) {
        struct trial trial = {.seed = (uint64_t)number, .reservations = reservations};
        draw_cluster(&trial, setting);
        draw_jobs(&trial, setting);
        int starts[JOBS], ran = 0, waits = 0;
        double mean_wait = run_shipped(&trial, starts);
        run_reference(&trial);
        for (int i = 0; i < JOBS; i++) {
            const struct logged_job *job = &trial.jobs[i];
            if (starts[i] != job->start)
                fail_msg("setting %d, log %d: job %d starts at %d, and in the reference at %d",
                         setting, number, i, starts[i], job->start);
            ran += job->start >= 0;
            waits += job->start >= 0 ? job->start - job->submit : 0;
            passed += i && job->start >= 0 && job->start < job[-1].start &&
                      job->priority <= job[-1].priority;
        }
        assert_int_equal(lround(mean_wait * ran), waits);
    }
    /* The logs are crowded enough for jobs to pass each other. */
    assert_true(passed > LOGS);
}

TEST(backfill_starts_each_job_when_the_reference_does)
{
    for (enum setting setting = ONLY_CPUS; setting <= UNEQUAL_WHOLE_NODES; setting++)
        compare(setting, 0);
}

TEST(conservative_starts_each_job_when_the_reference_does)
{
    for (enum setting setting = ONLY_CPUS; setting <= UNEQUAL_WHOLE_NODES; setting++)
        compare(setting, JOBS);
}

TEST(and_so_it_does_with_few_reservations)
{
    for (enum setting setting = ONLY_CPUS; setting <= UNEQUAL_WHOLE_NODES; setting++)
        compare(setting, 3);
}

RUN_TESTS(cmocka_unit_test(backfill_starts_each_job_when_the_reference_does),
          cmocka_unit_test(conservative_starts_each_job_when_the_reference_does),
          cmocka_unit_test(and_so_it_does_with_few_reservations))
