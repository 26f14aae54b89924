#include "a2a/mpi/durations.h"

#include <sys/param.h>

/* A plan that was left is tried again after this many calls, in case the cause has passed. */
enum { RETRY_INTERVAL = 63 };

/* MPI's own method may be better than pairwise exchange, so it is timed after this many calls by
 * the plan, even if those went as predicted. */
enum { COMPARE_AFTER = 64 };

/* Other traffic and first connections only add time, so the fastest of the last calls counts. */
static double slowdown_of(const struct durations_series *series)
{
    if (series->count < DURATIONS_LENGTH)
        return 1;
    double least = series->slowdowns[0];
    for (uint32_t i = 1; i < DURATIONS_LENGTH; i++)
        least = MIN(least, series->slowdowns[i]);
    return least;
}

enum durations_choice durations_choose(struct durations *durations, struct forecast forecast,
                                       uint64_t block, bool in_place)
{
    struct durations_class *class = &durations->classes[in_place][63 - __builtin_clzll(block)];
    const struct timing predicted[] = {
        [DURATIONS_PLAN] = forecast.plan, [DURATIONS_OWN] = forecast.pairwise};
    double expected_s[DURATIONS_METHODS];
    for (uint32_t i = 0; i < DURATIONS_METHODS; i++)
        expected_s[i] = timing_seconds(predicted[i], block) * slowdown_of(&class->series[i]);
    bool follows = expected_s[DURATIONS_PLAN] <= expected_s[DURATIONS_OWN] ||
                   class->calls_since_plan == RETRY_INTERVAL;
    follows &= class->series[DURATIONS_PLAN].count < COMPARE_AFTER ||
               class->series[DURATIONS_OWN].count >= DURATIONS_LENGTH;
    class->calls_since_plan = follows ? 0 : class->calls_since_plan + 1;
    enum durations_method method = follows ? DURATIONS_PLAN : DURATIONS_OWN;
    durations->pending = &class->series[method];
    durations->pending_s = timing_seconds(predicted[method], block);
    if (follows)
        return DURATIONS_FOLLOW;
    return durations->pending->count < DURATIONS_LENGTH ? DURATIONS_COMPARE : DURATIONS_LEAVE;
}

void durations_record(struct durations *durations, uint64_t elapsed_ns)
{
    struct durations_series *series = durations->pending;
    if (series)
        series->slowdowns[series->count++ % DURATIONS_LENGTH] =
            (double)elapsed_ns * 1e-9 / durations->pending_s;
    durations->pending = NULL;
}
