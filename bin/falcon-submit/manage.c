#include "manage.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/mem.h"
#include "cli/program.h"
#include "falcon/submit/detached/replay.h"
#include "falcon/submit/detached/store_files.h"
#include "io/json_document.h"
#include "io/text_table.h"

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

static bool has_ended(const struct store_report *report)
{
    return report->state >= STORE_SUCCEEDED;
}

static bool show(struct visit *visit, struct error *error)
{
    const struct store_report *report = &visit->report;
    json_auto_t *document = json_pack(
        "{ss sI ss so* sI sI ss sI so* ss}", "format", "falcon-job-status/1", "id",
        (json_int_t)visit->job.id, "state", store_state_names[report->state], "exit",
        has_ended(report) ? json_integer(report->status) : NULL, "finished",
        (json_int_t)report->finished, "failed", (json_int_t)report->failed, "host", report->host,
        "submitted_s", (json_int_t)report->submitted_s, "ended_s",
        has_ended(report) ? json_integer(report->ended_s) : NULL, "command", report->command);
    json_document_print(document, visit->settings->json);
    return true;
}

static bool add_row(struct visit *visit, struct error *error)
{
    const struct store_report *report = &visit->report;
    char date[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){report->submitted_s}, &local))
        strftime(date, sizeof date, "%F %R", &local);
    if (!visit->table.count)
        text_table_add(&visit->table, "job\tstate\tfinished\tfailed\tsubmitted\tcommand");
    text_table_add(&visit->table, "%" PRIu64 "\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s",
                   visit->job.id, store_state_names[report->state], report->finished,
                   report->failed, date, report->command);
    return true;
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
    store_free_report(&visit->report);
    return store_read_report(&visit->job, &visit->report, error);
}

static bool replay(struct visit *visit, struct error *error)
{
    const struct store_report *report = &visit->report;
    uint64_t id = visit->job.id;
    if (!await_runner(visit, NEVER, error))
        return false;
    /* Its journal's last records may be torn. */
    if (!has_ended(report))
        return error_system(error,
                            "job %" PRIu64 " was interrupted, with %" PRIu64
                            " tasks finished; --continue %" PRIu64 " runs the rest",
                            id, report->finished, id);
    visit->status = report->status;
    int signal_number = 0;
    bool printed = replay_job(&visit->job, report->finished, &signal_number, error);
    if (signal_number)
        fatal_die_by(signal_number);
    return printed && (report->state != STORE_CANCELLED ||
                       error_no(error, "job %" PRIu64 " was cancelled", id));
}

static bool cancel(struct visit *visit, struct error *error)
{
    if (has_ended(&visit->report)) {
        program_warn("job %" PRIu64 " had already ended (%s)", visit->job.id,
                     store_state_names[visit->report.state]);
        return true;
    }
    return store_mark(&visit->job, "cancel", error) &&
           await_runner(visit, clock_now() + CANCEL_TIMEOUT, error) &&
           (has_ended(&visit->report) ||
            (store_take(&visit->job, error) && store_repair_journal(&visit->job, error) &&
             store_end(&visit->job, STORE_CANCELLED, STATUS_NO, error)));
}

static bool prune(struct visit *visit, struct error *error)
{
    if (!has_ended(&visit->report) ||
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
    if (!store_find(state_dir, id, &visit->job, &error) ||
        !store_read_report(&visit->job, &visit->report, &error) || !act(visit, &error))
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
    visitor *const acts[] = {[ACTION_LIST] = settings->json ? show : add_row,
                             [ACTION_STATUS] = show,
                             [ACTION_WAIT] = replay,
                             [ACTION_CANCEL] = cancel,
                             [ACTION_PRUNE] = prune};
    struct error error;
    AUTO_FREE char *state_dir = state_dir_path(&error);
    if (!state_dir)
        return program_report(&error);
    struct visit visit = {.settings = settings, .table.layout = "rlrrll"};
    if (settings->job_id)
        visit_job(&visit, acts[settings->action], state_dir, settings->job_id);
    else
        visit_all(&visit, acts[settings->action], state_dir);
    AUTO(buf_free) struct buf text = {0};
    text_table_finish(&visit.table, &text);
    fputs(buf_text(&text), stdout);
    return visit.status;
}
