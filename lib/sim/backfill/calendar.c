#include "sim/backfill/calendar.h"

#include <string.h>

#include "base/mem.h"

static bool is_before(const struct calendar_change *a, const struct calendar_change *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    return a->sign != b->sign ? a->sign < b->sign : (uintptr_t)a->booking < (uintptr_t)b->booking;
}

static size_t position_of(const struct calendar *calendar, const struct calendar_change *change)
{
    size_t low = 0;
    for (size_t high = calendar->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (is_before(&calendar->changes[middle], change))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void calendar_add(struct calendar *calendar, struct calendar_change change)
{
    if (calendar->count == calendar->capacity) {
        calendar->capacity = 2 * calendar->capacity + 16;
        calendar->changes = mem_resize(calendar->changes, calendar->capacity, sizeof change);
    }
    size_t at = position_of(calendar, &change);
    struct calendar_change *place = &calendar->changes[at];
    memmove(place + 1, place, (calendar->count++ - at) * sizeof change);
    *place = change;
    if (at < calendar->applied) {
        room_take(calendar->room, ROOM_LATER, change.booking, change.sign);
        calendar->applied++;
    }
}

void calendar_remove(struct calendar *calendar, struct calendar_change change)
{
    size_t at = position_of(calendar, &change);
    struct calendar_change *place = &calendar->changes[at];
    memmove(place, place + 1, (--calendar->count - at) * sizeof change);
    if (at < calendar->applied) {
        room_take(calendar->room, ROOM_LATER, change.booking, -change.sign);
        calendar->applied--;
    }
}

static const struct calendar_change *apply_next(struct calendar *calendar)
{
    const struct calendar_change *change = &calendar->changes[calendar->applied++];
    room_take(calendar->room, ROOM_LATER, change->booking, change->sign);
    return change;
}

static void undo_last(struct calendar *calendar)
{
    const struct calendar_change *change = &calendar->changes[--calendar->applied];
    room_take(calendar->room, ROOM_LATER, change->booking, -change->sign);
}

static bool has_next_by(const struct calendar *calendar, int64_t time)
{
    return calendar->applied < calendar->count && calendar->changes[calendar->applied].time <= time;
}

void calendar_seek(struct calendar *calendar, int64_t time)
{
    while (calendar->applied && calendar->changes[calendar->applied - 1].time > time)
        undo_last(calendar);
    while (has_next_by(calendar, time))
        apply_next(calendar);
}

int64_t calendar_seek_fit(struct calendar *calendar)
{
    while (room_fits_watched(calendar->room))
        undo_last(calendar);
    while (!room_fits_watched(calendar->room))
        apply_next(calendar);
    int64_t time = calendar->changes[calendar->applied - 1].time;
    calendar_seek(calendar, time);
    return time;
}

bool calendar_scan_window(struct calendar *calendar, int64_t start, int64_t end)
{
    struct room *room = calendar->room;
    calendar_seek(calendar, start);
    if (!room_fits_watched(room))
        return false;
    room_open_window(room);
    while (has_next_by(calendar, end - 1)) {
        const struct calendar_change *change = apply_next(calendar);
        if (!room_fits_watched(room))
            return false;
        if (change->sign > 0)
            room_narrow_window(room, change->booking);
    }
    return true;
}

int64_t calendar_next_release(const struct calendar *calendar)
{
    const struct calendar_change *change = &calendar->changes[calendar->applied];
    while (change->sign > 0)
        change++;
    return change->time;
}
