#include "falcon/core/ledger.h"

#include <sys/param.h>

/* A submitter needs a moment to queue its next task, or the successor of the one that has ended. */
#define GPU_IDLE_MAX (250 * MILLISECOND)

/* One probe may miss a task that a sweep has returned to its submitter. */
enum { GPU_PROBES_MAX = 2 };

void ledger_init(struct ledger *ledger, size_t slots, const struct amounts *capacity, int64_t now)
{
    *ledger = (struct ledger){
        .slots = slots,
        .capacity = *capacity,
        .ends_at = capacity->time_ns == NEVER ? NEVER : now + capacity->time_ns,
        .unbooked = *capacity,
        .beside_gpu_tasks = *capacity,
        .gpu_idle_since = NEVER,
        .gpu_probe_at = NEVER,
    };
}

/* The time is left out, or the cpus would no longer be kept near the executor's end. */
static void expect_gpu_task(struct ledger *ledger, const struct amounts *needs)
{
    ledger->expects_gpu_tasks = true;
    ledger->gpu_task = *needs;
    ledger->gpu_task.time_ns = 0;
    ledger->gpu_idle_since = ledger->gpu_probe_at = NEVER;
    ledger->gpu_probes = 0;
}

void ledger_book(struct ledger *ledger, const struct amounts *needs)
{
    amounts_subtract(&ledger->unbooked, needs);
    ledger->sized_tasks++;
    ledger->bookings++;
    if (!needs->gpus)
        return;
    amounts_subtract(&ledger->beside_gpu_tasks, needs);
    ledger->gpu_tasks++;
    expect_gpu_task(ledger, needs);
}

void ledger_release(struct ledger *ledger, const struct amounts *needs)
{
    amounts_add(&ledger->unbooked, needs);
    ledger->sized_tasks--;
    if (!needs->gpus)
        return;
    amounts_add(&ledger->beside_gpu_tasks, needs);
    ledger->gpu_tasks--;
    expect_gpu_task(ledger, needs);
}

void ledger_reserve(struct ledger *ledger, const struct amounts *needs)
{
    ledger->is_reserving = needs != NULL;
    if (needs)
        ledger->reserved = *needs;
}

static int64_t time_left(const struct ledger *ledger, int64_t now)
{
    return ledger->ends_at == NEVER ? NEVER : MAX(ledger->ends_at - now, 0);
}

void ledger_get_capacity(const struct ledger *ledger, int64_t now, struct amounts *capacity)
{
    *capacity = ledger->capacity;
    capacity->time_ns = time_left(ledger, now);
}

/* Gives what no task has, without regard to time, and returns the free slots. */
static size_t get_free(const struct ledger *ledger, size_t tasks, struct amounts *free)
{
    *free = ledger->unbooked;
    free->cpus -= (uint16_t)MIN(free->cpus, tasks - ledger->sized_tasks);
    free->time_ns = NEVER;
    return ledger->slots - MIN(ledger->slots, tasks);
}

void ledger_get_used(const struct ledger *ledger, size_t tasks, struct amounts *used)
{
    struct amounts free;
    get_free(ledger, MIN(tasks, ledger_limit(ledger)), &free);
    *used = ledger->capacity;
    amounts_subtract(used, &free);
    used->cpus = (uint16_t)(ledger->capacity.cpus - free.cpus);
    used->time_ns = 0;
}

/* Returns whether the reservation has its GPUs and named amounts, and so holds the rest too. */
static bool holds_cpus(const struct ledger *ledger)
{
    if (!ledger->is_reserving)
        return false;
    struct amounts room = ledger->unbooked;
    room.cpus = UINT16_MAX;
    room.memory_bytes = UINT64_MAX;
    room.time_ns = NEVER;
    return amounts_fit(&ledger->reserved, &room);
}

/* Returns how many more tasks like the last could use a GPU, if no others were running. One that
 * would take the last cpu or slot is not counted, so that other tasks still get their turn. */
static size_t count_gpu_tasks_to_come(const struct ledger *ledger)
{
    if (!ledger->expects_gpu_tasks || ledger->gpu_tasks == ledger->slots)
        return 0;
    const struct amounts *needs = &ledger->gpu_task;
    const struct amounts *room = &ledger->beside_gpu_tasks;
    size_t count =
        (size_t)MIN(room->gpus / needs->gpus, MAX(room->cpus - 1, 0) / amounts_cpus_taken(needs));
    if (needs->memory_bytes)
        count = MIN(count, room->memory_bytes / needs->memory_bytes);
    for (size_t i = 0; i < needs->named_count; i++)
        count =
            MIN(count, amounts_of_name(room, needs->named[i].id) / MAX(needs->named[i].amount, 1));
    return MIN(count, ledger->slots - ledger->gpu_tasks - 1);
}

bool ledger_keeps_for_gpus(const struct ledger *ledger)
{
    return count_gpu_tasks_to_come(ledger) > 0;
}

bool ledger_holds_back(const struct ledger *ledger)
{
    return holds_cpus(ledger) || ledger_keeps_for_gpus(ledger);
}

/* These two take from `room` what is held back, and return the slots that are. */

static size_t hold_for_reservation(const struct ledger *ledger, struct amounts *room)
{
    if (!ledger->is_reserving)
        return 0;
    struct amounts before = *room;
    amounts_subtract(room, &ledger->reserved);
    if (holds_cpus(ledger))
        return 1;
    room->cpus = before.cpus;
    room->memory_bytes = before.memory_bytes;
    return 0;
}

static size_t keep_for_gpus(const struct ledger *ledger, struct amounts *room)
{
    size_t count = count_gpu_tasks_to_come(ledger);
    if (!count)
        return 0;
    room->cpus -= (uint16_t)MIN(room->cpus, count * amounts_cpus_taken(&ledger->gpu_task));
    room->memory_bytes -= MIN(room->memory_bytes, count * ledger->gpu_task.memory_bytes);
    room->gpus = 0;
    return count;
}

size_t ledger_get_room(const struct ledger *ledger, int64_t now, size_t tasks,
                       enum wire_scope scope, struct amounts *room)
{
    size_t slots = get_free(ledger, tasks, room);
    room->time_ns = time_left(ledger, now);
    size_t held = hold_for_reservation(ledger, room);
    if (scope == WIRE_SCOPE_ANY)
        held += keep_for_gpus(ledger, room);
    slots -= MIN(slots, held);
    room->cpus = slots ? room->cpus : 0;
    return MIN(slots, room->cpus);
}

bool ledger_has_reserved_room(const struct ledger *ledger, int64_t now, size_t tasks)
{
    struct amounts free;
    size_t slots = get_free(ledger, tasks, &free);
    free.time_ns = time_left(ledger, now);
    return slots && amounts_fit(&ledger->reserved, &free);
}

static double held_share(uint64_t free, uint64_t reserved, uint64_t capacity)
{
    return capacity ? (double)MIN(free, reserved) / (double)capacity : 0;
}

double ledger_idle_share(const struct ledger *ledger, size_t tasks)
{
    struct amounts free;
    get_free(ledger, tasks, &free);
    const struct amounts *reserved = &ledger->reserved;
    const struct amounts *capacity = &ledger->capacity;
    double share = held_share(free.gpus, reserved->gpus, capacity->gpus);
    for (size_t i = 0; i < free.named_count; i++)
        share =
            MAX(share, held_share(free.named[i].amount, amounts_of_name(reserved, free.named[i].id),
                                  capacity->named[i].amount));
    if (!holds_cpus(ledger))
        return share;
    share = MAX(share, held_share(free.cpus, amounts_cpus_taken(reserved), capacity->cpus));
    return MAX(share,
               held_share(free.memory_bytes, reserved->memory_bytes, capacity->memory_bytes));
}

void ledger_note_gpu_task_waits(struct ledger *ledger)
{
    ledger->gpu_probes = 0;
}

static int64_t gpu_idle_deadline(const struct ledger *ledger)
{
    return ledger->gpu_idle_since == NEVER ? NEVER : ledger->gpu_idle_since + GPU_IDLE_MAX;
}

/* While there is room for a task like the last, it would come if there were one. While room is
 * still being collected, only the answers to new requests tell. */
bool ledger_advance(struct ledger *ledger, int64_t now, size_t tasks)
{
    if (!ledger->expects_gpu_tasks)
        return false;
    struct amounts room;
    size_t slots = ledger_get_room(ledger, now, tasks, WIRE_SCOPE_GPUS, &room);
    bool fits = amounts_fit(&ledger->gpu_task, &room);
    bool collects = !fits && slots && ledger_keeps_for_gpus(ledger);
    ledger->gpu_idle_since = fits ? clock_min(ledger->gpu_idle_since, now) : NEVER;
    ledger->gpu_probe_at = collects ? clock_min(ledger->gpu_probe_at, now + GPU_IDLE_MAX) : NEVER;
    if (now < ledger_deadline(ledger))
        return false;
    ledger->expects_gpu_tasks = collects && ledger->gpu_probes++ < GPU_PROBES_MAX;
    ledger->gpu_idle_since = NEVER;
    ledger->gpu_probe_at = ledger->expects_gpu_tasks ? now + GPU_IDLE_MAX : NEVER;
    return true;
}

int64_t ledger_deadline(const struct ledger *ledger)
{
    return clock_min(gpu_idle_deadline(ledger), ledger->gpu_probe_at);
}
