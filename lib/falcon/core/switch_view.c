#include "falcon/core/switch_view.h"

#include <sys/param.h>

#define PROBE_FIRST (50 * MILLISECOND)
#define PROBE_MAX (4 * SECOND)
#define UNANSWERED_MAX SECOND

/* The longer that a job has waited, the less often it asks. Thousands that wait then cost the
 * switch little. */
static void plan_probe(struct switch_view *view, int64_t now, size_t priority)
{
    struct switch_queue *queue = &view->queues[priority];
    int64_t period = MIN(MAX((now - queue->waiting_since) / 4, PROBE_FIRST), PROBE_MAX);
    if (view->unanswered_probes)
        period =
            MIN(period, clock_backoff(2 * PROBE_FIRST, view->unanswered_probes, UNANSWERED_MAX));
    queue->next_probe = now + period;
}

void switch_view_note_question(struct switch_view *view, int64_t now, size_t priority,
                               bool is_probe)
{
    if (is_probe)
        view->unanswered_probes++;
    else
        view->queues[priority].waiting_since = now;
    view->owed_since = clock_min(view->owed_since, now);
    plan_probe(view, now, priority);
}

/* Another job may share the switch's counter, and have moved it on. */
static void note_sequence(struct switch_view *view, const struct wire_packet *ack)
{
    view->knows_sequence &= ack->epoch == view->epoch;
    if (!ack->full)
        return;
    if (!view->knows_sequence || (int32_t)(ack->sequence - view->sequence) > 0)
        view->sequence = ack->sequence;
    view->knows_sequence = true;
}

void switch_view_note_ack(struct switch_view *view, int64_t now, size_t priority,
                          const struct wire_packet *ack)
{
    struct switch_queue *queue = &view->queues[priority];
    if (ack->epoch != view->epoch || ack->retrieve_ptr != queue->retrieve_ptr || !view->answered_at)
        view->moved_at = now;
    note_sequence(view, ack);
    view->epoch = ack->epoch;
    view->lacks = ack->status & WIRE_LACKS_ALL;
    view->answered_at = now;
    view->owed_since = NEVER;
    view->unanswered_probes = 0;
    queue->retrieve_ptr = ack->retrieve_ptr;
    plan_probe(view, now, priority);
}

void switch_view_note_start(struct switch_view *view, int64_t now, size_t priority)
{
    struct switch_queue *queue = &view->queues[priority];
    queue->waiting_since = now;
    queue->next_probe = MIN(queue->next_probe, now + PROBE_FIRST);
    view->owed_since = NEVER;
}
