#include "ocs/plan/multicast.h"

#include <sys/param.h>

#include "base/mem.h"

struct multicast {
    const struct candidates *list;
    int64_t duration;
    int64_t *busy;    /* by row */
    uint32_t *arc_of; /* by column: an arc, or MATCHING_NONE */
};

static int64_t time_taken(const struct multicast *self, uint32_t arc)
{
    return MIN(self->list->arcs[arc].left, self->duration);
}

/* Moves the arc's receiver to its sender, if that gains weight and the sender has the time. */
static void offer(struct multicast *self, uint32_t arc)
{
    const struct candidates *list = self->list;
    int64_t *busy = &self->busy[list->arcs[arc].port[ROW]];
    uint32_t *arc_of = &self->arc_of[list->graph.right[arc]];
    if (*busy + time_taken(self, arc) > self->duration)
        return;
    if (*arc_of != MATCHING_NONE) {
        if (list->weights[*arc_of] >= list->weights[arc])
            return;
        self->busy[list->arcs[*arc_of].port[ROW]] -= time_taken(self, *arc_of);
    }
    *arc_of = arc;
    *busy += time_taken(self, arc);
}

/* The senders take turns, so that the first does not get all the receivers. */
static void offer_all(struct multicast *self)
{
    const struct bigraph *graph = &self->list->graph;
    uint32_t *rows = mem_array(uint32_t, graph->nodes), count = graph->nodes;
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    for (uint32_t turn = 0; count; turn++) {
        for (uint32_t i = count; i--;) {
            uint32_t arc = graph->first[rows[i]] + turn;
            if (arc < graph->first[rows[i] + 1])
                offer(self, arc);
            else
                rows[i] = rows[--count];
        }
    }
    free(rows);
}

double multicast_fill(const struct candidates *list, int64_t duration, struct partial_day *day)
{
    uint32_t size = list->graph.nodes;
    struct multicast self = {list, duration, mem_array(int64_t, size), mem_array(uint32_t, size)};
    for (uint32_t column = 0; column < size; column++)
        self.arc_of[column] = MATCHING_NONE;
    for (uint32_t row = 0; row < size; row++)
        if (list->chosen[row] != MATCHING_NONE)
            offer(&self, list->chosen[row]);
    offer_all(&self);
    double weight = 0;
    *day = (struct partial_day){.entries = day->entries};
    for (uint32_t arc = 0; arc < list->count; arc++) {
        if (self.arc_of[list->graph.right[arc]] == arc) {
            day->entries[day->count++] = list->arcs[arc].entry;
            day->duration = MAX(day->duration, self.busy[list->arcs[arc].port[ROW]]);
            weight += (double)list->weights[arc];
        }
    }
    free(self.busy);
    free(self.arc_of);
    return weight;
}

/* The day's entries are sorted by row. */
bool multicast_is_used(const struct problem *problem, const struct partial_day *day)
{
    for (uint32_t i = 1; i < day->count; i++)
        if (problem->entries[day->entries[i]].port[ROW] ==
            problem->entries[day->entries[i - 1]].port[ROW])
            return true;
    return false;
}
