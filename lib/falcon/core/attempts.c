#include "falcon/core/attempts.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/proto/diagnostic.h"

static void warn(const struct attempts *attempts, char *text)
{
    attempts->observer.warn(attempts->observer.context, text);
    free(text);
}

static void begin(struct attempts *attempts, struct task_record *task)
{
    const struct attempts_observer *observer = &attempts->observer;
    attempts->last_activity = attempts->now;
    if (!task->submitted_at) /* reserved room may go to a task that was never sent */
        task->submitted_at = attempts->now;
    task->wait_ns = attempts->now - task->submitted_at;
    task->started_at = attempts->now + attempts->date_offset;
    task->attempts++;
    task->output_bytes = 0;
    if (observer->started && !attempts->failed)
        attempts->failed = !observer->started(observer->context, task, &attempts->failure);
}

void attempts_start(struct attempts *attempts, struct task_record *task,
                    struct executor_health *executor)
{
    health_note_start(&attempts->health, executor);
    begin(attempts, task);
}

void attempts_add_output(struct attempts *attempts, struct task_record *task, int fd,
                         struct span data)
{
    const struct attempts_observer *observer = &attempts->observer;
    task->output_bytes += data.size;
    if (!attempts->failed)
        attempts->failed = !observer->wrote(observer->context, task, fd, data, &attempts->failure);
}

static void requeue(const struct attempts *attempts, struct task_record *task)
{
    if (attempts->observer.discard)
        attempts->observer.discard(task);
    submitter_requeue(attempts->submitter, task->seq);
}

static void report(struct attempts *attempts, struct task_record *task, const char *node,
                   struct task_result result)
{
    const struct attempts_observer *observer = &attempts->observer;
    task_forget_failures(task);
    task_stdin_drop_block(task->input);
    task->result = result;
    if (!attempts->failed)
        attempts->failed = !observer->finished(observer->context, task, node, &attempts->failure);
}

static void finish(struct attempts *attempts, struct task_record *task, const char *node,
                   struct task_result result)
{
    submitter_finish(attempts->submitter, task->seq);
    report(attempts, task, node, result);
}

static uint64_t counted_attempts(const struct task_record *task)
{
    return task->attempts - task->losses - task->node_failures;
}

static bool has_retry_left(const struct attempts *attempts, const struct task_record *task)
{
    return counted_attempts(task) <= attempts->rules.retries &&
           !submitter_is_closed(attempts->submitter);
}

static bool may_run_again(const struct attempts *attempts)
{
    return !attempts->rules.at_most_once && !submitter_is_closed(attempts->submitter);
}

void attempts_fail_worker(struct attempts *attempts, const char *node, struct span why)
{
    if (!attempts->failed)
        error_input(&attempts->failure, "on %s, %.*s", node, (int)why.size, why.data);
    attempts->failed = true;
}

/* A task that could not start says why on its stderr, as it would under a shell. */
void attempts_give_up(struct attempts *attempts, struct task_record *task)
{
    struct task_failures *failures = task->failures;
    attempts->last_activity = attempts->now;
    task->node_failures--;
    failures->unable_count = 0;
    attempts_add_output(attempts, task, STDERR_FILENO, buf_span(&failures->diagnostic));
    if (has_retry_left(attempts, task)) {
        requeue(attempts, task);
        return;
    }
    if (task->is_for_worker) /* every other task would start it again, and fail alike */
        attempts_fail_worker(attempts, failures->node,
                             diagnostic_text(buf_span(&failures->diagnostic)));
    finish(attempts, task, failures->node,
           (struct task_result){.cause = CAUSE_NOT_STARTED, .exit = failures->exit});
}

static bool end_unstarted(struct attempts *attempts, struct task_record *task,
                          struct executor_health *executor, const struct attempts_outcome *outcome)
{
    struct task_failures *failures = task_failures(task);
    failures->unable =
        mem_grow(failures->unable, failures->unable_count, sizeof(struct executor_health *));
    failures->unable[failures->unable_count++] = executor;
    failures->unreachable = 0;
    failures->node = executor->node;
    failures->exit = outcome->result.exit;
    failures->diagnostic.size = 0;
    buf_add(&failures->diagnostic, outcome->data);
    task->node_failures++;
    bool lacks_program =
        outcome->result.exit == EXIT_NOT_FOUND || outcome->flags & MESSAGE_BAD_PROGRAM;
    bool rested = health_note_start_failure(&attempts->health, executor, attempts->now,
                                            lacks_program, outcome->data);
    if (submitter_is_closed(attempts->submitter) ||
        health_check_claim(&attempts->health, attempts->now, task, executor) == HEALTH_GIVE_UP)
        attempts_give_up(attempts, task);
    else
        requeue(attempts, task);
    return rested;
}

static void end_interrupted(struct attempts *attempts, struct task_record *task, const char *node,
                            struct task_result result)
{
    if (!may_run_again(attempts) ||
        ++task_failures(task)->interruptions >= ATTEMPTS_INTERRUPTIONS_MAX) {
        finish(attempts, task, node, result);
        return;
    }
    task->node_failures++;
    warn(attempts,
         mem_printf("task %" PRIu64 " was stopped with its executor on %s, and is queued again",
                    task->seq, node));
    requeue(attempts, task);
}

/* The executor states the start by its own wall clock. In case that clock is wrong, the start is
 * clamped to lie between the submission and the result. */
static void correct_start(const struct attempts *attempts, struct task_record *task,
                          const struct attempts_outcome *outcome)
{
    int64_t stated = outcome->started_at - attempts->date_offset - task->submitted_at;
    int64_t latest = attempts->now - outcome->result.run_ns - task->submitted_at;
    task->wait_ns = MAX(0, MIN(stated, latest));
    task->started_at = task->submitted_at + task->wait_ns + attempts->date_offset;
}

bool attempts_end(struct attempts *attempts, struct task_record *task,
                  struct executor_health *executor, const struct attempts_outcome *outcome)
{
    struct task_result result = outcome->result;
    attempts->last_activity = attempts->now;
    if (result.cause == CAUSE_NOT_STARTED)
        return end_unstarted(attempts, task, executor, outcome);
    if (outcome->started_at)
        correct_start(attempts, task, outcome);
    bool is_error = result.exit && !(attempts->observer.keeps_result_apart && task->is_function);
    if (outcome->data.size)
        attempts_add_output(attempts, task, is_error ? STDERR_FILENO : STDOUT_FILENO,
                            outcome->data);
    if (outcome->flags & MESSAGE_INTERRUPTED) {
        end_interrupted(attempts, task, executor->node, result);
        return false;
    }
    bool rested = health_note_end(&attempts->health, executor, attempts->now, result.exit != 0,
                                  task->failures && task->failures->last_failure);
    if (result.exit && has_retry_left(attempts, task) && !(outcome->flags & MESSAGE_STILL_RUNS)) {
        task_failures(task)->last_failure = executor;
        task->failures->last_failure_at = attempts->now;
        task->failures->is_last_retry = counted_attempts(task) == attempts->rules.retries;
        requeue(attempts, task);
    } else {
        finish(attempts, task, executor->node, result);
    }
    return rested;
}

void attempts_decline(struct attempts *attempts, struct task_record *task)
{
    attempts->last_activity = attempts->now;
    task->attempts--;
    requeue(attempts, task);
    submitter_take_back(attempts->submitter, task->seq);
}

void attempts_lose(struct attempts *attempts, struct task_record *task, const char *node,
                   const char *reason)
{
    attempts->last_activity = attempts->now;
    if (++task->losses - task->excused_losses >= ATTEMPTS_LOSSES_MAX || !may_run_again(attempts)) {
        finish(attempts, task, node, (struct task_result){.lost = true, .exit = -1});
        return;
    }
    warn(attempts, mem_printf("task %" PRIu64 " lost its executor on %s (%s), and is queued again",
                              task->seq, node, reason));
    requeue(attempts, task);
}

void attempts_refuse(struct attempts *attempts, struct task_record *task, const char *node,
                     const char *program, const char *why)
{
    begin(attempts, task);
    AUTO_FREE char *line = diagnostic_line(program, why);
    attempts_add_output(attempts, task, STDERR_FILENO, span_of(line));
    report(attempts, task, node,
           (struct task_result){.cause = CAUSE_NOT_STARTED, .exit = EXIT_CANNOT_RUN});
}

void attempts_describe_demands(const struct task_record *task, struct buf *out)
{
    const char *separator = task->needs ? ", and " : "";
    if (task->needs)
        amounts_describe(task->needs, out);
    for (struct span rest = buf_span(&task->required), tag; words_next(&rest, &tag);
         separator = " ")
        buf_printf(out, "%s--provide %s", separator, tag.data);
}

void attempts_explain_misfit(const struct attempts *attempts, const struct task_record *task)
{
    struct buf text = {0};
    buf_printf(&text, "task %" PRIu64 " waits, as no executor has ", task->seq);
    attempts_describe_demands(task, &text);
    warn(attempts, buf_text(&text));
}

void attempts_explain_wait(struct attempts *attempts, const struct task_record *task)
{
    uint64_t tags = task->placement.tags;
    size_t told = MIN(attempts->explained_count, ARRAY_LENGTH(attempts->explained));
    for (size_t i = 0; i < told; i++)
        if (attempts->explained[i] == tags)
            return;
    attempts->explained[attempts->explained_count++ % ARRAY_LENGTH(attempts->explained)] = tags;
    struct buf text = {0};
    buf_printf(&text, "task %" PRIu64 " waits, as no free executor has ", task->seq);
    attempts_describe_demands(task, &text);
    warn(attempts, buf_text(&text));
}

void attempts_warn_of_rested(struct attempts *attempts)
{
    for (char *text; (text = health_take_warning(&attempts->health, attempts->now));)
        warn(attempts, text);
}
