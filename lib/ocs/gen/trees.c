/* The patterns in which one port or task waits for many. */
#include "ocs/gen/draw.h"
#include "ocs/gen/patterns.h"

static void ask(struct emitter *emitter, const struct pattern *pattern, uint32_t backend,
                uint64_t join)
{
    emitter_wait_for(emitter, join);
    uint64_t request =
        emitter_add(emitter, (struct emitter_flow){.dst = backend, .bytes = pattern->request_size});
    emitter_wait_for(emitter, request);
    emitter_add(emitter, (struct emitter_flow){
                             .src = backend, .bytes = pattern->size, .compute = pattern->compute});
}

/* Of the round just written, in which requests and answers alternate. */
static uint64_t join_answers(struct emitter *emitter, uint64_t count)
{
    while (count--)
        emitter_wait_for(emitter, emitter->count - 2 * count);
    return emitter_join(emitter, 0, 0);
}

void pattern_fanout(struct emitter *emitter, const struct pattern *pattern)
{
    struct random random = {pattern->seed};
    uint32_t *ports = draw_new_deck(pattern->ports, pattern->ports);
    uint32_t *backends = ports + 1;
    for (uint64_t round = 0; round < pattern->rounds; round++) {
        uint64_t join = round ? join_answers(emitter, pattern->degree) : 0;
        draw_cards(&random, backends, pattern->ports - 1, (uint32_t)pattern->degree);
        for (uint32_t k = 0; k < pattern->degree; k++)
            ask(emitter, pattern, backends[k], join);
    }
    free(ports);
}

/* Tasks are numbered as in a heap, and task k's flow has the id `root` - k. False if it is a leaf.
 */
static bool wait_for_children(struct emitter *emitter, const struct pattern *pattern, uint64_t task,
                              uint64_t root)
{
    uint64_t first = task * pattern->degree + 1;
    for (uint64_t k = first; k < first + pattern->degree && k < pattern->tasks; k++)
        emitter_wait_for(emitter, root - k);
    return first < pattern->tasks;
}

/* Writes one round, from the leaves up. Returns the root's id. */
static uint64_t gather(struct emitter *emitter, const struct pattern *pattern,
                       const uint32_t *port_of, uint64_t last_root, struct random *random)
{
    uint64_t root = emitter->count + pattern->tasks;
    for (uint64_t task = pattern->tasks - 1; task > 0; task--) {
        uint64_t parent = (task - 1) / pattern->degree;
        bool is_leaf = !wait_for_children(emitter, pattern, task, root);
        if (is_leaf)
            emitter_wait_for(emitter, last_root);
        emitter_add(emitter, (struct emitter_flow){.src = port_of[task],
                                                   .dst = port_of[parent],
                                                   .bytes = draw_size(random, pattern->size, 1),
                                                   .compute = is_leaf ? 0 : pattern->compute});
    }
    wait_for_children(emitter, pattern, 0, root);
    return emitter_join(emitter, port_of[0], pattern->compute);
}

void pattern_graph(struct emitter *emitter, const struct pattern *pattern)
{
    struct random random = {pattern->seed};
    uint32_t *port_of = draw_new_deck((uint32_t)pattern->tasks, pattern->ports);
    random_shuffle(&random, port_of, pattern->tasks);
    uint64_t root = 0;
    for (uint64_t round = 0; round < pattern->rounds; round++)
        root = gather(emitter, pattern, port_of, root, &random);
    free(port_of);
}
