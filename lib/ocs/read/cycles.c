#include "ocs/read/cycles.h"

#include "base/mem.h"

enum { NAMED_MAX = 12 };

enum mark { UNSEEN, ON_PATH, CLEARED };

struct search {
    const struct flows *flows;
    uint8_t *marks;
    struct step {
        uint32_t flow;
        uint32_t followed; /* how many of its dependencies have been searched */
    } * path;
    uint32_t depth;
};

static void enter(struct search *search, uint32_t flow)
{
    search->marks[flow] = ON_PATH;
    search->path[search->depth++] = (struct step){flow, 0};
}

/* Returns the step at which a cycle starts that runs to the end of the path, or NULL. */
static const struct step *search_from(struct search *search, uint32_t root)
{
    for (enter(search, root); search->depth;) {
        struct step *step = &search->path[search->depth - 1];
        const struct flow *flow = &search->flows->each[step->flow];
        if (step->followed == flow->after_count) {
            search->marks[step->flow] = CLEARED;
            search->depth--;
            continue;
        }
        uint32_t next = search->flows->after[flow->first_after + step->followed++];
        if (search->marks[next] == ON_PATH) {
            while (step->flow != next)
                step--;
            return step;
        }
        if (search->marks[next] == UNSEEN)
            enter(search, next);
    }
    return NULL;
}

static bool fail_cycle(struct source *source, const struct search *search, const struct step *cycle)
{
    AUTO(buf_free) struct buf ids = {0};
    size_t length = (size_t)(search->path + search->depth - cycle);
    for (size_t i = 0; i < length && i < NAMED_MAX; i++) {
        flows_write_id(&ids, search->flows, cycle[i].flow);
        buf_add_text(&ids, " after ");
    }
    if (length > NAMED_MAX)
        buf_printf(&ids, "%zu more after ", length - NAMED_MAX);
    flows_write_id(&ids, search->flows, cycle->flow);
    return source_fail(source, "flows wait in a cycle, so none can start: %s", buf_text(&ids));
}

bool cycles_check(struct source *source, const struct flows *flows, const uint64_t *lines)
{
    AUTO_FREE uint8_t *marks = mem_array(uint8_t, flows->count);
    AUTO_FREE struct step *path = mem_array(struct step, flows->count);
    struct search search = {flows, marks, path, 0};
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct step *cycle = marks[i] == UNSEEN ? search_from(&search, i) : NULL;
        if (cycle) {
            source->line = lines[cycle->flow];
            return fail_cycle(source, &search, cycle);
        }
    }
    return true;
}
