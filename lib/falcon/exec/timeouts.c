#include "falcon/exec/timeouts.h"

#include "falcon/core/for_each.h"

/* While a timeout runs, the executor reads the clock this often. A gap of twice as long means that
 * the executor was stopped. */
#define POLL_PERIOD (50 * MILLISECOND)

void timeouts_discount_stop(struct timeouts *timeouts)
{
    int64_t now = clock_now();
    int64_t absence = now - timeouts->awake_at;
    timeouts->awake_at = now;
    if (absence < 2 * POLL_PERIOD)
        return;
    struct timeout *each = NULL;
    LIST_FOREACH (each, &timeouts->all, link)
        if (!each->paused_at && (!each->is_waiting || each->is_waiting(each->context)))
            each->deadline += absence;
}

/* A callback stops no timeout but its own. */
static void check_deadlines(void *context)
{
    struct timeouts *timeouts = context;
    timeouts_discount_stop(timeouts);
    int64_t now = timeouts->awake_at;
    int64_t next_poll = now + POLL_PERIOD;
    FOR_EACH (LIST, each, &timeouts->all, link) {
        loop_callback *expired = each->expired;
        if (!each->paused_at && each->deadline <= now) {
            timeout_stop(each);
            expired(each->context);
        } else if (!each->paused_at) {
            next_poll = clock_min(next_poll, each->deadline);
        }
    }
    if (!LIST_EMPTY(&timeouts->all))
        loop_set_timer(timeouts->loop, &timeouts->timer, next_poll, check_deadlines, timeouts);
}

void timeouts_start(struct timeouts *timeouts, struct timeout *timeout, int64_t deadline)
{
    timeouts_discount_stop(timeouts);
    timeout->deadline = deadline;
    LIST_INSERT_HEAD(&timeouts->all, timeout, link);
    int64_t next_poll =
        timeouts->timer.callback ? timeouts->timer.deadline : timeouts->awake_at + POLL_PERIOD;
    loop_set_timer(timeouts->loop, &timeouts->timer, clock_min(next_poll, deadline),
                   check_deadlines, timeouts);
}

void timeout_pause(struct timeout *timeout, bool paused)
{
    if (!timeout->expired || paused == (timeout->paused_at != 0))
        return;
    int64_t now = clock_now();
    if (!paused)
        timeout->deadline += now - timeout->paused_at;
    timeout->paused_at = paused ? now : 0;
}

void timeout_stop(struct timeout *timeout)
{
    if (timeout->expired)
        LIST_REMOVE(timeout, link);
    timeout->expired = NULL;
}
