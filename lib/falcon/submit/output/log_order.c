#include "falcon/submit/output/log_order.h"

#include "base/clock.h"
#include "base/mem.h"

/* The period doubles from the first to the last, so a job that is killed early has logged most of
 * its work too. */
#define FIRST_SYNC_PERIOD (16 * MILLISECOND)
#define SYNC_PERIOD SECOND

enum { SIZE_TO_SYNC = 4 << 20, SIZE_TO_STOP = 8 << 20 };

void log_order_init(struct log_order *order, int64_t now)
{
    *order = (struct log_order){.synced_at = now};
    STAILQ_INIT(&order->unwritten);
    STAILQ_INIT(&order->unsynced);
    STAILQ_INIT(&order->syncing);
    STAILQ_INIT(&order->ready);
}

static struct log_order_entry *pop(struct log_order_queue *queue)
{
    struct log_order_entry *entry = STAILQ_FIRST(queue);
    if (entry)
        STAILQ_REMOVE_HEAD(queue, link);
    return entry;
}

/* An entry that needs no sync still stays behind those that do. */
static void pass_written(struct log_order *order, struct log_order_entry *entry)
{
    struct log_order_queue *queue = &order->ready;
    if (entry->needs_sync || !STAILQ_EMPTY(&order->unsynced))
        queue = &order->unsynced;
    else if (!STAILQ_EMPTY(&order->syncing))
        queue = &order->syncing;
    STAILQ_INSERT_TAIL(queue, entry, link);
}

void log_order_add(struct log_order *order, struct log_order_entry *entry)
{
    order->size += entry->size;
    STAILQ_INSERT_TAIL(&order->unwritten, entry, link);
    log_order_set_written(order, order->written);
}

void log_order_set_written(struct log_order *order, uint64_t position)
{
    if (position > order->written)
        order->written = position;
    while (log_order_awaits_output(order) &&
           STAILQ_FIRST(&order->unwritten)->position <= order->written)
        pass_written(order, pop(&order->unwritten));
}

int64_t log_order_deadline(const struct log_order *order)
{
    bool has_unsynced = !STAILQ_EMPTY(&order->unsynced);
    if (order->is_syncing || (!has_unsynced && !order->is_log_dirty))
        return NEVER;
    if (order->is_closing || (has_unsynced && order->size > SIZE_TO_SYNC))
        return order->synced_at;
    return order->synced_at + (has_unsynced
                                   ? clock_backoff(FIRST_SYNC_PERIOD, order->syncs, SYNC_PERIOD)
                                   : SYNC_PERIOD);
}

bool log_order_start_sync(struct log_order *order, int64_t now)
{
    if (now < log_order_deadline(order))
        return false;
    STAILQ_CONCAT(&order->syncing, &order->unsynced);
    order->is_syncing = true;
    order->is_log_dirty = false;
    order->synced_at = now;
    order->syncs++;
    return true;
}

void log_order_end_sync(struct log_order *order)
{
    STAILQ_CONCAT(&order->ready, &order->syncing);
    order->is_syncing = false;
}

struct log_order_entry *log_order_take(struct log_order *order)
{
    struct log_order_entry *entry = pop(&order->ready);
    if (entry) {
        order->size -= entry->size;
        order->is_log_dirty = true;
    }
    return entry;
}

void log_order_close(struct log_order *order)
{
    order->is_closing = true;
}

bool log_order_awaits_output(const struct log_order *order)
{
    return !STAILQ_EMPTY(&order->unwritten);
}

bool log_order_is_full(const struct log_order *order)
{
    return order->size > SIZE_TO_STOP;
}

struct log_order_entry *log_order_discard(struct log_order *order)
{
    struct log_order_queue *queues[] = {&order->unwritten, &order->unsynced, &order->syncing,
                                        &order->ready};
    struct log_order_entry *entry = NULL;
    for (size_t i = 0; !entry && i < ARRAY_LENGTH(queues); i++)
        entry = pop(queues[i]);
    if (entry)
        order->size -= entry->size;
    return entry;
}
