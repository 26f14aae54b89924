#include "falcon/core/attempts.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/home.h"
#include "falcon/exec/process.h"
#include "falcon/proto/complaint.h"

static void begin(struct attempts *attempts, struct task *task)
{
    const struct attempts_observer *observer = &attempts->observer;
    task->attempts++;
    task->output_bytes = 0;
    if (observer->started && !attempts->failed)
        attempts->failed = !observer->started(observer->context, task, &attempts->failure);
}

/* An executor that is killed by a call cannot say so. Any call that went unanswered while one hung
 * up is taken to have been there. */
void attempts_start(struct attempts *attempts, struct task *task, bool vanished)
{
    if (vanished && attempts->last_hang_up >= task->submitted_at) {
        task->attempts++;
        task->losses++;
    }
    attempts->last_activity = clock_now();
    task->wait_ns = attempts->last_activity - task->submitted_at;
    task->started_at = clock_date();
    begin(attempts, task);
}

void attempts_add_output(struct attempts *attempts, struct task *task, int fd, struct span data)
{
    const struct attempts_observer *observer = &attempts->observer;
    task->output_bytes += data.size;
    if (!attempts->failed)
        attempts->failed = !observer->wrote(observer->context, task, fd, data, &attempts->failure);
}

static void requeue(const struct attempts *attempts, struct task *task)
{
    if (attempts->observer.discard)
        attempts->observer.discard(task);
    submitter_requeue(attempts->submitter, task->seq);
}

static void report(struct attempts *attempts, struct task *task, const char *node,
                   struct task_result result)
{
    const struct attempts_observer *observer = &attempts->observer;
    task->result = result;
    if (!attempts->failed)
        attempts->failed = !observer->finished(observer->context, task, node, &attempts->failure);
}

static void conclude(struct attempts *attempts, struct task *task, const char *node,
                     struct task_result result)
{
    if (result.exit && task->attempts - task->losses <= attempts->rules.retries &&
        !submitter_is_closed(attempts->submitter)) {
        requeue(attempts, task);
        return;
    }
    submitter_finish(attempts->submitter, task->seq);
    report(attempts, task, node, result);
}

void attempts_end(struct attempts *attempts, struct task *task, const char *node,
                  struct task_result result)
{
    attempts->last_activity = clock_now();
    conclude(attempts, task, node, result);
}

/* The start is by the executor's calendar. Where that is wrong, it is still known to lie between
 * the submission and the result. `calendar_lead` is ours, over the clock. */
static void conclude_call(struct attempts *attempts, struct task *task, const char *node,
                          enum message_cause cause, const struct call_result *result,
                          int64_t calendar_lead)
{
    int64_t latest = attempts->last_activity - result->run_ns - task->submitted_at;
    task->wait_ns = MAX(0, MIN(result->started_at - calendar_lead - task->submitted_at, latest));
    task->started_at = task->submitted_at + task->wait_ns + calendar_lead;
    if (result->data.size)
        attempts_add_output(attempts, task, result->exit ? STDERR_FILENO : STDOUT_FILENO,
                            result->data);
    conclude(attempts, task, node,
             (struct task_result){.cause = cause,
                                  .exit = result->exit,
                                  .signal = cause == CAUSE_TIMED_OUT ? SIGTERM : 0,
                                  .run_ns = result->run_ns});
}

void attempts_end_call(struct attempts *attempts, struct task *task, const char *node,
                       enum message_cause cause, const struct call_result *result)
{
    attempts->last_activity = clock_now();
    conclude_call(attempts, task, node, cause, result, clock_date() - attempts->last_activity);
}

void attempts_take_results(struct attempts *attempts, const struct call_keys *keys,
                           const struct wire_packet *packet, int64_t now)
{
    struct span name;
    struct span results;
    if (!wire_has_results(packet) || !call_results_open(keys, packet, &name, &results))
        return;
    char *node = escape_to_name(name);
    int64_t calendar_lead = clock_date() - now;
    for (struct call_result result; call_results_next(&results, &result);) {
        struct task *task = submitter_claim_loose(attempts->submitter, result.serial);
        if (!task)
            continue;
        attempts->last_activity = now;
        begin(attempts, task);
        conclude_call(attempts, task, node, CAUSE_EXITED, &result, calendar_lead);
    }
    free(node);
}

void attempts_decline(struct attempts *attempts, struct task *task)
{
    attempts->last_activity = clock_now();
    task->attempts--;
    requeue(attempts, task);
}

void attempts_lose(struct attempts *attempts, struct task *task, const char *node,
                   const char *reason)
{
    attempts->last_activity = clock_now();
    if (++task->losses >= ATTEMPTS_LOSSES_MAX || attempts->rules.at_most_once ||
        submitter_is_closed(attempts->submitter)) {
        submitter_finish(attempts->submitter, task->seq);
        report(attempts, task, node, (struct task_result){.lost = true, .exit = -1});
        return;
    }
    char *text = mem_printf("task %" PRIu64 " lost its executor on %s (%s), and is queued again",
                            task->seq, node, reason);
    attempts->observer.warn(attempts->observer.context, text);
    free(text);
    requeue(attempts, task);
}

void attempts_refuse(struct attempts *attempts, struct task *task, const char *why)
{
    char *complaint = complaint_line(why);
    attempts_start(attempts, task, false);
    attempts_add_output(attempts, task, STDERR_FILENO, span_of(complaint));
    free(complaint);
    report(attempts, task, home_host(),
           (struct task_result){.cause = CAUSE_NOT_STARTED, .exit = PROCESS_CANNOT_RUN});
}

void attempts_explain_wait(struct attempts *attempts, const struct task *task)
{
    uint64_t tags = task->placement.tags;
    size_t told = MIN(attempts->explained_count, ARRAY_LENGTH(attempts->explained));
    for (size_t i = 0; i < told; i++)
        if (attempts->explained[i] == tags)
            return;
    attempts->explained[attempts->explained_count++ % ARRAY_LENGTH(attempts->explained)] = tags;
    struct buf text = {0};
    buf_printf(&text, "task %" PRIu64 " waits, as no free executor ", task->seq);
    if (task->required.size)
        buf_add_text(&text, "has");
    else
        buf_add_text(&text, "runs functions; upgrade falcon-exec");
    for (struct span rest = buf_span(&task->required), tag; words_next(&rest, &tag);)
        buf_printf(&text, " --provide %s", tag.data);
    attempts->observer.warn(attempts->observer.context, buf_text(&text));
    buf_free(&text);
}
