#include "falcon/core/submitter_sized.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/membership.h"
#include "falcon/core/submitter_state.h"
#include "falcon/proto/fit.h"

/* Most tasks start before the first census is due, and so need none. */
#define CENSUS_DELAY (20 * MILLISECOND)
#define CENSUS_RETRY (250 * MILLISECOND)
#define CENSUS_PERIOD SECOND

/* While some classes are oversized, a new one waits this long for its census before it is sent. */
#define VERDICT_TIMEOUT (50 * MILLISECOND)

#define FALSE_MATCH_HOLD_MAX SECOND

enum { ACTIVE_MAX = 48 /* of each rank */, OVERSIZED_KEPT = 4 };

/* A class's last tasks go to whichever of a few executors has room first. */
enum { SPARE_RESERVATIONS = 2 };

static uint64_t key_of(uint64_t digest, uint64_t tags, uint8_t priority)
{
    uint64_t parts[] = {digest, tags, priority};
    return placement_hash((struct span){(const char *)parts, sizeof parts});
}

static void plan_census(struct submitter *submitter, const struct task_class *cls, int64_t delay)
{
    struct sized_classes *sized = &submitter->sized;
    cls->sized->next_census = sized->takes_census ? submitter->now + delay : NEVER;
    sized->next_census = clock_min(sized->next_census, cls->sized->next_census);
}

void sized_init(struct sized_classes *sized)
{
    *sized = (struct sized_classes){.takes_census = true, .next_census = NEVER};
    for (size_t i = 0; i < TASK_CLASS_RANKS; i++)
        TAILQ_INIT(&sized->deferred[i]);
    TAILQ_INIT(&sized->aside);
    TAILQ_INIT(&sized->idle);
}

void submitter_trust_sizes(struct submitter *submitter)
{
    submitter->sized.takes_census = false;
}

/* Moves a class to a queue, or with NULL among the active ones. */
static void move(struct submitter *submitter, struct task_class *cls,
                 struct task_class_queue *queue)
{
    if (cls->sized->queue)
        TAILQ_REMOVE(cls->sized->queue, cls, queue_link);
    else
        LIST_REMOVE(cls, link);
    if (queue)
        TAILQ_INSERT_TAIL(queue, cls, queue_link);
    else
        LIST_INSERT_HEAD(&submitter->classes, cls, link);
    cls->sized->queue = queue;
}

static void defer(struct submitter *submitter, struct task_class *cls)
{
    cls->sized->is_oversized = false;
    move(submitter, cls, &submitter->sized.deferred[task_class_rank(cls)]);
}

static void activate(struct submitter *submitter, struct task_class *cls)
{
    move(submitter, cls, NULL);
    cls->sized->awaits_verdict = submitter->sized.oversized > 0;
    cls->held_until = cls->sized->awaits_verdict ? submitter->now + VERDICT_TIMEOUT : 0;
    plan_census(submitter, cls, cls->sized->awaits_verdict ? 0 : CENSUS_DELAY);
}

static void activate_queue(struct submitter *submitter, struct task_class_queue *queue)
{
    FOR_EACH (TAILQ, cls, queue, queue_link)
        move(submitter, cls, NULL);
}

void sized_activate_all(struct submitter *submitter)
{
    struct sized_classes *sized = &submitter->sized;
    for (size_t i = 0; i < TASK_CLASS_RANKS; i++)
        activate_queue(submitter, &sized->deferred[i]);
    activate_queue(submitter, &sized->aside);
    activate_queue(submitter, &sized->idle);
    sized->tasks_aside = 0;
}

struct task_class *sized_class_for(struct submitter *submitter, const struct placement *placement,
                                   const struct amounts *needs)
{
    struct sized_classes *sized = &submitter->sized;
    uint64_t key =
        key_of(fit_digest(needs), placement->tags | fit_tags(needs), placement->priority);
    struct task_class *cls = idmap_get(&sized->by_key, key);
    if (cls)
        return cls;
    cls = task_class_create(placement, needs);
    idmap_put(&sized->by_key, key, cls);
    cls->sized->queue = &sized->idle;
    TAILQ_INSERT_TAIL(&sized->idle, cls, queue_link);
    return cls;
}

void sized_note_wait(struct submitter *submitter, struct task_class *cls)
{
    submitter->sized.tasks_aside += cls->sized->queue == &submitter->sized.aside;
    if (cls->sized->queue == &submitter->sized.idle)
        defer(submitter, cls);
}

void sized_note_end(struct submitter *submitter, struct task_class *cls)
{
    struct sized_classes *sized = &submitter->sized;
    if (cls->sized->queue != &sized->idle || cls->total || cls->sized->reservations)
        return;
    TAILQ_REMOVE(&sized->idle, cls, queue_link);
    idmap_remove(&sized->by_key, key_of(cls->sized->digest, cls->tags, cls->priority));
    task_class_destroy(cls);
}

void sized_rotate(struct submitter *submitter)
{
    struct sized_classes *sized = &submitter->sized;
    size_t active[TASK_CLASS_RANKS] = {0};
    FOR_EACH_CLASS (cls) {
        if (cls->sized && task_class_waiting(cls)) {
            active[task_class_rank(cls)]++;
        } else if (cls->sized) {
            move(submitter, cls, &sized->idle);
            sized_note_end(submitter, cls);
        }
    }
    for (size_t i = 0; i < ARRAY_LENGTH(active); i++)
        for (; active[i] < ACTIVE_MAX && !TAILQ_EMPTY(&sized->deferred[i]); active[i]++)
            activate(submitter, TAILQ_FIRST(&sized->deferred[i]));
}

static void reconsider_aside(struct submitter *submitter)
{
    FOR_EACH (TAILQ, cls, &submitter->sized.aside, queue_link)
        defer(submitter, cls);
    submitter->sized.tasks_aside = 0;
}

/* The executor that fits this class may fit others too. */
static void note_fit(struct submitter *submitter, const struct task_class *cls)
{
    if (!cls->sized->is_oversized)
        return;
    submitter->sized.oversized -= !cls->sized->queue;
    cls->sized->is_oversized = false;
    reconsider_aside(submitter);
}

/* If the class is set aside, its tasks that are still in the switch are left to the next sweep. */
static void note_misfit(struct submitter *submitter, struct task_class *cls)
{
    struct sized_classes *sized = &submitter->sized;
    if (cls->sized->is_oversized || !task_class_waiting(cls) ||
        submitter->now < sized->trusted_from)
        return;
    cls->sized->is_oversized = true;
    if (sized->oversized < OVERSIZED_KEPT) {
        sized->oversized++;
        sized->newly_oversized = task_class_oldest(cls)->task;
        return;
    }
    for (enum task_class_state state = TASK_CLASS_RETURNED; state < TASK_CLASS_RUNNING; state++)
        TASK_CLASS_FOR_EACH (entry, cls, state)
            task_class_move(entry, TASK_CLASS_UNSENT);
    move(submitter, cls, &sized->aside);
    sized->tasks_aside += task_class_waiting(cls);
}

void sized_note_start(struct submitter *submitter, struct task_class *cls)
{
    pace_count_start(&cls->sized->pace, submitter->now);
    note_fit(submitter, cls);
    plan_census(submitter, cls, CENSUS_PERIOD);
    submitter->sized.has_overreserved |= submitter_is_overreserved(cls);
}

/* A sweep returns every task that has been passed over, and each is put at the head again. A class
 * holds its tasks for a millisecond for each doubling of its wait, so the oldest end up in front.
 */
void sized_take_back(const struct submitter *submitter, struct task_class_entry *entry,
                     enum wire_status status)
{
    struct task_class *cls = entry->cls;
    int64_t waited = MAX(submitter->now - cls->moved_at, 0);
    int doublings = 64 - __builtin_clzll(1 + (uint64_t)(waited / WIRE_SWEEP_PERIOD));
    bool keeps_turn = status != WIRE_NO_ROOM && !cls->sized->is_oversized;
    int64_t hold = status == WIRE_UNSUITED ? doublings * MILLISECOND : MILLISECOND;
    if (status == WIRE_NO_ROOM)
        hold = MIN(MILLISECOND + waited / 8, FALSE_MATCH_HOLD_MAX);
    cls->held_until = submitter->now + hold;
    task_class_move(entry, keeps_turn ? TASK_CLASS_RETURNED : TASK_CLASS_UNSENT);
}

void sized_receive_count(struct submitter *submitter, const struct wire_packet *counted)
{
    struct sized_classes *sized = &submitter->sized;
    if (counted->epoch != sized->roster)
        reconsider_aside(submitter);
    sized->roster = counted->epoch;
    FOR_EACH_CLASS (cls) {
        if (!cls->sized || !membership_answers(counted, cls->tags, cls->sized->digest))
            continue;
        cls->held_until = cls->sized->awaits_verdict ? 0 : cls->held_until;
        cls->sized->awaits_verdict = false;
        plan_census(submitter, cls, CENSUS_PERIOD);
        if (counted->count)
            note_fit(submitter, cls);
        else
            note_misfit(submitter, cls);
    }
}

bool sized_poll(struct submitter *submitter, struct wire_packet *packet)
{
    struct sized_classes *sized = &submitter->sized;
    if (submitter->now < sized->next_census)
        return false;
    struct task_class *due = NULL;
    int64_t next = NEVER;
    FOR_EACH_CLASS (cls) {
        if (!cls->sized)
            continue;
        due = cls->sized->next_census <= submitter->now ? cls : due;
        next = clock_min(next, cls->sized->next_census);
    }
    sized->next_census = next;
    if (!due)
        return false;
    plan_census(submitter, due, CENSUS_RETRY);
    membership_ask(packet, due->tags, &due->sized->needs);
    return true;
}

void *submitter_take_oversized(struct submitter *submitter)
{
    void *task = submitter->sized.newly_oversized;
    submitter->sized.newly_oversized = NULL;
    return task;
}

bool submitter_is_oversized(const struct submitter *submitter, uint64_t serial)
{
    const struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    return entry && task_class_is_oversized(entry->cls);
}

size_t submitter_runnable(const struct submitter *submitter)
{
    size_t count = submitter->entries.count - submitter->sized.tasks_aside;
    FOR_EACH_CLASS (cls)
        count -= task_class_is_oversized(cls) ? task_class_waiting(cls) : 0;
    return count;
}

static size_t reservations_wanted(const struct task_class *cls)
{
    size_t waiting = task_class_waiting(cls);
    return waiting ? waiting + SPARE_RESERVATIONS : 0;
}

/* A task that needs no more reservations goes to the tail, so that the next executor finds
 * another. */
struct task_class *submitter_reserve(struct submitter *submitter, uint64_t serial,
                                     int64_t *waited_ns)
{
    struct task_class_entry *entry = submitter_waiting_entry(submitter, serial);
    struct task_class *cls = entry->cls;
    bool is_wanted = cls->sized->reservations < reservations_wanted(cls);
    task_class_move(entry, is_wanted ? TASK_CLASS_RETURNED : TASK_CLASS_UNSENT);
    cls->sized->reservations += is_wanted;
    *waited_ns = MAX(submitter->now - cls->moved_at, 0);
    return is_wanted ? cls : NULL;
}

void submitter_unreserve(struct submitter *submitter, struct task_class *cls)
{
    cls->sized->reservations--;
    sized_note_end(submitter, cls);
}

bool submitter_is_overreserved(const struct task_class *cls)
{
    return cls->sized->reservations > reservations_wanted(cls);
}

bool submitter_take_overreserved(struct submitter *submitter)
{
    bool has_overreserved = submitter->sized.has_overreserved;
    submitter->sized.has_overreserved = false;
    return has_overreserved;
}
