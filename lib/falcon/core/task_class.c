#include "falcon/core/task_class.h"

#include "base/mem.h"
#include "falcon/proto/features.h"
#include "falcon/proto/fit.h"

#define STALLED_AFTER (250 * MILLISECOND)

struct task_class *task_class_create(const struct placement *placement, const struct amounts *needs)
{
    struct task_class *cls = mem_new(struct task_class);
    cls->tags = placement->tags | fit_tags(needs);
    cls->cpus = amounts_cpus_taken(needs);
    cls->priority = placement->priority;
    cls->demands = (uint8_t)features_demanded(placement->priority, placement->tags, needs != NULL);
    for (size_t i = 0; i < TASK_CLASS_STATES; i++)
        TAILQ_INIT(&cls->lists[i]);
    if (!needs)
        return cls;
    cls->sized = mem_new(struct task_class_sized);
    *cls->sized = (struct task_class_sized){
        .needs = *needs, .detail.tags = cls->tags, .digest = fit_digest(needs)};
    fit_write_needs(needs, &cls->sized->detail);
    return cls;
}

void task_class_destroy(struct task_class *cls)
{
    for (size_t i = 0; i < TASK_CLASS_STATES; i++)
        TASK_CLASS_FOR_EACH (entry, cls, i)
            free(entry);
    free(cls->sized);
    free(cls);
}

struct task_class_entry *task_class_oldest(const struct task_class *cls)
{
    struct task_class_entry *oldest = TAILQ_FIRST(&cls->lists[TASK_CLASS_UNSENT]);
    for (size_t state = TASK_CLASS_RETURNED;
         state < TASK_CLASS_RUNNING && !(oldest && state == TASK_CLASS_HANDED_OUT); state++)
        TASK_CLASS_FOR_EACH (entry, cls, state)
            oldest = !oldest || entry->serial < oldest->serial ? entry : oldest;
    return oldest;
}

bool task_class_is_stalled(const struct task_class *cls, int64_t now)
{
    return task_class_requires(cls) && now - cls->moved_at > STALLED_AFTER;
}

/* A call that has been handed out is most likely running. */
size_t task_class_backlog(const struct task_class *cls, int64_t now)
{
    if (task_class_is_stalled(cls, now))
        return 0;
    return cls->counts[TASK_CLASS_UNSENT] + cls->counts[TASK_CLASS_RETURNED] +
           task_class_in_switch(cls) +
           (task_class_has_calls(cls) ? 0 : cls->counts[TASK_CLASS_HANDED_OUT]);
}

/* The switch moves a skipped task back in its queue, so the retrieve pointer may pass the position
 * at which it was added. Tasks keep their order, though, and an ACK tells where the oldest was
 * added. */
bool task_class_is_still_queued(const struct task_class_entry *entry, const struct wire_packet *ack)
{
    if (task_class_requires(entry->cls) || entry->nodes[0])
        return (int32_t)(entry->position - ack->oldest) > 0;
    uint32_t distance = entry->position - ack->retrieve_ptr;
    return distance > 0 && distance <= WIRE_QUEUE_SIZE;
}
