#include "ocs/plan/eclipse.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/greedy.h"

enum {
    /* The paper's search takes seconds for a full matrix of 150 ports, and grows with the fourth
     * power. Beyond both limits it tries only a few entries of each port, and durations near the
     * last. */
    EXACT_ENTRIES_MAX = 25000,
    EXACT_ENTRIES_PER_PORT_MAX = 32,
    NARROW_WIDTH = 16,
};

static int rising(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

/* Lists the distinct times that entries still need, and returns their number. The best duration is
 * one of them. */
static uint32_t list_durations(const struct greedy *greedy, int64_t *durations)
{
    const struct candidates *list = &greedy->list;
    for (uint32_t arc = 0; arc < list->count; arc++)
        durations[arc] = MIN(list->arcs[arc].left, greedy->longest);
    qsort(durations, list->count, sizeof *durations, rising);
    uint32_t count = 1;
    for (uint32_t i = 1; i < list->count; i++)
        if (durations[i] != durations[count - 1])
            durations[count++] = durations[i];
    return count;
}

/* The paper's binary search for a local maximum of the utility. */
static void bisect(struct greedy *greedy)
{
    AUTO_FREE int64_t *durations = mem_array(int64_t, greedy->list.count);
    uint32_t low = 0, high = list_durations(greedy, durations) - 1;
    if (low == high)
        greedy_try(greedy, durations[0]);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        double shorter = greedy_try(greedy, durations[middle]);
        if (greedy_is_as_good(greedy_try(greedy, durations[middle + 1]), shorter))
            low = middle + 1;
        else
            high = middle;
    }
}

void eclipse_plan(struct partial_schedule *partial)
{
    uint32_t size = partial->problem->size;
    bool is_exact =
        partial->problem->count <= MAX(EXACT_ENTRIES_MAX, EXACT_ENTRIES_PER_PORT_MAX * size);
    AUTO(greedy_free) struct greedy greedy = greedy_create(partial, is_exact ? size : NARROW_WIDTH);
    while (greedy_begin(&greedy)) {
        if (is_exact || !partial->day_count)
            bisect(&greedy);
        else
            greedy_climb(&greedy);
        greedy_commit(&greedy);
    }
}
