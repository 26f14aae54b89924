/* Independent shuffles, each from some mappers to some reducers. */
#include "ocs/gen/draw.h"
#include "ocs/gen/patterns.h"

/* Of the logarithm of a flow's size: shuffles differ far more than the reducers within one. */
static const double shuffle_sigma = 2;
static const double reducer_sigma = 0.5;

struct shape {
    uint32_t mappers;
    uint32_t reducers;
};

struct shuffler {
    const struct pattern *pattern;
    struct random random;
    uint32_t *mappers; /* all ports; a shuffle's own are at the front */
    uint32_t *reducers;
    uint64_t flows_left;
};

/* Most shuffles are narrow, and most flows are in the wide ones. */
static struct shape draw_shape(struct random *random, uint32_t ports)
{
    uint32_t mappers = (uint32_t)fmin(variate_log_uniform(random, 1, ports + 1), ports);
    uint32_t reducers = (uint32_t)fmin(variate_log_uniform(random, 1, ports + 1), ports);
    return (struct shape){mappers, reducers};
}

/* Looks ahead, on a copy of the generator of shapes. */
static uint64_t count_shuffles(struct random shapes, const struct pattern *pattern)
{
    uint64_t count = 0;
    for (uint64_t flows = 0; flows < pattern->flows; count++) {
        struct shape shape = draw_shape(&shapes, pattern->ports);
        flows += (uint64_t)shape.mappers * shape.reducers;
    }
    return count;
}

static void add_shuffle(struct emitter *emitter, struct shuffler *shuffler, struct shape shape,
                        int64_t start)
{
    struct random *random = &shuffler->random;
    draw_cards(random, shuffler->mappers, shuffler->pattern->ports, shape.mappers);
    draw_cards(random, shuffler->reducers, shuffler->pattern->ports, shape.reducers);
    uint64_t median = draw_size(random, shuffler->pattern->size, shuffle_sigma);
    for (uint32_t r = 0; r < shape.reducers; r++) {
        uint64_t bytes = draw_size(random, median, reducer_sigma);
        for (uint32_t m = 0; m < shape.mappers && shuffler->flows_left; m++, shuffler->flows_left--)
            emitter_add(emitter, (struct emitter_flow){.src = shuffler->mappers[m],
                                                       .dst = shuffler->reducers[r],
                                                       .bytes = bytes,
                                                       .start = start});
    }
}

void pattern_coflows(struct emitter *emitter, const struct pattern *pattern)
{
    struct random seeds = {pattern->seed};
    struct random shapes = {random_next(&seeds)};
    struct shuffler shuffler = {
        .pattern = pattern,
        .random = {random_next(&seeds)},
        .mappers = draw_new_deck(pattern->ports, pattern->ports),
        .reducers = draw_new_deck(pattern->ports, pattern->ports),
        .flows_left = pattern->flows,
    };
    double ahead = 1; /* the share of the span that is yet to come */
    for (uint64_t left = count_shuffles(shapes, pattern); left; left--) {
        /* The earliest of `left` uniform times, so that none need be kept and sorted. */
        ahead *= pow(random_unit(&shuffler.random), 1 / (double)left);
        add_shuffle(emitter, &shuffler, draw_shape(&shapes, pattern->ports),
                    (int64_t)((1 - ahead) * (double)pattern->span));
    }
    free(shuffler.mappers);
    free(shuffler.reducers);
}
