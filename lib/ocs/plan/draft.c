#include "ocs/plan/draft.h"

#include <sys/param.h>

#include "base/mem.h"
#include "io/status_line.h"

enum {
    /* With both of these, a schedule's file stays under a gigabyte. */
    DAYS_MAX = 1 << 20,
    CELLS_MAX = 1 << 27, /* days times ports */

    ENTRIES_WORTH_PROGRESS = 20000,
};

size_t draft_days_max(const struct problem *problem)
{
    return MIN(DAYS_MAX, CELLS_MAX / MAX(problem->ports, 1));
}

static nanobits amount_left(const struct draft *draft, uint32_t index)
{
    const struct entry *entry = &draft->problem->entries[index];
    if (draft->left[index] <= 0 || !draft->problem->packet_rate)
        return 0;
    return nanobits_of(entry->bytes) -
           (nanobits)(entry->time - draft->left[index]) * draft->problem->rate;
}

static void set_left(struct draft *draft, uint32_t index, int64_t left)
{
    int64_t before = draft->left[index];
    nanobits amount_before = amount_left(draft, index);
    draft->left[index] = left;
    uint32_t opened = (uint32_t)((left > 0) - (before > 0));
    draft->unfinished += opened;
    for (int side = 0; side < SIDES; side++) {
        struct backlog *backlog = &draft->backlogs[draft->problem->entries[index].line[side]];
        backlog->time += MAX(left, 0) - MAX(before, 0);
        backlog->count += opened;
        backlog->amount += amount_left(draft, index) - amount_before;
    }
}

struct draft *draft_create(const struct problem *problem, int64_t to_beat)
{
    struct draft *draft = mem_new(struct draft);
    *draft = (struct draft){.problem = problem,
                            .state = problem->count ? DRAFT_OPEN : DRAFT_DONE,
                            .to_beat = to_beat,
                            .left = mem_array(int64_t, problem->count),
                            .backlogs = mem_array(struct backlog, problem_lines(problem))};
    for (uint32_t i = 0; i < problem->count; i++)
        set_left(draft, i, problem->entries[i].time);
    return draft;
}

void draft_destroy(struct draft *draft)
{
    if (!draft)
        return;
    for (size_t day = 0; day < draft->day_count; day++)
        free(draft->days[day].entries);
    free(draft->days);
    free(draft->left);
    free(draft->backlogs);
    free(draft);
}

/* A negative time takes it back. */
static void serve(struct draft *draft, const struct day *day, int64_t time)
{
    for (uint32_t i = 0; i < day->count; i++)
        set_left(draft, day->entries[i], draft->left[day->entries[i]] - time);
}

static nanobits largest_amount(const struct draft *draft)
{
    nanobits largest = 0;
    for (uint32_t line = 0; line < problem_lines(draft->problem); line++)
        largest = MAX(largest, draft->backlogs[line].amount);
    return largest;
}

/* When all would be over, if no day followed. */
static int64_t packet_time(const struct draft *draft)
{
    if (!draft->problem->packet_rate)
        return draft->unfinished ? NEVER : 0;
    return nanobits_time(largest_amount(draft), draft->problem->packet_rate);
}

int64_t draft_earliest_dusk(const struct draft *draft)
{
    const struct problem *problem = draft->problem;
    nanobits missed = (nanobits)(draft->total + problem->optics.night) * problem->rate;
    return nanobits_time(largest_amount(draft) + missed, problem->rate + problem->packet_rate);
}

/* No later than any schedule that starts with these days, and has no multicast after them. */
static int64_t earliest_end(const struct draft *draft)
{
    const struct problem *problem = draft->problem;
    if (problem->packet_rate)
        return clock_min(packet_time(draft), draft_earliest_dusk(draft));
    int64_t longest = 0;
    for (uint32_t line = 0; line < problem_lines(problem); line++) {
        const struct backlog *backlog = &draft->backlogs[line];
        longest = MAX(longest, backlog->time + backlog->count * problem->optics.night);
    }
    return draft->total + longest;
}

void draft_close(struct draft *draft)
{
    if (draft->state != DRAFT_OPEN)
        return;
    int64_t end = packet_time(draft);
    draft->total = MAX(draft->total, end);
    draft->state = draft->total > OPTICS_TIME_MAX   ? DRAFT_TOO_LONG
                   : draft->total >= draft->to_beat ? DRAFT_BEATEN
                                                    : DRAFT_DONE;
}

/* The least of the day, from `shortest` on, after which the packet switch is through as well. */
static int64_t time_needed(struct draft *draft, const struct day *day, int64_t shortest)
{
    int64_t dawn = draft->total + draft->problem->optics.night, enough = day->duration;
    for (int64_t time = enough - 1; shortest < enough; time = shortest + (enough - shortest) / 2) {
        serve(draft, day, time);
        if (packet_time(draft) <= dawn + time)
            enough = time;
        else
            shortest = time + 1;
        serve(draft, day, -time);
    }
    return enough;
}

/* A copy with only the entries that are unfinished. */
static struct day useful_part(const struct draft *draft, const struct day *day)
{
    struct day part = {day->duration, 0, mem_array(uint32_t, day->count)};
    for (uint32_t i = 0; i < day->count; i++)
        if (day->entries[i] != NO_ENTRY && draft->left[day->entries[i]] > 0)
            part.entries[part.count++] = day->entries[i];
    part.entries = mem_resize(part.entries, part.count, sizeof *part.entries);
    return part;
}

static void append(struct draft *draft, const struct day *proposal, int64_t shortest)
{
    const struct problem *problem = draft->problem;
    if (packet_time(draft) <= draft->total + problem->optics.night + shortest) {
        draft_close(draft);
        return;
    }
    struct day day = useful_part(draft, proposal);
    if (problem->packet_rate)
        day.duration = time_needed(draft, &day, shortest);
    serve(draft, &day, day.duration);
    *mem_append(draft->days, draft->day_count) = day;
    draft->total += problem->optics.night + day.duration;
    if (packet_time(draft) <= draft->total || draft->total > OPTICS_TIME_MAX)
        draft_close(draft);
    else if (draft->day_count == draft_days_max(problem))
        draft->state = DRAFT_TOO_MANY_DAYS;
    else if (draft->to_beat != NEVER && earliest_end(draft) >= draft->to_beat)
        draft->state = DRAFT_BEATEN;
    if (problem->count >= ENTRIES_WORTH_PROGRESS)
        status_line_show("planning", problem->count - draft->unfinished, problem->count);
}

void draft_add_whole(struct draft *draft, const struct day *day)
{
    if (draft->state == DRAFT_OPEN)
        append(draft, day, day->duration);
}

static int64_t longest_left(const struct draft *draft, const struct day *day)
{
    int64_t longest = 0;
    for (uint32_t i = 0; i < day->count; i++)
        if (day->entries[i] != NO_ENTRY)
            longest = MAX(longest, draft->left[day->entries[i]]);
    return longest;
}

void draft_add(struct draft *draft, const struct day *day)
{
    struct day piece = *day;
    int64_t rest = longest_left(draft, day);
    for (rest = MIN(rest, day->duration); rest > 0 && draft->state == DRAFT_OPEN;
         rest -= piece.duration) {
        piece.duration = MIN(rest, draft->problem->longest_day);
        append(draft, &piece, 1);
    }
}

struct draft *draft_keep_better(struct draft *holder, struct draft *rival)
{
    bool wins = !holder || (rival->state == DRAFT_DONE &&
                            (holder->state != DRAFT_DONE || rival->total < holder->total));
    draft_destroy(wins ? holder : rival);
    return wins ? rival : holder;
}
