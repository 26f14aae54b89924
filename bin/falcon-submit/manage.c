#include "manage.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/mem.h"
#include "cli/program.h"
#include "falcon/submit/detached/follow.h"
#include "falcon/submit/live_output.h"
#include "status.h"

/* A job's tasks have a second to end, and NFS may take a minute to show the cancel file. */
#define CANCEL_TIMEOUT (90 * SECOND)

/* The state of an action on one job. */
struct visit {
    const struct settings *settings;
    struct stored_job job;
    struct store_report report;
    struct text_table table;
    enum status status;
};

typedef bool visitor(struct visit *visit, struct error *error);

static bool show(struct visit *visit, struct error *error)
{
    const struct settings *settings = visit->settings;
    AUTO(job_status_free) struct job_status status = {0};
    if (!job_status_read(&visit->job, &status, error))
        return false;
    if (settings->per_task)
        return status_print_tasks(&visit->job, &status, settings->json, error);
    if (settings->action == ACTION_LIST && !settings->json)
        status_add_row(&visit->table, &visit->job, &status);
    else
        status_print(&visit->job, &status, settings->json);
    return true;
}

static bool read_report(struct visit *visit, struct error *error)
{
    store_free_report(&visit->report);
    return store_read_report(&visit->job, &visit->report, error);
}

static bool await_runner(struct visit *visit, int64_t deadline, struct error *error)
{
    struct waiting waiting;
    waiting_start(&waiting);
    bool is_running = store_is_running(&visit->job);
    if (is_running)
        store_watch(&visit->job, &waiting);
    for (; is_running && clock_now() < deadline; is_running = store_is_running(&visit->job))
        waiting_pause(&waiting, deadline);
    waiting_end(&waiting);
    if (is_running)
        return error_system(error, "job %" PRIu64 " has been asked to stop, and still runs on %s",
                            visit->job.id, visit->report.host);
    return read_report(visit, error);
}

static bool print_output(struct visit *visit, struct error *error)
{
    const struct settings *settings = visit->settings;
    enum replay_form form = settings->json             ? REPLAY_JSON
                            : settings->job.output.tag ? REPLAY_TAGGED
                                                       : REPLAY_AS_SUBMITTED;
    struct replay replay = {0};
    bool printed =
        replay_start(&replay, &visit->job, form, error) &&
        (store_has_ended(&visit->report) ? replay_job(&replay, visit->report.finished, error)
                                         : follow_job(&replay, &visit->report, error));
    replay_end(&replay);
    if (replay.signal_number)
        fatal_die_by(replay.signal_number);
    return printed;
}

/* Takes over the exit status of a job that has no runner. */
static bool conclude(struct visit *visit, struct error *error)
{
    const struct store_report *report = &visit->report;
    uint64_t id = visit->job.id;
    if (!store_has_ended(report))
        return error_system(error,
                            "job %" PRIu64 " was interrupted, with %" PRIu64
                            " tasks finished; --continue %" PRIu64 " runs the rest",
                            id, report->finished, id);
    visit->status = report->status;
    return report->state != STORE_CANCELLED || error_no(error, "job %" PRIu64 " was cancelled", id);
}

static bool await(struct visit *visit, struct error *error)
{
    return read_report(visit, error) && await_runner(visit, NEVER, error) &&
           (!store_has_ended(&visit->report) || print_output(visit, error)) &&
           conclude(visit, error);
}

static bool follow(struct visit *visit, struct error *error)
{
    return read_report(visit, error) && print_output(visit, error) && conclude(visit, error);
}

static bool end_interrupted(struct stored_job *job, struct error *error)
{
    if (!store_take(job, error))
        return false;
    live_output_clear(&(struct live_output){.directory = job->directory});
    return store_repair_journal(job, error) && store_end(job, STORE_CANCELLED, STATUS_NO, error);
}

static bool cancel(struct visit *visit, struct error *error)
{
    if (!read_report(visit, error))
        return false;
    if (store_has_ended(&visit->report)) {
        program_warn("job %" PRIu64 " had already ended (%s)", visit->job.id,
                     store_state_names[visit->report.state]);
        return true;
    }
    return store_mark(&visit->job, "cancel", error) &&
           await_runner(visit, clock_now() + CANCEL_TIMEOUT, error) &&
           (store_has_ended(&visit->report) || end_interrupted(&visit->job, error));
}

static bool prune(struct visit *visit, struct error *error)
{
    if (!read_report(visit, error))
        return false;
    if (!store_has_ended(&visit->report) ||
        visit->report.ended_s > (clock_date() - visit->settings->prune_age_ns) / SECOND)
        return true;
    if (!store_take(&visit->job, error))
        return store_is_running(&visit->job); /* it has just been continued */
    return !store_has(&visit->job, "end.json") || store_remove(&visit->job, error);
}

/* One job that is damaged does not hide the others. */
static void visit_job(struct visit *visit, visitor *act, const char *state_dir, const char *id)
{
    struct error error;
    visit->report = (struct store_report){0};
    if (!store_find(state_dir, id, &visit->job, &error) || !act(visit, &error))
        visit->status = program_report(&error);
    store_free_report(&visit->report);
    store_release(&visit->job);
}

static void visit_all(struct visit *visit, visitor *act, const char *state_dir)
{
    struct error error;
    AUTO_FREE uint64_t *ids = NULL;
    size_t count = 0;
    if (!store_list(state_dir, &ids, &count, &error))
        visit->status = program_report(&error);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *id = mem_printf("%" PRIu64, ids[i]);
        visit_job(visit, act, state_dir, id);
    }
}

enum status manage_jobs(const struct settings *settings)
{
    visitor *const acts[] = {
        [ACTION_LIST] = show,     [ACTION_STATUS] = show,   [ACTION_WAIT] = await,
        [ACTION_FOLLOW] = follow, [ACTION_CANCEL] = cancel, [ACTION_PRUNE] = prune};
    struct error error;
    AUTO_FREE char *state_dir = state_dir_path(&error);
    if (!state_dir)
        return program_report(&error);
    struct visit visit = {.settings = settings, .table.layout = STATUS_LIST_LAYOUT};
    if (settings->job_id)
        visit_job(&visit, acts[settings->action], state_dir, settings->job_id);
    else
        visit_all(&visit, acts[settings->action], state_dir);
    AUTO(buf_free) struct buf text = {0};
    text_table_finish(&visit.table, &text);
    fputs(buf_text(&text), stdout);
    return visit.status;
}
