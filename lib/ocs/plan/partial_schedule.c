#include "ocs/plan/partial_schedule.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/schedule.h"

enum {
    DAYS_MAX = 1 << 20, /* with SCHEDULE_CELLS_MAX, this keeps a file under a gigabyte */
    ENTRIES_WORTH_PROGRESS = 20000,
};

size_t partial_schedule_days_max(const struct problem *problem)
{
    return MIN(DAYS_MAX, SCHEDULE_CELLS_MAX / MAX(problem->switch_ports, 1));
}

static nanobits amount_left(const struct partial_schedule *partial, uint32_t index)
{
    const struct problem_entry *entry = &partial->problem->entries[index];
    if (partial->left[index] <= 0 || !partial->problem->packet_rate)
        return 0;
    return nanobits_of(entry->bytes) -
           (nanobits)(entry->time - partial->left[index]) * partial->problem->rate;
}

static void set_left(struct partial_schedule *partial, uint32_t index, int64_t left)
{
    int64_t before = partial->left[index];
    nanobits amount_before = amount_left(partial, index);
    partial->left[index] = left;
    uint32_t opened = (uint32_t)((left > 0) - (before > 0));
    partial->unfinished += opened;
    for (int side = 0; side < SIDES; side++) {
        struct partial_backlog *backlog =
            &partial->backlogs[partial->problem->entries[index].port[side]];
        backlog->time += MAX(left, 0) - MAX(before, 0);
        backlog->count += opened;
        backlog->amount += amount_left(partial, index) - amount_before;
    }
}

struct partial_schedule *partial_schedule_create(const struct problem *problem, int64_t cutoff)
{
    struct partial_schedule *partial = mem_new(struct partial_schedule);
    *partial = (struct partial_schedule){
        .problem = problem,
        .state = problem->count ? PARTIAL_OPEN : PARTIAL_DONE,
        .cutoff = cutoff,
        .left = mem_array(int64_t, problem->count),
        .backlogs = mem_array(struct partial_backlog, problem_ports(problem))};
    for (uint32_t i = 0; i < problem->count; i++)
        set_left(partial, i, problem->entries[i].time);
    return partial;
}

void partial_schedule_destroy(struct partial_schedule *partial)
{
    if (!partial)
        return;
    for (size_t day = 0; day < partial->day_count; day++)
        free(partial->days[day].entries);
    free(partial->days);
    free(partial->left);
    free(partial->backlogs);
    free(partial);
}

/* Serves each entry of `day` for `time`. A negative time undoes that. */
static void serve(struct partial_schedule *partial, const struct partial_day *day, int64_t time)
{
    for (uint32_t i = 0; i < day->count; i++)
        set_left(partial, day->entries[i], partial->left[day->entries[i]] - time);
}

static nanobits largest_amount(const struct partial_schedule *partial)
{
    nanobits largest = 0;
    for (uint32_t port = 0; port < problem_ports(partial->problem); port++)
        largest = MAX(largest, partial->backlogs[port].amount);
    return largest;
}

/* Returns when the packet switch would finish the rest, if no further day followed. */
static int64_t packet_time(const struct partial_schedule *partial)
{
    if (!partial->problem->packet_rate)
        return partial->unfinished ? NEVER : 0;
    return nanobits_time(largest_amount(partial), partial->problem->packet_rate);
}

int64_t partial_schedule_next_day_end(const struct partial_schedule *partial)
{
    const struct problem *problem = partial->problem;
    nanobits missed = (nanobits)(partial->total + problem->optics.night) * problem->rate;
    return nanobits_time(largest_amount(partial) + missed, problem->rate + problem->packet_rate);
}

/* Returns a lower bound for any schedule that starts with these days and then has no multicast. */
static int64_t earliest_end(const struct partial_schedule *partial)
{
    const struct problem *problem = partial->problem;
    if (problem->packet_rate)
        return clock_min(packet_time(partial), partial_schedule_next_day_end(partial));
    int64_t longest = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++) {
        const struct partial_backlog *backlog = &partial->backlogs[port];
        longest = MAX(longest, backlog->time + backlog->count * problem->optics.night);
    }
    return partial->total + longest;
}

void partial_schedule_close(struct partial_schedule *partial)
{
    if (partial->state != PARTIAL_OPEN)
        return;
    int64_t end = packet_time(partial);
    partial->total = MAX(partial->total, end);
    partial->state = partial->total > OPTICS_TIME_MAX    ? PARTIAL_TOO_LONG
                     : partial->total >= partial->cutoff ? PARTIAL_CUT_OFF
                                                         : PARTIAL_DONE;
}

/* Returns the least duration of `day`, from `shortest` on, at whose end the packet switch has
 * finished too. If there is none, it returns the day's full duration. */
static int64_t time_needed(struct partial_schedule *partial, const struct partial_day *day,
                           int64_t shortest)
{
    int64_t day_start = partial->total + partial->problem->optics.night, enough = day->duration;
    for (int64_t time = enough - 1; shortest < enough; time = shortest + (enough - shortest) / 2) {
        serve(partial, day, time);
        if (packet_time(partial) <= day_start + time)
            enough = time;
        else
            shortest = time + 1;
        serve(partial, day, -time);
    }
    return enough;
}

/* Returns a copy of `day` with only its unfinished entries. */
static struct partial_day useful_part(const struct partial_schedule *partial,
                                      const struct partial_day *day)
{
    struct partial_day part = {.duration = day->duration,
                               .entries = mem_array(uint32_t, day->count)};
    for (uint32_t i = 0; i < day->count; i++)
        if (day->entries[i] != NO_ENTRY && partial->left[day->entries[i]] > 0)
            part.entries[part.count++] = day->entries[i];
    part.entries = mem_resize(part.entries, part.count, sizeof *part.entries);
    return part;
}

static void append(struct partial_schedule *partial, const struct partial_day *proposal,
                   int64_t shortest)
{
    const struct problem *problem = partial->problem;
    if (packet_time(partial) <= partial->total + problem->optics.night + shortest) {
        partial_schedule_close(partial);
        return;
    }
    struct partial_day day = useful_part(partial, proposal);
    if (problem->packet_rate)
        day.duration = time_needed(partial, &day, shortest);
    serve(partial, &day, day.duration);
    *mem_append(partial->days, partial->day_count) = day;
    partial->total += problem->optics.night + day.duration;
    if (packet_time(partial) <= partial->total || partial->total > OPTICS_TIME_MAX)
        partial_schedule_close(partial);
    else if (partial->day_count == partial_schedule_days_max(problem))
        partial->state = PARTIAL_TOO_MANY_DAYS;
    else if (partial->cutoff != NEVER && earliest_end(partial) >= partial->cutoff)
        partial->state = PARTIAL_CUT_OFF;
    if (problem->count >= ENTRIES_WORTH_PROGRESS && problem->progress)
        problem->progress("planning", problem->count - partial->unfinished, problem->count);
}

void partial_schedule_add_whole(struct partial_schedule *partial, const struct partial_day *day)
{
    if (partial->state == PARTIAL_OPEN)
        append(partial, day, day->duration);
}

static int64_t longest_left(const struct partial_schedule *partial, const struct partial_day *day)
{
    int64_t longest = 0;
    for (uint32_t i = 0; i < day->count; i++)
        if (day->entries[i] != NO_ENTRY)
            longest = MAX(longest, partial->left[day->entries[i]]);
    return longest;
}

void partial_schedule_add(struct partial_schedule *partial, const struct partial_day *day)
{
    struct partial_day piece = *day;
    int64_t rest = longest_left(partial, day);
    for (rest = MIN(rest, day->duration); rest > 0 && partial->state == PARTIAL_OPEN;
         rest -= piece.duration) {
        piece.duration = MIN(rest, partial->problem->longest_day);
        append(partial, &piece, 1);
    }
}

struct partial_schedule *partial_schedule_keep_better(struct partial_schedule *incumbent,
                                                      struct partial_schedule *other)
{
    bool wins = !incumbent || (other->state == PARTIAL_DONE && (incumbent->state != PARTIAL_DONE ||
                                                                other->total < incumbent->total));
    partial_schedule_destroy(wins ? incumbent : other);
    return wins ? other : incumbent;
}

bool partial_day_has_multicast(const struct problem *problem, const struct partial_day *day)
{
    for (uint32_t i = 1; i < day->count; i++)
        if (problem->entries[day->entries[i]].port[ROW] ==
            problem->entries[day->entries[i - 1]].port[ROW])
            return true;
    return false;
}
