#include "a2a/mpi/history.h"

#include <sys/param.h>

/* A plan that was left is tried again after this many calls, in case the cause has passed. */
enum { RETRY_INTERVAL = 63 };

/* Other traffic and first connections only add time, so the fastest of the last calls counts. */
static double slowdown_of(const struct history_series *series)
{
    if (series->count < HISTORY_LENGTH)
        return 1;
    double least = series->slowdowns[0];
    for (uint32_t i = 1; i < HISTORY_LENGTH; i++)
        least = MIN(least, series->slowdowns[i]);
    return least;
}

enum history_choice history_choose(struct history *history,
                                   const struct timing predicted[static HISTORY_METHODS],
                                   uint64_t block, bool in_place)
{
    struct history_class *class = &history->classes[in_place][63 - __builtin_clzll(block)];
    double expected_s[HISTORY_METHODS];
    for (uint32_t i = 0; i < HISTORY_METHODS; i++)
        expected_s[i] = timing_seconds(predicted[i], block) * slowdown_of(&class->series[i]);
    bool follows = expected_s[HISTORY_PLAN] <= expected_s[HISTORY_OWN] ||
                   class->calls_since_plan == RETRY_INTERVAL;
    class->calls_since_plan = follows ? 0 : class->calls_since_plan + 1;
    enum history_method method = follows ? HISTORY_PLAN : HISTORY_OWN;
    history->pending = &class->series[method];
    history->pending_s = timing_seconds(predicted[method], block);
    if (follows)
        return HISTORY_FOLLOW;
    return history->pending->count < HISTORY_LENGTH ? HISTORY_COMPARE : HISTORY_LEAVE;
}

void history_record(struct history *history, uint64_t elapsed_ns)
{
    struct history_series *series = history->pending;
    if (series)
        series->slowdowns[series->count++ % HISTORY_LENGTH] =
            (double)elapsed_ns * 1e-9 / history->pending_s;
    history->pending = NULL;
}
