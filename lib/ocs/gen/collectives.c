/* The regular patterns, in which every port does the same. */
#include "base/mem.h"
#include "ocs/gen/patterns.h"

struct shift {
    uint32_t down;
    uint32_t right;
};

/* Ports in rows that wrap around, each of which sends to those at the same shifts from itself. */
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

/* Adds a join for each port, of what it sent and received in the round just written. */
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

static void exchange(struct emitter *emitter, const struct pattern *pattern,
                     const struct torus *torus)
{
    for (uint64_t round = 0; round < pattern->rounds; round++) {
        uint64_t first_join = emitter->count + 1;
        if (round)
            join_round(emitter, torus, pattern->compute);
        for (uint32_t port = 0; port < pattern->ports; port++) {
            for (uint32_t k = 0; k < torus->degree; k++) {
                emitter_wait_for(emitter, round ? first_join + port : 0);
                emitter_add(emitter,
                            (struct emitter_flow){.src = port,
                                                  .dst = shifted(torus, port, torus->shifts[k]),
                                                  .bytes = pattern->size});
            }
        }
    }
}

void pattern_all_to_all(struct emitter *emitter, const struct pattern *pattern)
{
    struct torus line = {1, pattern->ports, mem_array(struct shift, pattern->ports), 0};
    for (uint32_t right = 1; right < pattern->ports; right++)
        line.shifts[line.degree++].right = right;
    exchange(emitter, pattern, &line);
    free(line.shifts);
}

void pattern_stencil(struct emitter *emitter, const struct pattern *pattern)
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
    exchange(emitter, pattern, &(struct torus){rows, columns, shifts, degree});
}

/* Each port passes on the piece that it got in the step before. */
static void ring_step(struct emitter *emitter, const struct pattern *pattern, uint32_t step)
{
    uint32_t ports = pattern->ports;
    uint64_t before = emitter->count;
    for (uint32_t port = 0; port < ports; port++) {
        uint32_t piece = (port + 2 * ports - step) % ports;
        if (before)
            emitter_wait_for(emitter, before - (ports - port) % ports);
        emitter_add(emitter, (struct emitter_flow){
                                 .src = port,
                                 .dst = (port + 1) % ports,
                                 .bytes = pattern->size / ports + (piece < pattern->size % ports),
                                 .compute = step ? 0 : pattern->compute,
                             });
    }
}

void pattern_ring(struct emitter *emitter, const struct pattern *pattern)
{
    for (uint64_t round = 0; round < pattern->rounds; round++)
        for (uint32_t step = 0; step < 2 * (pattern->ports - 1); step++)
            ring_step(emitter, pattern, step);
}
