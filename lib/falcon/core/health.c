#include "falcon/core/health.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "io/escape.h"

#define REST_FIRST (4 * SECOND)
#define REST_MAX (600 * SECOND)

/* A retry waits this long for another node, and then runs where it can. */
#define PREFERENCE_TIMEOUT (2 * SECOND)

/* A rested executor is reported after this time, even if no task has yet succeeded elsewhere. */
#define WARNING_DELAY SECOND

/* How long a job waits for a second executor, if every task has failed on the first. */
#define SOLE_EXECUTOR_TIMEOUT (300 * SECOND)

/* How long a job waits for the other executors, if most cannot start its tasks and none has. */
#define MINORITY_TIMEOUT (2 * SECOND)

/* The probability that a healthy executor is rested at some time in a job. */
#define FALSE_ALARMS 1e-3

enum {
    STREAK_MIN = 3,
    LONE_STREAK_MIN = 8,  /* where there is no other executor's record to compare with */
    STREAK_MAX = 16,      /* a longer streak adds no evidence, as running tasks may yet fail too */
    UNREACHABLE_MAX = 15, /* so many tries take longer than reconnecting after an outage */
    QUORUM = 3,           /* a task that so many healthy nodes cannot start is itself at fault */
};

#define FOR_EACH_EXECUTOR(name) FOR_EACH (LIST, name, &health->executors, link)

void health_free(struct health *health)
{
    FOR_EACH_EXECUTOR (each) {
        free(each->node);
        free(each->last_diagnostic);
        buf_free(&each->provided);
        free(each);
    }
    idmap_free(&health->by_id);
    membership_free(&health->membership);
}

struct executor_health *health_of(struct health *health, int64_t now, const struct message *hello)
{
    struct executor_health *executor = idmap_get(&health->by_id, hello->executor);
    if (executor)
        return executor;
    executor = mem_new(struct executor_health);
    executor->node =
        escape_to_name((struct span){hello->node.data, MIN(hello->node.size, PLACEMENT_NAME_MAX)});
    buf_add(&executor->provided, hello->tags);
    struct span capacity = hello->data;
    if (!amounts_decode(&capacity, &executor->capacity))
        executor->capacity = (struct amounts){0};
    executor->met_at = now;
    idmap_put(&health->by_id, hello->executor, executor);
    LIST_INSERT_HEAD(&health->executors, executor, link);
    return executor;
}

/* A broken node fails faster than a healthy one succeeds, so a task that still runs elsewhere
 * counts as one that has not failed. */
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
           (executor->start_failure_streak >= STREAK_MIN || fails_improbably(health, executor));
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
    executor->rested_until = now + clock_backoff(REST_FIRST, 2 * executor->rests++, REST_MAX);
    if (!executor->is_reported)
        health->next_warning = now;
    return true;
}

static bool is_alone(const struct health *health, const struct executor_health *executor)
{
    return health->started == executor->started;
}

static int64_t sole_executor_timeout(const struct health *health)
{
    return health->queue_timeout_ns ? MIN(health->queue_timeout_ns / 2, SOLE_EXECUTOR_TIMEOUT)
                                    : SOLE_EXECUTOR_TIMEOUT;
}

/* Returns whether only this executor has run tasks, at least `count`, and has failed them all. A
 * broken node is often the only one that is free. */
static bool fails_alone(const struct health *health, const struct executor_health *executor,
                        int64_t now, unsigned count)
{
    return is_alone(health, executor) && executor->failure_streak == executor->ran &&
           executor->failed_tasks >= count &&
           (!health->lone_suspect || now - health->lone_since < sole_executor_timeout(health));
}

bool health_note_end(struct health *health, struct executor_health *executor, int64_t now,
                     bool failed, bool is_retry)
{
    executor->ran++;
    executor->start_failure_streak = 0;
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
           (executor->failed_tasks == LONE_STREAK_MIN &&
            fails_alone(health, executor, now, LONE_STREAK_MIN));
}

bool health_note_start_failure(struct health *health, struct executor_health *executor, int64_t now,
                               bool lacks_program, struct span diagnostic)
{
    health->started--;
    executor->started--;
    executor->start_failure_streak++;
    executor->lacks_program = lacks_program;
    free(executor->last_diagnostic);
    executor->last_diagnostic =
        escape_to_name((struct span){diagnostic.data, span_find(diagnostic, '\n')});
    return rest_if_suspect(health, executor, now);
}

static bool failed_to_start(const struct task_record *task, const struct executor_health *executor)
{
    for (size_t i = 0; task->failures && i < task->failures->unable_count; i++)
        if (task->failures->unable[i] == executor)
            return true;
    return false;
}

/* A set of up to QUORUM distinct nodes. Start from {0}. */
struct node_set {
    const char *names[QUORUM];
    size_t count;
};

static void add_node(struct node_set *nodes, const struct executor_health *executor)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (strcmp(nodes->names[i], executor->node) == 0)
            return;
    if (nodes->count < QUORUM)
        nodes->names[nodes->count++] = executor->node;
}

static bool is_task_at_fault(const struct task_record *task)
{
    struct node_set nodes = {0};
    for (size_t i = 0; i < task->failures->unable_count; i++)
        if (task->failures->unable[i]->ran)
            add_node(&nodes, task->failures->unable[i]);
    return nodes.count == QUORUM;
}

static bool is_present(const struct executor_health *executor)
{
    return executor->sessions && !executor->is_draining;
}

static bool is_large_enough(const struct executor_health *executor, int64_t now,
                            const struct amounts *needs)
{
    struct amounts capacity = executor->capacity;
    capacity.time_ns = MAX(capacity.time_ns - (now - executor->met_at), 0);
    return !needs || amounts_fit(needs, &capacity);
}

/* A healthy executor is rested too if it gets several tasks in a row that nobody can start. So a
 * task that would otherwise fail still tries a few rested executors, and any that has started
 * others. */
static bool is_worth_trying(const struct health *health, int64_t now,
                            const struct task_record *task, const struct executor_health *executor,
                            bool is_last_resort)
{
    if (failed_to_start(task, executor) || !is_large_enough(executor, now, task->needs) ||
        !placement_is_met(buf_span(&task->required), buf_span(&executor->provided)))
        return false;
    return !is_rested(health, executor, now) ||
           (is_last_resort && (executor->started || task->failures->unable_count < QUORUM));
}

static const struct membership_list *list_executors(struct health *health, int64_t now,
                                                    const struct task_record *task)
{
    return membership_look_up(&health->membership, now, task->placement.tags & ~PLACEMENT_FUNCTIONS,
                              task->needs);
}

/* Returns whether an executor other than `asking` might run the task, or true if that is
 * unknown. */
static bool has_alternative(struct health *health, int64_t now, const struct task_record *task,
                            const struct executor_health *asking, bool *is_known)
{
    *is_known = true;
    if (health->is_private)
        return false;
    bool is_last_resort = failed_to_start(task, asking);
    FOR_EACH_EXECUTOR (each)
        if (each != asking && is_present(each) &&
            is_worth_trying(health, now, task, each, is_last_resort))
            return true;
    const struct membership_list *listed = list_executors(health, now, task);
    *is_known = listed != NULL;
    size_t others = 0;
    for (size_t i = 0; listed && i < listed->count; i++) {
        const struct executor_health *each = idmap_get(&health->by_id, listed->ids[i]);
        others +=
            !each || (each != asking && is_worth_trying(health, now, task, each, is_last_resort));
    }
    bool is_unreachable = task->failures && task->failures->unreachable >= UNREACHABLE_MAX;
    return !listed || (others && !is_unreachable);
}

/* Returns whether the job's command seems to be mistyped, as most executors cannot find or execute
 * it. */
static bool is_unstartable(struct health *health, int64_t now, const struct task_record *task)
{
    if (health->started || !health->lone_suspect || now - health->lone_since < MINORITY_TIMEOUT)
        return false;
    const struct membership_list *listed = list_executors(health, now, task);
    struct node_set nodes = {0};
    size_t unable = 0;
    for (size_t i = 0; listed && i < listed->count; i++) {
        const struct executor_health *each = idmap_get(&health->by_id, listed->ids[i]);
        if (each && each->start_failure_streak && each->lacks_program) {
            add_node(&nodes, each);
            unable++;
        }
    }
    return nodes.count == QUORUM && 2 * unable > listed->count;
}

static void note_lone_suspect(struct health *health, int64_t now,
                              const struct executor_health *executor)
{
    if (!health->lone_suspect && is_alone(health, executor)) {
        health->lone_suspect = executor;
        health->lone_since = now;
    }
}

/* Returns whether the task last failed on this executor, or on its node if the job knows
 * another. */
static bool failed_there(const struct health *health, const struct task_record *task,
                         const struct executor_health *executor)
{
    const struct executor_health *last = task->failures ? task->failures->last_failure : NULL;
    if (!last || last == executor)
        return last != NULL;
    FOR_EACH_EXECUTOR (each)
        if (is_present(each) && strcmp(each->node, last->node) != 0)
            return strcmp(executor->node, last->node) == 0;
    return false;
}

enum health_verdict health_check_claim(struct health *health, int64_t now,
                                       const struct task_record *task,
                                       const struct executor_health *executor)
{
    bool is_known = true;
    bool unable = failed_to_start(task, executor);
    if (unable && is_task_at_fault(task))
        return HEALTH_GIVE_UP;
    if (unable || is_rested(health, executor, now) ||
        fails_alone(health, executor, now, LONE_STREAK_MIN)) {
        if (is_unstartable(health, now, task) ||
            !has_alternative(health, now, task, executor, &is_known))
            return unable ? HEALTH_GIVE_UP : HEALTH_GRANT;
        if (is_known)
            note_lone_suspect(health, now, executor);
        return is_known ? HEALTH_AVOID : HEALTH_PREFER_ANOTHER;
    }
    if (!failed_there(health, task, executor))
        return HEALTH_GRANT;
    /* Only a last retry is saved for another node. Any other task that succeeds ends the wait. */
    bool is_saved = task->failures->is_last_retry && fails_alone(health, executor, now, STREAK_MIN);
    bool waits = is_saved || is_suspect(health, executor) ||
                 now - task->failures->last_failure_at < PREFERENCE_TIMEOUT;
    if (!waits || !has_alternative(health, now, task, executor, &is_known))
        return HEALTH_GRANT;
    if (is_saved)
        note_lone_suspect(health, now, executor);
    return is_saved ? HEALTH_AVOID : HEALTH_PREFER_ANOTHER;
}

static bool has_healthy_peer(const struct health *health, const struct executor_health *executor,
                             int64_t now)
{
    bool has_waited = now - executor->rested_at >= WARNING_DELAY;
    FOR_EACH_EXECUTOR (each)
        if (!is_suspect(health, each) && (has_waited ? each->started : each->ran) > each->failed)
            return true;
    return false;
}

static char *lone_suspect_warning(struct health *health)
{
    const struct executor_health *executor = health->lone_suspect;
    health->lone_is_reported = true;
    if (!is_alone(health, executor) ||
        !(executor->failure_streak || executor->start_failure_streak))
        return NULL;
    if (executor->start_failure_streak)
        return mem_printf("waiting for another executor, as the node %s could not start a task: %s",
                          executor->node, executor->last_diagnostic);
    return mem_printf("waiting up to %g s for another executor, as all %u tasks so far have failed "
                      "on the node %s",
                      clock_seconds(sole_executor_timeout(health)), executor->failed_tasks,
                      executor->node);
}

char *health_take_warning(struct health *health, int64_t now)
{
    if (health->lone_suspect && !health->lone_is_reported &&
        now - health->lone_since >= WARNING_DELAY)
        return lone_suspect_warning(health);
    if (!health->next_warning || now < health->next_warning)
        return NULL;
    bool pending = false;
    FOR_EACH_EXECUTOR (each) {
        if (each->is_reported || !is_rested(health, each, now))
            continue;
        pending = true;
        if (!has_healthy_peer(health, each, now))
            continue;
        each->is_reported = true;
        return each->start_failure_streak
                   ? mem_printf(
                         "the node %s is rested, as it could not start %u tasks in a row: %s",
                         each->node, each->start_failure_streak, each->last_diagnostic)
                   : mem_printf("the node %s is rested, as %u tasks in a row have failed there, "
                                "and few elsewhere",
                                each->node, each->failure_streak);
    }
    health->next_warning = pending ? now + MILLISECOND : 0;
    return NULL;
}
