#include "ocs/gen.h"

#include <math.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/random.h"
#include "ocs/flows.h"

/* The standard normal distribution, by the Box-Muller transform. */
static double sample_normal(struct random *random)
{
    double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* The log-normal distribution with median 1. */
static double sample_lognormal(struct random *random, double sigma)
{
    return exp(sigma * sample_normal(random));
}

/* Returns an array of `count` port numbers: 0 to `ports` - 1, repeated. The caller frees it. */
static uint32_t *sample_new_population(uint32_t count, uint32_t ports)
{
    uint32_t *population = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        population[i] = i % ports;
    return population;
}

/* Moves `wanted` random elements to the front of `population`: a partial Fisher-Yates shuffle. */
static void sample_without_replacement(struct random *random, uint32_t *population, uint32_t count,
                                       uint32_t wanted)
{
    for (uint32_t i = 0; i < wanted; i++) {
        uint32_t pick = i + random_below(random, count - i);
        uint32_t picked = population[pick];
        population[pick] = population[i];
        population[i] = picked;
    }
}

/* Returns a log-normal number of bytes, from 1 to 10^15, which any reader of JSON keeps exact. */
static uint64_t sample_size(struct random *random, uint64_t median, double sigma)
{
    return (uint64_t)round(fmin(fmax((double)median * sample_lognormal(random, sigma), 1), 1e15));
}

enum { LARGE_COUNT = 4, SMALL_COUNT = 12, LOGNORMAL_COUNT = 12 };

/* These are in seconds. */
static const double window = 3e-3;
static const double noise = 0.003 * 3e-3;
static const double lognormal_median = 150e-6;

static bool has_fixed_point(const uint32_t *to, uint32_t ports)
{
    for (uint32_t port = 0; port < ports; port++)
        if (to[port] == port)
            return true;
    return false;
}

/* An entry's time is log-normal with the median `typical`, or else is that time with noise. */
static void add_permutations(struct demand *demand, unsigned count, double typical,
                             bool is_lognormal, double rate, struct random *random)
{
    if (demand->ports < 2)
        return;
    AUTO_FREE uint32_t *to = sample_new_population(demand->ports, demand->ports);
    while (count--) {
        do /* about e = 2.7 times on average */
            random_shuffle(random, to, demand->ports);
        while (has_fixed_point(to, demand->ports));
        for (uint32_t port = 0; port < demand->ports; port++) {
            double time = is_lognormal ? typical * sample_lognormal(random, 1)
                                       : typical + noise * sample_normal(random);
            *demand_at(demand, port, to[port]) += (uint64_t)round(fmax(time, 0) * rate / 8);
        }
    }
}

struct demand *benchmark_skewed(uint32_t ports, double rate, uint64_t seed)
{
    struct random random = {seed};
    struct demand *demand = demand_create(ports);
    add_permutations(demand, LARGE_COUNT, 0.7 * window / LARGE_COUNT, false, rate, &random);
    add_permutations(demand, SMALL_COUNT, 0.3 * window / SMALL_COUNT, false, rate, &random);
    return demand;
}

struct demand *benchmark_lognormal(uint32_t ports, double rate, uint64_t seed)
{
    struct random random = {seed};
    struct demand *demand = demand_create(ports);
    add_permutations(demand, LOGNORMAL_COUNT, lognormal_median, true, rate, &random);
    return demand;
}

struct emitter {
    struct output *output;
    progress_reporter *progress; /* or NULL */
    uint64_t count;              /* the flows so far, which is also the id of the last */
    uint64_t coflow;             /* that the next flows belong to, from 1; or 0 */
    struct buf after;            /* the dependencies of the next flow, as JSON */
};

void flow_pattern_write(struct output *output, flow_pattern_function *generate,
                        const struct flow_pattern *pattern, progress_reporter *progress)
{
    struct emitter emitter = {.output = output, .progress = progress};
    generate(&emitter, pattern);
    buf_free(&emitter.after);
}

/* Makes the next flow wait for flow `id`, unless that is 0. */
static void emitter_wait_for(struct emitter *emitter, uint64_t id)
{
    if (!id)
        return;
    buf_add_text(&emitter->after, emitter->after.size ? "," : ",\"after\":[");
    decimal_write(&emitter->after, (int64_t)id, 0);
}

static void write_number(struct buf *out, const char *before, int64_t value, int scale)
{
    buf_add_text(out, before);
    decimal_write(out, value, scale);
}

/* Writes a flow, and returns its id. Its `compute` is written only if it has dependencies. */
static uint64_t emitter_add(struct emitter *emitter, struct flow flow)
{
    struct buf *out = output_buffer(emitter->output);
    write_number(out, "{\"id\":", (int64_t)++emitter->count, 0);
    write_number(out, ",\"src\":", flow.src, 0);
    write_number(out, ",\"dst\":", flow.dst, 0);
    write_number(out, ",\"bytes\":", (int64_t)flow.bytes, 0);
    if (flow.start)
        write_number(out, ",\"start_s\":", flow.start, 9);
    if (emitter->coflow)
        write_number(out, ",\"coflow\":", (int64_t)emitter->coflow, 0);
    if (emitter->after.size) {
        buf_add(out, buf_span(&emitter->after));
        buf_add_byte(out, ']');
        if (flow.compute)
            write_number(out, ",\"compute_s\":", flow.compute, 9);
        emitter->after.size = 0;
    }
    buf_add_text(out, "}\n");
    if (emitter->count % 4096 == 0 && emitter->progress)
        emitter->progress("generating", emitter->count, 0);
    return emitter->count;
}

/* Writes a join, which is a flow of no bytes for others to wait for, and returns its id. If n flows
 * wait for the same m, a join takes n + m dependencies in place of n * m. */
static uint64_t emitter_join(struct emitter *emitter, uint32_t port, int64_t compute)
{
    return emitter_add(emitter, (struct flow){.src = port, .dst = port, .compute = compute});
}

struct shift {
    uint32_t down;
    uint32_t right;
};

/* A grid of ports that wraps around. Each port sends to those at `shifts` from itself. */
struct torus {
    uint32_t rows;
    uint32_t columns;
    struct shift *shifts;
    uint32_t degree;
};

static uint32_t shifted(const struct torus *torus, uint32_t port, struct shift shift)
{
    return (port / torus->columns + shift.down) % torus->rows * torus->columns +
           (port + shift.right) % torus->columns;
}

static struct shift opposite(const struct torus *torus, struct shift shift)
{
    return (struct shift){torus->rows - shift.down, torus->columns - shift.right};
}

/* Adds a join for each port, which waits for what it sent and received in the last round. */
static void join_round(struct emitter *emitter, const struct torus *torus, int64_t compute)
{
    uint32_t ports = torus->rows * torus->columns;
    uint64_t first = emitter->count + 1 - (uint64_t)ports * torus->degree;
    for (uint32_t port = 0; port < ports; port++) {
        for (uint32_t k = 0; k < torus->degree; k++) {
            uint32_t sender = shifted(torus, port, opposite(torus, torus->shifts[k]));
            emitter_wait_for(emitter, first + (uint64_t)port * torus->degree + k);
            emitter_wait_for(emitter, first + (uint64_t)sender * torus->degree + k);
        }
        emitter_join(emitter, port, compute);
    }
}

static void exchange_rounds(struct emitter *emitter, const struct flow_pattern *pattern,
                            const struct torus *torus)
{
    for (uint64_t round = 0; round < pattern->rounds; round++) {
        uint64_t first_join = emitter->count + 1;
        if (round)
            join_round(emitter, torus, pattern->compute);
        for (uint32_t port = 0; port < pattern->ports; port++) {
            for (uint32_t k = 0; k < torus->degree; k++) {
                uint32_t dst = shifted(torus, port, torus->shifts[k]);
                emitter_wait_for(emitter, round ? first_join + port : 0);
                emitter_add(emitter, (struct flow){port, dst, .bytes = pattern->size});
            }
        }
    }
}

void flow_pattern_all_to_all(struct emitter *emitter, const struct flow_pattern *pattern)
{
    struct torus line = {1, pattern->ports, mem_array(struct shift, pattern->ports), 0};
    for (uint32_t right = 1; right < pattern->ports; right++)
        line.shifts[line.degree++].right = right;
    exchange_rounds(emitter, pattern, &line);
    free(line.shifts);
}

void flow_pattern_stencil(struct emitter *emitter, const struct flow_pattern *pattern)
{
    uint32_t rows = 1;
    for (uint32_t side = 2; side * side <= pattern->ports; side++)
        if (pattern->ports % side == 0)
            rows = side;
    struct shift shifts[4] = {{0, 1}};
    uint32_t columns = pattern->ports / rows;
    uint32_t degree = 1;
    /* Along a side of 2, both ways lead to one neighbour. */
    if (columns > 2)
        shifts[degree++] = (struct shift){0, columns - 1};
    if (rows > 1)
        shifts[degree++] = (struct shift){1, 0};
    if (rows > 2)
        shifts[degree++] = (struct shift){rows - 1, 0};
    exchange_rounds(emitter, pattern, &(struct torus){rows, columns, shifts, degree});
}

/* Each port passes on the piece that it got in the step before. */
static void ring_step(struct emitter *emitter, const struct flow_pattern *pattern, uint32_t step)
{
    uint32_t ports = pattern->ports;
    uint64_t before = emitter->count;
    int64_t compute = step ? 0 : pattern->compute;
    for (uint32_t port = 0; port < ports; port++) {
        uint32_t piece = (port + 2 * ports - step) % ports;
        uint64_t bytes = pattern->size / ports + (piece < pattern->size % ports);
        if (before)
            emitter_wait_for(emitter, before - (ports - port) % ports);
        emitter_add(emitter, (struct flow){port, (port + 1) % ports, bytes, .compute = compute});
    }
}

void flow_pattern_ring(struct emitter *emitter, const struct flow_pattern *pattern)
{
    for (uint64_t round = 0; round < pattern->rounds; round++)
        for (uint32_t step = 0; step < 2 * (pattern->ports - 1); step++)
            ring_step(emitter, pattern, step);
}

static void ask(struct emitter *emitter, const struct flow_pattern *pattern, uint32_t backend,
                uint64_t join)
{
    emitter_wait_for(emitter, join);
    uint64_t request =
        emitter_add(emitter, (struct flow){.dst = backend, .bytes = pattern->request_size});
    emitter_wait_for(emitter, request);
    emitter_add(emitter,
                (struct flow){.src = backend, .bytes = pattern->size, .compute = pattern->compute});
}

/* Returns a join of the last round's answers. Requests and answers have alternate ids. */
static uint64_t join_answers(struct emitter *emitter, uint64_t count)
{
    while (count--)
        emitter_wait_for(emitter, emitter->count - 2 * count);
    return emitter_join(emitter, 0, 0);
}

void flow_pattern_fanout(struct emitter *emitter, const struct flow_pattern *pattern)
{
    struct random random = {pattern->seed};
    AUTO_FREE uint32_t *ports = sample_new_population(pattern->ports, pattern->ports);
    uint32_t *backends = ports + 1;
    for (uint64_t round = 0; round < pattern->rounds; round++) {
        uint64_t join = round ? join_answers(emitter, pattern->degree) : 0;
        sample_without_replacement(&random, backends, pattern->ports - 1,
                                   (uint32_t)pattern->degree);
        for (uint32_t k = 0; k < pattern->degree; k++)
            ask(emitter, pattern, backends[k], join);
    }
}

/* Makes the next flow wait for the children of `task`, and returns whether it has any. Tasks are
 * numbered as in a heap, and the flow of task k has the id `root` - k. */
static bool wait_for_children(struct emitter *emitter, const struct flow_pattern *pattern,
                              uint64_t task, uint64_t root)
{
    uint64_t first = task * pattern->degree + 1;
    for (uint64_t k = first; k < first + pattern->degree && k < pattern->tasks; k++)
        emitter_wait_for(emitter, root - k);
    return first < pattern->tasks;
}

/* Writes one round, from the leaves up. Returns the root's id. */
static uint64_t gather(struct emitter *emitter, const struct flow_pattern *pattern,
                       const uint32_t *port_of, uint64_t last_root, struct random *random)
{
    uint64_t root = emitter->count + pattern->tasks;
    for (uint64_t task = pattern->tasks - 1; task > 0; task--) {
        uint64_t parent = (task - 1) / pattern->degree;
        bool is_leaf = !wait_for_children(emitter, pattern, task, root);
        if (is_leaf)
            emitter_wait_for(emitter, last_root);
        emitter_add(emitter, (struct flow){.src = port_of[task],
                                           .dst = port_of[parent],
                                           .bytes = sample_size(random, pattern->size, 1),
                                           .compute = is_leaf ? 0 : pattern->compute});
    }
    wait_for_children(emitter, pattern, 0, root);
    return emitter_join(emitter, port_of[0], pattern->compute);
}

void flow_pattern_graph(struct emitter *emitter, const struct flow_pattern *pattern)
{
    struct random random = {pattern->seed};
    AUTO_FREE uint32_t *port_of = sample_new_population((uint32_t)pattern->tasks, pattern->ports);
    random_shuffle(&random, port_of, pattern->tasks);
    uint64_t root = 0;
    for (uint64_t round = 0; round < pattern->rounds; round++)
        root = gather(emitter, pattern, port_of, root, &random);
}

/* The deviations of the logarithm of a flow's size. Shuffles differ far more from each other than
 * the reducers of one shuffle do. */
static const double shuffle_sigma = 2;
static const double reducer_sigma = 0.5;

/* Returns a number of mappers or reducers whose logarithm is uniform. So most shuffles are narrow,
 * and most flows are in the wide ones. */
static uint32_t draw_width(struct random *random, uint32_t ports)
{
    return (uint32_t)fmin(pow(ports + 1, random_unit(random)), ports);
}

/* Returns how many shuffles it takes to make enough flows. `widths` is a copy of the generator. */
static uint64_t count_shuffles(struct random widths, const struct flow_pattern *pattern)
{
    uint64_t count = 0;
    for (uint64_t flows = 0; flows < pattern->flows; count++) {
        uint64_t mappers = draw_width(&widths, pattern->ports);
        flows += mappers * draw_width(&widths, pattern->ports);
    }
    return count;
}

void flow_pattern_coflows(struct emitter *emitter, const struct flow_pattern *pattern)
{
    uint32_t ports = pattern->ports;
    struct random seeds = {pattern->seed};
    struct random widths = {random_next(&seeds)};
    struct random random = {random_next(&seeds)};
    AUTO_FREE uint32_t *mappers = sample_new_population(ports, ports);
    AUTO_FREE uint32_t *reducers = sample_new_population(ports, ports);
    double ahead = 1; /* the share of the span that is yet to come */
    for (uint64_t left = count_shuffles(widths, pattern); left; left--) {
        /* Draws the earliest of `left` uniform times, so that none need be kept and sorted. */
        ahead *= pow(random_unit(&random), 1 / (double)left);
        int64_t start = (int64_t)((1 - ahead) * (double)pattern->span);
        emitter->coflow++;
        uint32_t mapper_count = draw_width(&widths, ports);
        uint32_t reducer_count = draw_width(&widths, ports);
        sample_without_replacement(&random, mappers, ports, mapper_count);
        sample_without_replacement(&random, reducers, ports, reducer_count);
        uint64_t median = sample_size(&random, pattern->size, shuffle_sigma);
        for (uint32_t r = 0; r < reducer_count; r++) {
            uint64_t bytes = sample_size(&random, median, reducer_sigma);
            for (uint32_t m = 0; m < mapper_count && emitter->count < pattern->flows; m++)
                emitter_add(emitter, (struct flow){mappers[m], reducers[r], bytes, .start = start});
        }
    }
}
