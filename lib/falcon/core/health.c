#include "falcon/core/health.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/escape.h"

#define REST_FIRST (4 * SECOND)
#define REST_LONGEST (600 * SECOND)

/* A retry waits this long for another node, and then runs where it can. */
#define PREFERENCE_LONGEST (2 * SECOND)

/* If no task has ended well anywhere by then, a rested executor is named all the same. */
#define NAMING_DELAY SECOND

/* How long a job waits for a second executor, if every task has failed on the first. */
#define SECOND_OPINION_LONGEST (300 * SECOND)

/* How long it waits for the rest, if most executors cannot start its tasks and none can. */
#define MINORITY_LONGEST (2 * SECOND)

/* The chance with which a sound executor is rested at some time in a job. */
#define FALSE_ALARMS 1e-3

enum {
    STREAK_MIN = 3,
    LONE_STREAK_MIN = 8,  /* where there is no other executor's record to compare with */
    STREAK_MAX = 16,      /* a longer one is no more evidence, as running tasks may yet fail too */
    UNREACHABLE_MAX = 15, /* which takes longer than connecting after an outage does */
    WITNESSES = 3,        /* a task that so many sound nodes cannot start is itself to blame */
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_EXECUTOR(name)                                                                    \
    for (struct executor_health *name = LIST_FIRST(&health->executors); name;                      \
         name = LIST_NEXT(name, link))
// NOLINTEND(bugprone-macro-parentheses)

void health_free(struct health *health)
{
    for (struct executor_health *each = LIST_FIRST(&health->executors), *next = NULL; each;
         each = next) {
        next = LIST_NEXT(each, link);
        free(each->node);
        free(each->last_complaint);
        buf_free(&each->provided);
        free(each);
    }
    idmap_free(&health->by_id);
    census_free(&health->census);
}

struct executor_health *health_of(struct health *health, const struct message *hello)
{
    struct executor_health *executor = idmap_get(&health->by_id, hello->executor);
    if (executor)
        return executor;
    executor = mem_new(struct executor_health);
    executor->node =
        escape_to_name((struct span){hello->node.data, MIN(hello->node.size, PLACEMENT_NAME_MAX)});
    buf_add(&executor->provided, hello->tags);
    idmap_put(&health->by_id, hello->executor, executor);
    LIST_INSERT_HEAD(&health->executors, executor, link);
    return executor;
}

/* A broken node fails faster than a sound one succeeds, so a task that still runs elsewhere counts
 * as one that has not failed. */
static bool fails_improbably(const struct health *health, const struct executor_health *executor)
{
    if (executor->failure_streak < STREAK_MIN)
        return false;
    uint64_t others = health->started - executor->started;
    double rate = (double)(health->failed - executor->failed + 1) / (double)(others + 2);
    double chance = (double)(executor->ran - executor->failure_streak + 1);
    for (unsigned i = 0; i < MIN(executor->failure_streak, STREAK_MAX); i++)
        chance *= rate;
    return others && chance < FALSE_ALARMS;
}

static bool is_suspect(const struct health *health, const struct executor_health *executor)
{
    return !health->is_private &&
           (executor->unable_streak >= STREAK_MIN || fails_improbably(health, executor));
}

static bool is_rested(const struct health *health, const struct executor_health *executor,
                      int64_t now)
{
    return now < executor->rested_until && is_suspect(health, executor);
}

static bool rest_if_suspect(struct health *health, struct executor_health *executor, int64_t now)
{
    if (now < executor->rested_until || !is_suspect(health, executor))
        return false;
    executor->rested_at = now;
    executor->rested_until = now + clock_backoff(REST_FIRST, 2 * executor->rests++, REST_LONGEST);
    if (!executor->is_named)
        health->next_naming = now;
    return true;
}

static bool is_alone(const struct health *health, const struct executor_health *executor)
{
    return health->started == executor->started;
}

static int64_t second_opinion_time(const struct health *health)
{
    return health->queue_timeout_ns ? MIN(health->queue_timeout_ns / 2, SECOND_OPINION_LONGEST)
                                    : SECOND_OPINION_LONGEST;
}

/* A broken node is often the only one that is free. */
static bool fails_alone(const struct health *health, const struct executor_health *executor,
                        int64_t now)
{
    return is_alone(health, executor) && executor->failure_streak == executor->ran &&
           executor->failed_tasks >= LONE_STREAK_MIN &&
           (!health->lone_suspect || now - health->lone_since < second_opinion_time(health));
}

bool health_note_end(struct health *health, struct executor_health *executor, int64_t now,
                     bool failed, bool is_retry)
{
    health->ran++;
    executor->ran++;
    executor->unable_streak = 0;
    if (!failed) {
        executor->failure_streak = executor->rests = 0;
        executor->rested_until = 0;
        return false;
    }
    health->failed++;
    executor->failed++;
    executor->failure_streak++;
    executor->failed_tasks += !is_retry;
    return rest_if_suspect(health, executor, now) ||
           (executor->failed_tasks == LONE_STREAK_MIN && fails_alone(health, executor, now));
}

bool health_note_unable(struct health *health, struct executor_health *executor, int64_t now,
                        int exit, struct span complaint)
{
    health->started--;
    executor->started--;
    executor->unable_streak++;
    executor->last_exit = exit;
    free(executor->last_complaint);
    executor->last_complaint =
        escape_to_name((struct span){complaint.data, span_find(complaint, '\n')});
    return rest_if_suspect(health, executor, now);
}

static bool was_unable(const struct task *task, const struct executor_health *executor)
{
    for (size_t i = 0; task->setbacks && i < task->setbacks->unable_count; i++)
        if (task->setbacks->unable[i] == executor)
            return true;
    return false;
}

/* Counts distinct nodes, as far as WITNESSES. Start from {0}. */
struct witnesses {
    const char *nodes[WITNESSES];
    size_t count;
};

static void add_witness(struct witnesses *witnesses, const struct executor_health *executor)
{
    for (size_t i = 0; i < witnesses->count; i++)
        if (strcmp(witnesses->nodes[i], executor->node) == 0)
            return;
    if (witnesses->count < WITNESSES)
        witnesses->nodes[witnesses->count++] = executor->node;
}

static bool is_to_blame(const struct task *task)
{
    struct witnesses witnesses = {0};
    for (size_t i = 0; i < task->setbacks->unable_count; i++)
        if (task->setbacks->unable[i]->ran)
            add_witness(&witnesses, task->setbacks->unable[i]);
    return witnesses.count == WITNESSES;
}

static bool is_present(const struct executor_health *executor)
{
    return executor->sessions && !executor->is_draining;
}

/* A rest may be undeserved, if tasks that nobody can start came in a row. So a task that would
 * otherwise fail still tries a few rested executors, and any that has started others. */
static bool is_worth_trying(const struct health *health, int64_t now, const struct task *task,
                            const struct executor_health *executor, bool is_last_resort)
{
    if (was_unable(task, executor) ||
        !placement_is_met(buf_span(&task->required), buf_span(&executor->provided)))
        return false;
    return !is_rested(health, executor, now) ||
           (is_last_resort && (executor->started || task->setbacks->unable_count < WITNESSES));
}

static const struct census_list *list_executors(struct health *health, int64_t now,
                                                const struct task *task)
{
    return census_look_up(&health->census, now, task->placement.tags & ~PLACEMENT_FUNCTIONS);
}

/* Whether some executor but `asking` might run the task. True while that is not known. */
static bool has_alternative(struct health *health, int64_t now, const struct task *task,
                            const struct executor_health *asking, bool *is_known)
{
    *is_known = true;
    if (health->is_private)
        return false;
    bool is_last_resort = was_unable(task, asking);
    FOR_EACH_EXECUTOR (each)
        if (each != asking && is_present(each) &&
            is_worth_trying(health, now, task, each, is_last_resort))
            return true;
    const struct census_list *listed = list_executors(health, now, task);
    *is_known = listed != NULL;
    size_t others = 0;
    for (size_t i = 0; listed && i < listed->count; i++) {
        const struct executor_health *each = idmap_get(&health->by_id, listed->ids[i]);
        others +=
            !each || (each != asking && is_worth_trying(health, now, task, each, is_last_resort));
    }
    bool is_walled_off = task->setbacks && task->setbacks->unreachable >= UNREACHABLE_MAX;
    return !listed || (others && !is_walled_off);
}

/* Whether the job's command seems to be mistyped, as most executors do not find it. */
static bool is_unstartable(struct health *health, int64_t now, const struct task *task)
{
    if (health->started || !health->lone_suspect || now - health->lone_since < MINORITY_LONGEST)
        return false;
    const struct census_list *listed = list_executors(health, now, task);
    struct witnesses witnesses = {0};
    size_t unable = 0;
    for (size_t i = 0; listed && i < listed->count; i++) {
        const struct executor_health *each = idmap_get(&health->by_id, listed->ids[i]);
        if (each && each->unable_streak && each->last_exit == EXIT_NOT_FOUND) {
            add_witness(&witnesses, each);
            unable++;
        }
    }
    return witnesses.count == WITNESSES && 2 * unable > listed->count;
}

static enum health_verdict avoid(struct health *health, int64_t now,
                                 const struct executor_health *executor)
{
    if (!health->lone_suspect && is_alone(health, executor)) {
        health->lone_suspect = executor;
        health->lone_since = now;
    }
    return HEALTH_AVOID;
}

/* Another executor on the same node is no change, unless the job knows no other node. */
static bool failed_there(const struct health *health, const struct task *task,
                         const struct executor_health *executor)
{
    const struct executor_health *last = task->setbacks ? task->setbacks->last_failure : NULL;
    if (!last || last == executor)
        return last != NULL;
    FOR_EACH_EXECUTOR (each)
        if (is_present(each) && strcmp(each->node, last->node) != 0)
            return strcmp(executor->node, last->node) == 0;
    return false;
}

enum health_verdict health_judge(struct health *health, int64_t now, const struct task *task,
                                 const struct executor_health *executor)
{
    bool is_known = true;
    bool unable = was_unable(task, executor);
    if (unable && is_to_blame(task))
        return HEALTH_HOPELESS;
    if (unable || is_rested(health, executor, now) || fails_alone(health, executor, now)) {
        if (is_unstartable(health, now, task) ||
            !has_alternative(health, now, task, executor, &is_known))
            return unable ? HEALTH_HOPELESS : HEALTH_GRANT;
        return is_known ? avoid(health, now, executor) : HEALTH_PREFER_ANOTHER;
    }
    if (!failed_there(health, task, executor))
        return HEALTH_GRANT;
    bool waits =
        now - task->setbacks->last_failure_at < PREFERENCE_LONGEST || is_suspect(health, executor);
    return waits && has_alternative(health, now, task, executor, &is_known) ? HEALTH_PREFER_ANOTHER
                                                                            : HEALTH_GRANT;
}

static bool has_sound_peer(const struct health *health, const struct executor_health *executor,
                           int64_t now)
{
    bool has_waited = now - executor->rested_at >= NAMING_DELAY;
    FOR_EACH_EXECUTOR (each)
        if (!is_suspect(health, each) && (has_waited ? each->started : each->ran) > each->failed)
            return true;
    return false;
}

static char *name_lone_suspect(struct health *health)
{
    const struct executor_health *executor = health->lone_suspect;
    health->lone_is_named = true;
    if (!is_alone(health, executor))
        return NULL;
    if (executor->unable_streak)
        return mem_printf("waiting for another executor, as the node %s could not start a task: %s",
                          executor->node, executor->last_complaint);
    return mem_printf("waiting up to %g s for another executor, as all %u tasks so far have failed "
                      "on the node %s",
                      clock_seconds(second_opinion_time(health)), executor->failed_tasks,
                      executor->node);
}

char *health_take_warning(struct health *health, int64_t now)
{
    if (health->lone_suspect && !health->lone_is_named && now - health->lone_since >= NAMING_DELAY)
        return name_lone_suspect(health);
    if (!health->next_naming || now < health->next_naming)
        return NULL;
    bool pending = false;
    FOR_EACH_EXECUTOR (each) {
        if (each->is_named || !is_rested(health, each, now))
            continue;
        pending = true;
        if (!has_sound_peer(health, each, now))
            continue;
        each->is_named = true;
        return each->unable_streak
                   ? mem_printf(
                         "the node %s is rested, as it could not start %u tasks in a row: %s",
                         each->node, each->unable_streak, each->last_complaint)
                   : mem_printf("the node %s is rested, as %u tasks in a row have failed there, "
                                "and few elsewhere",
                                each->node, each->failure_streak);
    }
    health->next_naming = pending ? now + MILLISECOND : 0;
    return NULL;
}
