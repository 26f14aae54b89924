#include "sim/backfill/profile.h"

#include <string.h>

#include "base/mem.h"

static void make_room(struct profile *profile, size_t count)
{
    if (count > profile->capacity) {
        profile->capacity = 2 * count;
        profile->steps = mem_resize(profile->steps, profile->capacity, sizeof *profile->steps);
    }
}

void profile_start(struct profile *profile, const struct calendar *calendar, int64_t now)
{
    make_room(profile, calendar->count + 1);
    struct room_total free = calendar->room->free[ROOM_NOW];
    struct profile_step *last = profile->steps;
    *last = (struct profile_step){now, free.cpus, free.gpus};
    for (size_t i = 0; i < calendar->count; i++) {
        const struct calendar_change *change = &calendar->changes[i];
        struct room_total taken = room_total_of(change->booking);
        free.cpus -= change->sign * taken.cpus;
        free.gpus -= change->sign * taken.gpus;
        last += change->time > last->time;
        *last = (struct profile_step){change->time, free.cpus, free.gpus};
    }
    profile->count = (size_t)(last - profile->steps) + 1;
}

static bool is_enough(const struct profile_step *step, const struct needs *needs)
{
    return needs->cpus <= step->cpus && needs->gpus <= step->gpus;
}

bool profile_fits_now(const struct profile *profile, const struct needs *needs, int64_t length)
{
    const struct profile_step *steps = profile->steps;
    for (size_t i = 0; i < profile->count && steps[i].time - steps[0].time < length; i++)
        if (!is_enough(&steps[i], needs))
            return false;
    return true;
}

/* Returns the number of the step that holds `time`. */
static size_t step_at(const struct profile *profile, int64_t time)
{
    size_t low = 0;
    for (size_t left = profile->count; left > 1; left -= left / 2)
        low += profile->steps[low + left / 2].time <= time ? left / 2 : 0;
    return low;
}

int64_t profile_find(const struct profile *profile, const struct needs *needs, int64_t length,
                     int64_t earliest)
{
    const struct profile_step *last = &profile->steps[profile->count - 1];
    int64_t start = earliest;
    for (const struct profile_step *step = &profile->steps[step_at(profile, earliest)];
         step < last && step->time - start < length; step++)
        start = is_enough(step, needs) ? start : step[1].time;
    return start;
}

/* Returns the number of the step that begins at `time`, which it makes if need be. */
static size_t split_at(struct profile *profile, int64_t time)
{
    size_t at = step_at(profile, time);
    if (profile->steps[at].time == time)
        return at;
    make_room(profile, profile->count + 1);
    struct profile_step *step = &profile->steps[at];
    memmove(step + 1, step, (profile->count++ - at) * sizeof *step);
    step[1].time = time;
    return at + 1;
}

void profile_take(struct profile *profile, struct room_total taken, int64_t start, int64_t end)
{
    size_t at = split_at(profile, start);
    for (size_t stop = split_at(profile, end); at < stop; at++) {
        profile->steps[at].cpus -= taken.cpus;
        profile->steps[at].gpus -= taken.gpus;
    }
}
