#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/status_line.h"
#include "net/cpu.h"
#include "overwrite_check.h"
#include "report_output.h"
#include "run_search.h"
#include "study/workers.h"
#include "trace/gen/distribution.h"

/* One cause often fails many runs. */
enum { FAILURES_SHOWN_MAX = 10 };

struct sweep {
    struct run_list runs;
    struct report_output report;
    struct advice_goal goal; /* of the searches */
    const char *output_path;
    bool json;
    bool resume;
    bool commands;
    uint16_t jobs;

    struct checkpoint *checkpoint; /* or NULL */
    size_t *pending;               /* by job: the index of its run */
    bool is_in_order;              /* no search will add runs among those of the list */
    size_t printed;
    size_t ended;
    size_t failures;
    enum status status; /* of the last failure */
};

static char **parse(struct sweep *sweep, int argc, char **argv)
{
    const struct options_entry entries[] = {
        {"output", 'o', "FILE", "write the results to FILE", options_set_text, &sweep->output_path},
        {"resume", 0, NULL, "run only what FILE and FILE.part lack", options_set_flag,
         &sweep->resume},
        {"json", 0, NULL, "print the results, and no table", options_set_flag, &sweep->json},
        {"jobs", 'j', "N", "runs at once (default: one for each core)", options_set_u16_positive,
         &sweep->jobs},
        {"commands", 0, NULL, "print a command for each run, and run none", options_set_flag,
         &sweep->commands},
        {0},
    };
    struct options_list list = {0};
    report_output_add_options(&sweep->report, &list);
    options_list_add(&list, entries);
    char **paths = run_list_parse(
        &sweep->runs, &list,
        "Simulate each combination of the options, and say which serves the trace best.\n\n"
        "  trace-replay sweep jobs.swf.gz --goal wait=10m --html report.html\n"
        "  trace-replay sweep jobs.csv --nodes 10:100:10 --steal yes,no -o results.jsonl\n\n"
        "Usage: trace-replay sweep TRACE... [OPTION]...\n\n"
        "From --scheduler on, an option takes a list such as 4,8 or a range such as 10:100:10 or\n"
        "1:64:x2. One that takes a DIST is repeated instead. Unless told, a sweep tries backfill\n"
        "for a batch log and else every scheduler, on sizes of cluster that suit the trace. With\n"
        "--goal, or for a batch log, it searches for the smallest size that meets the goal.\n",
        argc, argv);
    free(list.entries);
    return paths;
}

static bool is_file(const char *path)
{
    struct stat status;
    return path && !report_output_is_stdout(path) &&
           (stat(path, &status) < 0 || S_ISREG(status.st_mode));
}

static void check_usage(struct sweep *sweep, char **paths)
{
    const struct report_output *report = &sweep->report;
    bool wants_answer = report->html_path || *report->goal.path;
    if (sweep->commands && (wants_answer || sweep->resume || sweep->json))
        command_line_fail(
            "--commands runs nothing, so it excludes --html, --goal, --resume and --json");
    for (char **path = paths; sweep->commands && *path; path++)
        if (strcmp(*path, "-") == 0)
            command_line_fail("--commands needs each trace in a file");
    if (sweep->resume && !is_file(sweep->output_path))
        command_line_fail("--resume needs -o FILE");
    if (report_output_is_stdout(sweep->output_path)) {
        sweep->output_path = NULL;
        sweep->json = true;
    }
    sweep->json |= !sweep->output_path && !wants_answer && !isatty(STDOUT_FILENO);
    const char *outputs[] = {sweep->output_path, report->html_path, sweep->json ? "-" : NULL};
    overwrite_check_all(outputs, ARRAY_LENGTH(outputs), paths);
    const char *value = NULL;
    for (size_t i = 0; (value = grid_value(&sweep->runs.sources, "duration", i)); i++)
        overwrite_check_all(outputs, ARRAY_LENGTH(outputs),
                            (char *[]){(char *)distribution_path(value), NULL});
}

static bool write_commands(const struct sweep *sweep, struct error *error)
{
    struct output *output = output_open(sweep->output_path, error);
    bool valid = output;
    for (size_t i = 0; valid && i < sweep->runs.run_count; i++) {
        struct buf *out = output_buffer(output);
        size_t start = out->size;
        run_list_write_command(out, &sweep->runs, &sweep->runs.runs[i]);
        if (memchr(out->data + start, '\n', out->size - start))
            valid = error_input(error, "a name holds a newline, and a command must be one line");
        buf_add_byte(out, '\n');
    }
    return output_finish(output, valid, error);
}

/* Prints the results that no longer wait for an earlier one. */
static bool print_ready(struct sweep *sweep, struct error *error)
{
    const struct run_list_run *runs = sweep->runs.runs;
    while (sweep->json && sweep->is_in_order && sweep->printed < sweep->runs.run_count &&
           runs[sweep->printed].line) {
        status_line_clear();
        if (file_write_all(STDOUT_FILENO, span_of(runs[sweep->printed++].line)))
            continue;
        if (errno == EPIPE)
            fatal_die_by(SIGPIPE);
        return error_errno(error, "cannot write to stdout");
    }
    status_line_show("simulating", sweep->ended, sweep->runs.run_count);
    return true;
}

static bool work(void *context, size_t job, struct buf *out, struct error *error)
{
    const struct sweep *sweep = context;
    return run_list_simulate(&sweep->runs, &sweep->runs.runs[sweep->pending[job]], out, error);
}

static void warn_of_failure(struct sweep *sweep, size_t run, const struct error *failure)
{
    sweep->status = failure->status;
    if (++sweep->failures > FAILURES_SHOWN_MAX)
        return;
    AUTO(buf_free) struct buf text = {0};
    buf_printf(&text, "%s, in: ", failure->text);
    run_list_write_command(&text, &sweep->runs, &sweep->runs.runs[run]);
    program_warn("%s", buf_text(&text));
}

static bool take(void *context, size_t job, struct span line, const struct error *failure,
                 struct error *error)
{
    struct sweep *sweep = context;
    struct run_list_run *run = &sweep->runs.runs[sweep->pending[job]];
    sweep->ended++;
    run->line = mem_strndup(line.data, failure ? 0 : line.size);
    if (failure && failure->status == STATUS_NO)
        run->refusal = escape_to_name(span_of(failure->text));
    else if (failure)
        warn_of_failure(sweep, sweep->pending[job], failure);
    else if (!run_search_mark(run, &sweep->goal, error) ||
             (sweep->checkpoint && !checkpoint_add(sweep->checkpoint, span_of(run->line), error)))
        return false;
    return print_ready(sweep, error);
}

static bool work_on_baseline(void *context, size_t job, struct buf *out, struct error *error)
{
    const struct sweep *sweep = context;
    return run_list_measure_baseline(&sweep->runs.runs[sweep->pending[job]], out, error);
}

/* After a failure each run tries again by itself, and so is reported with its command. */
static bool take_baseline(void *context, size_t job, struct span bytes, const struct error *failure,
                          struct error *error)
{
    struct sweep *sweep = context;
    uint32_t number = sweep->runs.runs[sweep->pending[job]].baseline;
    if (!failure)
        memcpy(&sweep->runs.baselines[number - 1], bytes.data, sizeof(struct run_list_baseline));
    return true;
}

static bool claim_stored(struct sweep *sweep, size_t first, struct error *error)
{
    for (size_t i = first; sweep->checkpoint && i < sweep->runs.run_count; i++) {
        struct run_list_run *run = &sweep->runs.runs[i];
        const char *line = checkpoint_claim(sweep->checkpoint, run->id);
        if (!line)
            continue;
        run->line = mem_strdup(line);
        sweep->ended++;
        if (!run_search_mark(run, &sweep->goal, error))
            return false;
    }
    return true;
}

/* Does the runs from `first` on that are not stored, after the baselines that they need. */
static bool simulate_round(struct sweep *sweep, size_t first, struct error *error)
{
    struct run_list *runs = &sweep->runs;
    if (!claim_stored(sweep, first, error) || !print_ready(sweep, error))
        return false;
    AUTO_FREE size_t *pending = sweep->pending = mem_array(size_t, runs->run_count - first);
    size_t width = sweep->jobs ? sweep->jobs : cpu_count();
    struct workers baselines = {0, width, sweep, work_on_baseline, take_baseline};
    for (size_t i = first; i < runs->run_count; i++) {
        uint32_t number = runs->runs[i].line ? 0 : runs->runs[i].baseline;
        if (number && !runs->baselines[number - 1].is_started) {
            runs->baselines[number - 1].is_started = true;
            pending[baselines.job_count++] = i;
        }
    }
    if (!workers_run(&baselines, error))
        return false;
    struct workers workers = {0, width, sweep, work, take};
    for (size_t i = first; i < runs->run_count; i++)
        if (!runs->runs[i].line)
            pending[workers.job_count++] = i;
    return workers_run(&workers, error);
}

static bool simulate(struct sweep *sweep, struct error *error)
{
    struct run_list *runs = &sweep->runs;
    sweep->is_in_order = !runs->search_count;
    size_t count = 0;
    while (count < runs->run_count) {
        size_t first = count;
        count = runs->run_count;
        if (!simulate_round(sweep, first, error) || !run_search_advance(runs, &sweep->goal, error))
            return false;
    }
    run_search_sort(runs);
    sweep->is_in_order = true;
    if (!print_ready(sweep, error))
        return false;
    run_list_warn_of_late_refusals(runs);
    size_t first = 0;
    while (first < count && !*runs->runs[first].line)
        first++;
    if (first == count && !sweep->failures)
        return error_no(error, "nothing could be run");
    if (sweep->failures)
        error_format(error, sweep->status, 0, "%zu of %zu runs failed%s", sweep->failures, count,
                     sweep->checkpoint ? "; --resume tries only those again" : "");
    return !sweep->failures;
}

static bool publish(const struct sweep *sweep, struct error *error)
{
    struct output *output = output_open(sweep->output_path, error);
    bool ready =
        output && (!sweep->checkpoint ||
                   checkpoint_keep_others(sweep->checkpoint, output_buffer(output), error));
    for (size_t i = 0; ready && i < sweep->runs.run_count; i++)
        buf_add_text(output_buffer(output), sweep->runs.runs[i].line);
    return output_finish(output, ready, error);
}

static bool write_report(const struct sweep *sweep, struct error *error)
{
    const struct report_output *report = &sweep->report;
    if (sweep->json && !report->html_path && !*report->goal.path)
        return true;
    AUTO(result_list_free) struct result_list results = {0};
    bool valid = true;
    for (size_t i = 0; valid && i < sweep->runs.run_count; i++)
        valid = !*sweep->runs.runs[i].line ||
                result_list_add(&results, span_of(sweep->runs.runs[i].line), error);
    struct study *study = valid ? study_create(&results, error) : NULL;
    bool is_stdout_taken = sweep->json || report_output_is_stdout(report->html_path);
    bool done =
        study && report_output_write(report, study, buf_span(&sweep->runs.warnings),
                                     is_stdout_taken ? NULL : report_write_text, NULL, error);
    study_destroy(study);
    return done;
}

/* Tries an output before any run, so that a bad path does not waste the whole sweep. */
static bool can_write(const char *path, struct error *error)
{
    if (!is_file(path))
        return true;
    struct output *output = output_open(path, error);
    bool opened = output;
    output_finish(output, false, error);
    return opened;
}

static bool run_sweep(struct sweep *sweep, struct error *error)
{
    if (is_file(sweep->output_path) &&
        !(sweep->checkpoint =
              checkpoint_open(sweep->output_path, sweep->resume, program_warner, error)))
        return false;
    bool done = simulate(sweep, error) && (!sweep->output_path || publish(sweep, error));
    checkpoint_close(sweep->checkpoint, done);
    return done && write_report(sweep, error);
}

static bool check_outputs(const struct sweep *sweep, struct error *error)
{
    for (size_t i = 0; i < sweep->runs.run_count; i++) {
        const struct scenario *scenario = &sweep->runs.runs[i].scenario;
        if (!overwrite_check_scenario(scenario, sweep->output_path, error) ||
            !overwrite_check_scenario(scenario, sweep->report.html_path, error))
            return false;
    }
    return true;
}

bool command_sweep(int argc, char **argv, struct error *error)
{
    struct sweep sweep = {0};
    char **paths = parse(&sweep, argc, argv);
    check_usage(&sweep, paths);
    bool has_goal = *sweep.report.goal.path;
    sweep.goal = has_goal ? sweep.report.goal : advice_goal_of_logs();
    enum run_list_searching searching = has_goal         ? RUN_LIST_SEARCH_ALL
                                        : sweep.commands ? RUN_LIST_SEARCH_NONE
                                                         : RUN_LIST_SEARCH_LOGS;
    bool done = can_write(sweep.output_path, error) && can_write(sweep.report.html_path, error) &&
                run_list_plan(&sweep.runs, paths, searching, error) &&
                run_search_advance(&sweep.runs, &sweep.goal, error) &&
                check_outputs(&sweep, error) &&
                (sweep.commands ? write_commands(&sweep, error) : run_sweep(&sweep, error));
    run_list_free(&sweep.runs);
    return done;
}
