#include "falcon/core/submitter_sized.h"

#include <sys/param.h>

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

enum { OVERSIZED_KEPT = 4 };

/* A class's last tasks go to whichever of a few executors has room first. */
enum { SPARE_RESERVATIONS = 2 };

static uint64_t key_of(uint64_t digest, uint64_t tags, uint8_t priority)
{
    uint64_t parts[] = {digest, tags, priority};
    return placement_hash((struct span){(const char *)parts, sizeof parts});
}

static uint64_t key_of_class(const struct task_class *cls)
{
    return key_of(cls->sized->digest, cls->tags, cls->priority);
}

struct task_class *sized_find_class(const struct submitter *submitter,
                                    const struct placement *placement, const struct amounts *needs)
{
    return idmap_get(
        &submitter->sized.by_key,
        key_of(fit_digest(needs), placement->tags | fit_tags(needs), placement->priority));
}

static void plan_census(struct submitter *submitter, const struct task_class *cls, int64_t delay)
{
    struct sized_classes *sized = &submitter->sized;
    cls->sized->next_census = sized->takes_census ? submitter->now + delay : NEVER;
    sized->next_census = clock_min(sized->next_census, cls->sized->next_census);
}

static void await_verdict(struct submitter *submitter, struct task_class *cls)
{
    cls->held_until = submitter->now + VERDICT_TIMEOUT;
    cls->sized->awaits_verdict = true;
    plan_census(submitter, cls, 0);
}

void sized_add_class(struct submitter *submitter, struct task_class *cls)
{
    idmap_put(&submitter->sized.by_key, key_of_class(cls), cls);
    if (submitter->sized.oversized)
        await_verdict(submitter, cls);
    else
        plan_census(submitter, cls, CENSUS_DELAY);
}

void sized_remove_class(struct submitter *submitter, const struct task_class *cls)
{
    idmap_remove(&submitter->sized.by_key, key_of_class(cls));
}

void submitter_trust_sizes(struct submitter *submitter)
{
    submitter->sized.takes_census = false;
}

/* Its tasks that are still in the switch are left to the next sweep. */
static void set_aside(struct submitter *submitter, struct task_class *cls)
{
    for (enum task_class_state state = TASK_CLASS_RETURNED; state < TASK_CLASS_RUNNING; state++)
        TASK_CLASS_FOR_EACH (entry, cls, state)
            task_class_move(entry, TASK_CLASS_UNSENT);
    LIST_REMOVE(cls, link);
    TAILQ_INSERT_TAIL(&submitter->sized.aside, cls, aside_link);
    submitter->sized.aside_count++;
    cls->sized->is_aside = true;
}

static void restore_first(struct submitter *submitter)
{
    struct sized_classes *sized = &submitter->sized;
    struct task_class *cls = TAILQ_FIRST(&sized->aside);
    TAILQ_REMOVE(&sized->aside, cls, aside_link);
    LIST_INSERT_HEAD(&submitter->classes, cls, link);
    sized->aside_count--;
    sized->to_restore -= sized->to_restore > 0;
    cls->sized->is_aside = cls->sized->is_oversized = false;
    await_verdict(submitter, cls);
}

void sized_restore_all(struct submitter *submitter)
{
    while (submitter->sized.aside_count)
        restore_first(submitter);
}

static void restore_some(struct submitter *submitter)
{
    size_t classes = 0;
    FOR_EACH_CLASS (cls)
        classes += task_class_waiting(cls) > 0;
    for (; submitter->sized.to_restore && classes < SUBMITTER_CLASSES_MAX; classes++)
        restore_first(submitter);
}

/* The executor that fits this class may fit others too. */
static void note_fit(struct submitter *submitter, const struct task_class *cls)
{
    struct sized_classes *sized = &submitter->sized;
    if (!cls->sized->is_oversized)
        return;
    sized->to_restore = sized->aside_count;
    if (cls->sized->is_aside)
        return;
    sized->oversized--;
    cls->sized->is_oversized = false;
}

static void note_misfit(struct submitter *submitter, struct task_class *cls)
{
    struct sized_classes *sized = &submitter->sized;
    if (cls->sized->is_oversized || !task_class_waiting(cls) ||
        submitter->now < sized->trusted_from)
        return;
    cls->sized->is_oversized = true;
    if (sized->oversized == OVERSIZED_KEPT) {
        set_aside(submitter, cls);
        return;
    }
    sized->oversized++;
    sized->newly_oversized = task_class_oldest(cls)->task;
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
    bool keeps_turn = status == WIRE_UNSUITED && !cls->sized->is_oversized;
    int64_t hold = status == WIRE_UNSUITED ? doublings * MILLISECOND
                                           : MIN(MILLISECOND + waited / 8, FALSE_MATCH_HOLD_MAX);
    cls->held_until = submitter->now + hold;
    task_class_move(entry, keeps_turn ? TASK_CLASS_RETURNED : TASK_CLASS_UNSENT);
}

void sized_receive_count(struct submitter *submitter, const struct wire_packet *counted)
{
    struct sized_classes *sized = &submitter->sized;
    if (counted->epoch != sized->roster)
        sized->to_restore = sized->aside_count;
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
    if (sized->to_restore)
        restore_some(submitter);
    if (submitter->now < sized->next_census)
        return false;
    struct task_class *due = NULL;
    int64_t next = NEVER;
    FOR_EACH_CLASS (cls) {
        if (!cls->sized)
            continue;
        if (cls->sized->next_census <= submitter->now && !task_class_waiting(cls))
            plan_census(submitter, cls, CENSUS_PERIOD);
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
    size_t count = submitter->running;
    FOR_EACH_CLASS (cls)
        count += task_class_is_oversized(cls) ? 0 : task_class_waiting(cls);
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

void submitter_unreserve(struct task_class *cls)
{
    cls->sized->reservations--;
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
