#include "ocs/read/mpi_waits.h"

#include <sys/param.h>

#include "base/idmap.h"

/* The waits that have no request yet. Those of one key form a ring through their `wait` members,
 * from the latest to the earliest, and the map holds the earliest. */
struct unpaired {
    struct mpi_action *actions;
    struct idmap earliest;
};

static void add_wait(struct unpaired *unpaired, struct mpi_action *wait)
{
    struct mpi_action *later = idmap_remove(&unpaired->earliest, wait->key);
    uint32_t index = (uint32_t)(wait - unpaired->actions);
    wait->wait = later ? later->wait : index;
    if (later)
        later->wait = index;
    idmap_put(&unpaired->earliest, wait->key, wait);
}

/* Returns the index of the latest wait with this key, or 0 if there is none. */
static uint32_t take_latest(struct unpaired *unpaired, uint64_t key)
{
    struct mpi_action *earliest = idmap_get(&unpaired->earliest, key);
    if (!earliest)
        return 0;
    uint32_t latest = earliest->wait;
    if (&unpaired->actions[latest] == earliest)
        idmap_remove(&unpaired->earliest, key);
    earliest->wait = unpaired->actions[latest].wait;
    return latest;
}

static const struct mpi_action *find_unpaired(const struct unpaired *unpaired)
{
    const struct mpi_action *stray = NULL;
    for (const struct mpi_action *at = unpaired->actions; unpaired->earliest.count && !stray; at++)
        if (at->kind == ACTION_WAIT || at->kind == ACTION_TEST)
            stray = idmap_get(&unpaired->earliest, at->key);
    return stray;
}

/* This goes backwards, so that it knows what follows a test. A test has failed if its request is
 * tested or waited for again, or may have if a wait for several comes before the next request
 * starts. */
bool mpi_waits_pair(struct mpi_trace *trace, uint32_t rank)
{
    struct unpaired unpaired = {.actions = trace->ranks[rank].actions};
    uint32_t count = trace->ranks[rank].count;
    uint16_t awaited = 0;
    bool poll_follows = false;
    for (uint32_t i = count; i-- > 0;) {
        struct mpi_action *action = &unpaired.actions[i];
        enum mpi_kind kind = action->kind;
        if (action->is_immediate) {
            action->wait = take_latest(&unpaired, mpi_trace_key(rank, action));
            awaited = 0;
        } else if (kind == ACTION_WAIT_ALL || kind == ACTION_WAIT_ANY) {
            awaited =
                (uint16_t)MIN(action->amount + (kind == ACTION_WAIT_ALL ? awaited : 0), UINT16_MAX);
        } else if (kind == ACTION_TEST_MANY) {
            action->kind = awaited || poll_follows ? ACTION_NOTHING : ACTION_TEST_MANY;
        } else if (kind == ACTION_TEST && idmap_get(&unpaired.earliest, action->key)) {
            action->kind = ACTION_NOTHING;
        } else if (kind == ACTION_WAIT || kind == ACTION_TEST) {
            action->awaited = kind == ACTION_TEST ? awaited : 0;
            add_wait(&unpaired, action);
        }
        if (kind != ACTION_COMPUTE && kind != ACTION_SLEEP)
            poll_follows = kind == ACTION_TEST_MANY;
    }
    const struct mpi_action *stray = find_unpaired(&unpaired);
    idmap_free(&unpaired.earliest);
    return !stray || mpi_trace_fail(trace, rank, stray->line,
                                    "no request with this sender, receiver and tag is open");
}
