#include "trace/gen/generator.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "trace/gen/distribution.h"
#include "trace/gen/exponential.h"
#include "trace/gen/zipf.h"

/* Each stream has its own random numbers, so that an option for one leaves the others
 * unchanged. */
enum stream { ARRIVALS, DURATIONS, OBJECTS, PLACES, THINNING, STREAM_COUNT };

struct generator {
    struct trace trace;
    struct generator_options options;
    struct distribution *distribution;
    struct zipf zipf;
    double mean_gap; /* between jobs, when the rate is at its highest */

    struct random streams[STREAM_COUNT];
    uint64_t tasks_left;
    uint32_t left_in_job;
    uint32_t fraction; /* of a nanosecond, over 2^32, by which the job came after task.submit */
    uint64_t job;
    uint64_t object;
    uint32_t nodes[GENERATOR_REPLICAS_MAX];
    struct trace_task task;
    struct row row;
    struct buf job_name;
    struct buf user_name;
    struct buf object_name;
};

static void destroy(struct trace *trace)
{
    struct generator *generator = (struct generator *)trace;
    distribution_destroy(generator->distribution);
    buf_free(&generator->job_name);
    buf_free(&generator->user_name);
    buf_free(&generator->object_name);
    free(generator);
}

static void restart(struct trace *trace)
{
    struct generator *generator = (struct generator *)trace;
    const struct generator_options *options = &generator->options;
    struct random seeds = {~random_mix(options->seed)};
    for (size_t i = 0; i < STREAM_COUNT; i++)
        generator->streams[i].state = random_next(&seeds);
    generator->tasks_left = options->tasks;
    generator->left_in_job = 0;
    generator->fraction = 0;
    generator->job = 0;
    generator->task =
        (struct trace_task){.cpus = 1,
                            .input_bytes = options->input_bytes,
                            .prefer = generator->nodes,
                            .prefer_count = options->data_nodes ? options->replicas : 0};
}

static void advance_arrival(struct generator *generator)
{
    struct trace_task *task = &generator->task;
    double gap = exponential_draw(&generator->streams[ARRIVALS]) * generator->mean_gap;
    int64_t whole = (int64_t)MIN(gap, (double)TRACE_TIME_MAX);
    uint32_t part = (uint32_t)(MIN(gap - (double)whole, 1 - 0x1p-32) * 0x1p32);
    generator->fraction += part;
    task->submit = MIN(task->submit + whole + (generator->fraction < part), TRACE_TIME_MAX);
}

/* Arrivals are drawn at the highest rate, and thinned to the rate of the moment. */
static bool is_thinned_out(struct generator *generator)
{
    const struct generator_options *options = &generator->options;
    int64_t now = generator->task.submit;
    double phase = (double)(now % options->period) / (double)options->period;
    double draw = random_unit(&generator->streams[THINNING]) * (1 + options->swing);
    return draw > 1 + options->swing * sin(2 * M_PI * phase) && now < TRACE_TIME_MAX;
}

static struct span write_name(struct buf *name, const char *prefix, uint64_t number)
{
    name->size = 0;
    if (*prefix)
        buf_add_text(name, prefix);
    decimal_write(name, (int64_t)number, 0);
    return buf_span(name);
}

static void start_job(struct generator *generator)
{
    if (generator->job++) {
        do
            advance_arrival(generator);
        while (generator->options.swing > 0 && is_thinned_out(generator));
    }
    if (generator->options.users)
        generator->task.user = row_hash(write_name(
            &generator->user_name, "u", (generator->job - 1) % generator->options.users));
    generator->task.job = row_hash_number(generator->job);
    generator->left_in_job = generator->options.job_size;
}

/* Samples nodes without replacement, by Floyd's algorithm. */
static void draw_nodes(struct generator *generator, struct random *random)
{
    const struct generator_options *options = &generator->options;
    for (uint32_t i = 0; i < options->replicas; i++) {
        uint32_t highest = options->data_nodes - options->replicas + i;
        uint32_t node = random_below(random, highest + 1);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            node = generator->nodes[earlier] == node ? highest : node;
        generator->nodes[i] = node;
    }
}

static void draw_data(struct generator *generator)
{
    struct random *places = &generator->streams[PLACES];
    if (!generator->options.objects) {
        draw_nodes(generator, places);
        return;
    }
    generator->object = zipf_draw(&generator->zipf, &generator->streams[OBJECTS]);
    generator->task.object = row_hash_number(generator->object);
    if (generator->options.data_nodes) /* an object is always on the same nodes */
        draw_nodes(generator, &(struct random){places->state ^ generator->task.object});
}

static const struct trace_task *next(struct trace *trace)
{
    struct generator *generator = (struct generator *)trace;
    if (!generator->tasks_left)
        return NULL;
    generator->tasks_left--;
    if (!generator->left_in_job)
        start_job(generator);
    generator->left_in_job--;
    generator->task.duration =
        distribution_draw(generator->distribution, &generator->streams[DURATIONS]);
    if (generator->options.objects || generator->options.data_nodes)
        draw_data(generator);
    return &generator->task;
}

static const struct row *current_row(struct trace *trace)
{
    struct generator *generator = (struct generator *)trace;
    const struct trace_task *task = &generator->task;
    generator->row = (struct row){
        .submit = task->submit,
        .duration = task->duration,
        .job = write_name(&generator->job_name, "", generator->job),
        .task = span_of(""),
        .user = buf_span(&generator->user_name),
        .input_bytes = task->input_bytes,
        .object = generator->object ? write_name(&generator->object_name, "", generator->object)
                                    : span_of(""),
        .prefer = {(const char *)task->prefer, task->prefer_count * sizeof *task->prefer},
    };
    return &generator->row;
}

/* Finds the shape that these tasks would have in a file, drawing no more of them than it must. */
static void find_shape(struct generator *generator)
{
    struct trace *trace = &generator->trace;
    struct trace_shape *shape = &trace->shape;
    *shape = (struct trace_shape){.tasks = generator->options.tasks,
                                  .has_objects = generator->options.objects > 0,
                                  .cpus_max = 1,
                                  .tasks_are_jobs = generator->options.job_size == 1};
    bool can_be_zero = distribution_can_be_zero(generator->distribution);
    bool has_zero = false;
    int64_t shortest = 0;
    restart(trace);
    for (const struct trace_task *task;
         (can_be_zero || shape->nodes_named < generator->options.data_nodes) &&
         (task = next(trace));) {
        for (uint32_t i = 0; i < task->prefer_count; i++)
            shape->nodes_named = MAX(shape->nodes_named, task->prefer[i] + 1);
        has_zero |= !task->duration;
        if (task->duration && (!shortest || task->duration < shortest))
            shortest = task->duration;
    }
    shape->zero_stand_in = has_zero ? shortest : 0;
    restart(trace);
}

struct trace *generator_open(const struct generator_options *options, struct error *error)
{
    static const struct trace_ops ops = {destroy, restart, next, current_row, NULL};
    double mean_gap = (double)SECOND / options->rate * options->job_size;
    if (mean_gap * ceil((double)options->tasks / options->job_size) > (double)TRACE_TIME_MAX / 2) {
        error_input(error, "the tasks would take over 60 years to arrive; raise --rate");
        return NULL;
    }
    struct distribution *distribution = distribution_parse(options->duration, error);
    if (!distribution) {
        error_context(error, "--duration");
        return NULL;
    }
    struct generator *generator = mem_new(struct generator);
    generator->trace.ops = &ops;
    generator->trace.origin.name = mem_strdup("generated");
    generator->trace.origin.format = "generated";
    generator->options = *options;
    generator->distribution = distribution;
    generator->zipf = zipf_make(MAX(options->objects, 1), options->zipf);
    generator->mean_gap = mean_gap / (1 + options->swing);
    find_shape(generator);
    return &generator->trace;
}
