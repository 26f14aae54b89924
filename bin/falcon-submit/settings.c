#include "settings.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "falcon/submit/input/shell.h"
#include "foreign_options.h"
#include "io/file.h"
#include "log_syntax.h"
#include "net/cpu.h"
#include "net/devargs.h"
#include "pipe_settings.h"

static struct settings settings;
static struct task_source_input *sources;
static char *function_words[2];
static bool null_ends_values;
static bool no_progress;
static bool resume;
static bool resume_failed;
static bool is_stored; /* the command line is read only for its tasks */

static void add_source(struct task_source_input source)
{
    *mem_append(sources, settings.tasks.source_count) = source;
    settings.tasks.sources = sources;
}

static bool add_file(void *target, const char *value, struct error *error)
{
    add_source((struct task_source_input){.kind = TASK_SOURCE_FILE, .text = value});
    return true;
}

static bool add_range(void *target, const char *value, struct error *error)
{
    add_source((struct task_source_input){.kind = TASK_SOURCE_RANGE, .text = value});
    return true;
}

static bool set_tasks(void *target, const char *value, struct error *error)
{
    if (settings.tasks.tasks_path)
        return error_input(error, "only one file can be given; join them with cat");
    return options_set_text(target, value, error);
}

/* A bare NAME matters for a variable that would otherwise come from the executor. */
static bool add_variable(void *target, const char *value, struct error *error)
{
    if (value[0] == '\0' || value[0] == '=')
        return error_input(error, "expected NAME or NAME=VALUE");
    if (strchr(value, '='))
        words_add(target, span_of(value));
    else if (getenv(value))
        buf_printf(target, "%s=%s%c", value, getenv(value), 0);
    else if (!is_stored)
        program_warn("--env: %s is not set; export it, or give NAME=VALUE", value);
    return true;
}

static bool set_function(void *target, const char *value, struct error *error)
{
    size_t colon = strcspn(value, ":");
    if (settings.tasks.is_function)
        return error_input(error, "only one function can be given; --tasks mixes them");
    if (!colon)
        return error_input(error, "expected NAME or NAME:ARGUMENT, such as spin:100us");
    settings.tasks.is_function = true;
    function_words[0] = mem_strndup(value, colon);
    function_words[1] = value[colon] ? (char *)value + colon + 1 : NULL;
    return true;
}

static bool set_worker(void *target, const char *value, struct error *error)
{
    unsigned form = 0;
    if (value &&
        !options_choose((const char *const[]){"line", "framed", NULL}, value, &form, error))
        return false;
    settings.has_worker = true;
    settings.tasks.is_framed = form == 1;
    return true;
}

static bool set_shell(void *target, const char *value, struct error *error)
{
    unsigned shell = 0;
    if (value && !options_choose((const char *const[]){"sh", "bash", NULL}, value, &shell, error))
        return false;
    settings.tasks.command.shell = true;
    settings.tasks.command.is_bash = shell == 1;
    return true;
}

static bool set_repeats(void *target, const char *value, struct error *error)
{
    return number_parse(value, 1, INT64_MAX, target, error);
}

static bool set_batch_size(void *target, const char *value, struct error *error)
{
    struct batch_options *batch = &settings.tasks.batch;
    batch->max_args = batch->max_replace_args = 0; /* the last of -n and -N counts */
    batch->omits_values = strcmp(value, "0") == 0;
    return batch->omits_values || options_set_u64_positive(target, value, error);
}

static bool set_header(void *target, const char *value, struct error *error)
{
    return strcmp(value, ":") == 0
               ? options_set_flag(target, NULL, error)
               : error_input(error, "expected a colon, as in --header : for the first row");
}

static bool set_priority(void *target, const char *value, struct error *error)
{
    uint64_t priority = 0;
    bool valid = number_parse(value, 0, WIRE_PRIORITIES - 1, &priority, error);
    *(uint8_t *)target = (uint8_t)priority;
    return valid;
}

static bool add_node(void *target, const char *value, struct error *error)
{
    if (!*value)
        return error_input(error, "expected the name of a node");
    for (struct span rest = span_of(value), node; span_split(&rest, ',', &node);)
        placement_prefer(target, node);
    return true;
}

static bool set_log(void *target, const char *value, struct error *error)
{
    settings.job.records.log_mode = value[0] == '+' ? JOBLOG_APPEND : JOBLOG_REPLACE;
    if (strcmp(value, "-") == 0)
        return error_input(error, "stdout is for the tasks' output; give a file, or use --json");
    return options_set_text(target, value + (value[0] == '+'), error);
}

/* The target is the action. */
static bool set_action(void *target, const char *value, struct error *error)
{
    if (settings.action != ACTION_RUN)
        return error_input(error, "only one of --detach and the options for its jobs can be given");
    settings.action = *(enum action *)target;
    if (settings.action == ACTION_PRUNE)
        return options_set_duration(&settings.prune_age_ns, value, error);
    settings.job_id = value;
    return true;
}

static const struct command_line options = {
    .intro = "Run commands in parallel, through Falcon's P4 scheduler.\n\n"
             "  seq 100 | falcon-submit -k -- factor {}\n\n"
             "Usage: falcon-submit [OPTION]... [--] COMMAND [ARG]... [::: VALUE...]...\n\n"
             "There is a task for each line of stdin if COMMAND holds {}, or for each value of\n"
             "-a, --array or :::. Several sources give every combination, but :::+ goes in step\n"
             "with the one before it. :::: and ::::+ take files. With --worker, COMMAND starts\n"
             "once in each slot, and answers each line of its stdin with a line.\n\n"
             "  {}  the value      {.}   without extension   {/}   without directory\n"
             "  {#} task number    {//}  its directory       {/.}  without either\n"
             "  {1} the value from the first source; also {1.}, {2/}, {-1} for the last\n"
             "  {%} the slot       {NAME} a column that --header : has named\n",
    .stop_at_operand = true,
    .entries =
        (const struct options_entry[]){
            {"arg-file", 'a', "FILE", "take values from the lines of FILE", add_file, NULL},
            {"array", 0, "1-100[:STEP]", "take values from a range, or a list such as 1,3,10-20",
             add_range, NULL},
            {"link", 0, NULL, "take one value from each source, and not every combination",
             options_set_flag, &settings.tasks.links_all},
            {"max-args", 'n', "N", "give each task up to N values", set_batch_size,
             &settings.tasks.batch.max_args},
            {"max-replace-args", 'N', "N", "the same, and repeat a word that holds {} for each",
             set_batch_size, &settings.tasks.batch.max_replace_args},
            {"context-replace", 'X', NULL, "as -N, with as many as fit, spread over the slots",
             options_set_flag, &settings.tasks.batch.fills_command},
            {"colsep", 'C', "REGEX", "split each value into cells: {1}, {2} and so on",
             options_set_text, &settings.tasks.columns.colsep},
            {"csv", 0, NULL, "read the rows of CSV, and split them likewise", options_set_flag,
             &settings.tasks.columns.is_csv},
            {"header", 0, ":", "take each source's first row as names, for {NAME}", set_header,
             &settings.tasks.columns.has_header},
            {"pipe", 0, NULL, "cut stdin into blocks of lines, each a task's stdin",
             options_set_flag, &settings.tasks.blocks.is_wanted},
            {"block", 0, "SIZE", "with --pipe, the size of a block (default: 1M)", blocks_set_size,
             &settings.tasks.blocks.size},
            {"tasks", 0, "FILE", "take whole tasks from JSON Lines", set_tasks,
             &settings.tasks.tasks_path},
            {"function", 0, "NAME[:ARG]", "call a function, such as noop, spin:500us or sleep:1ms",
             set_function, NULL},
            {"worker", 0, "[=line|framed]", "keep COMMAND running, and pass it values on stdin",
             set_worker, NULL},
            {"count", 0, "N", "make N tasks of the function or COMMAND", set_repeats,
             &settings.tasks.repeats},
            {"plugin", 0, "FILE", "add these functions to a local job's executor", options_add_word,
             &settings.job.dispatch.plugins},
            {"priority", 0, "0-3", "go before tasks of a lower priority", set_priority,
             &settings.tasks.placement.priority},
            {"prefer", 0, "NODE,...", "run on or near a node that holds the data", add_node,
             &settings.tasks.placement},
            {"require", 0, "NAME", "run only on an executor that provides this tag",
             placement_add_tag, &settings.tasks.required},
            {"cpus", 0, "N", "give each task N processors", amounts_set_cpus,
             &settings.tasks.needs},
            {"memory", 0, "SIZE", "give each task this much memory, such as 4G", amounts_set_memory,
             &settings.tasks.needs},
            {"gpus", 0, "N", "give each task N GPUs of its own", amounts_set_gpus,
             &settings.tasks.needs},
            {"resource", 0, "NAME=N", "give each task N of what executors have by this name",
             amounts_add_named, &settings.tasks.needs},
            {"time-request", 0, "T", "start a task only on an executor that has T left",
             amounts_set_time, &settings.tasks.needs},
            {"local-resource", 0, "NAME=N", "say what a local job's executor has",
             amounts_add_named, &settings.job.dispatch.local_resources},
            {"null", '0', NULL, "values end with NUL, not newline", options_set_flag,
             &null_ends_values},
            {"shell", 0, "[=sh|bash]", "run COMMAND, or else each value, with /bin/sh or bash",
             set_shell, NULL},
            {"no-replace", 0, NULL, "treat {} and ::: as plain text", options_set_flag,
             &settings.tasks.command.no_replace},
            {"env", 0, "NAME[=VALUE]", "set a variable for every task", add_variable,
             &settings.env_changes},
            {"jobs", 'j', "N[%]", "run at most N tasks at once, or a share of the cores",
             jobs_option_set, &settings.jobs},
            {"keep-order", 'k', NULL, "print output in the order of the input", options_set_flag,
             &settings.job.output.keep_order},
            {"tag", 0, NULL, "put the values before each line of output", options_set_flag,
             &settings.job.output.tag},
            {"line-buffer", 0, NULL, "print each line as it comes", options_set_flag,
             &settings.job.output.line_buffer},
            {"json", 0, NULL, "print a line of JSON for each task", options_set_flag,
             &settings.json},
            {"summary", 0, NULL, "print totals at the end; with --json, only those",
             options_set_flag, &settings.summary},
            {"retries", 0, "N", "start a task that fails up to N more times", options_set_u16,
             &settings.job.dispatch.rules.retries},
            {"timeout", 0, "T", "end a task that has run for T", options_set_timeout,
             &settings.job.dispatch.timeout_ns},
            {"halt", 0, "WHEN,fail=N[%]", "stop now, or soon, once so many tasks have failed",
             halt_set_option, &settings.job.halt},
            {"at-most-once", 0, NULL, "report a task as lost with its executor; never rerun it",
             options_set_flag, &settings.job.dispatch.rules.at_most_once},
            {"queue-timeout", 0, "T", "give up if tasks wait, and none runs, for T",
             options_set_timeout, &settings.job.dispatch.queue_timeout_ns},
            {"lease", 0, "T", "let tasks outlast an outage of T (default: 90s)", dispatch_set_lease,
             &settings.job.dispatch.lease_ns},
            {"unique", 0, "NAME", "do not start while another job of this NAME runs",
             options_set_text, &settings.unique_name},
            {"joblog", 0, "[+]FILE", "log each result, in GNU parallel's columns", set_log,
             &settings.job.records.log_path},
            {"resume", 0, NULL, "skip the tasks that the log lists", options_set_flag, &resume},
            {"resume-failed", 0, NULL, "also run the tasks that failed; with --continue too",
             options_set_flag, &resume_failed},
            {"results", 0, "DIR", "keep each task's output and result in DIR", options_set_text,
             &settings.job.records.results_directory},
            {"detach", 0, NULL, "run in the background, and print the job's id", set_action,
             &(enum action){ACTION_DETACH}},
            {"after", 0, "JOB", "start once that detached job has succeeded", options_add_word,
             &settings.after},
            {"list", 0, NULL, "list the detached jobs", set_action, &(enum action){ACTION_LIST}},
            {"status", 0, "JOB", "show how a job stands", set_action,
             &(enum action){ACTION_STATUS}},
            {"per-task", 0, NULL, "with --status, show a line for each task", options_set_flag,
             &settings.per_task},
            {"follow", 0, "JOB", "print a job's output as it comes, and exit as it does",
             set_action, &(enum action){ACTION_FOLLOW}},
            {"wait", 0, "JOB", "wait for a job; print its output, and exit as it did", set_action,
             &(enum action){ACTION_WAIT}},
            {"cancel", 0, "JOB", "end a job and its tasks", set_action,
             &(enum action){ACTION_CANCEL}},
            {"continue", 0, "JOB", "run the rest of a job that was interrupted", set_action,
             &(enum action){ACTION_CONTINUE}},
            {"prune", 0, "T", "remove the jobs that ended at least T ago", set_action,
             &(enum action){ACTION_PRUNE}},
            {"no-progress", 0, NULL, "show no progress bar on a terminal", options_set_flag,
             &no_progress},
            {"dry-run", 0, NULL, "print the commands, and run nothing", options_set_flag,
             &settings.dry_run},
            {"switch", 0, "HOST:PORT,...", "use the first of these switches that answers",
             options_set_text, &settings.named_switch},
            {"callback-ports", 0, "LO-HI", "take executors' calls on one of these TCP ports",
             connections_set_ports, &settings.job.dispatch.callback_ports},
            {"dpdk-port", 0, "DEVICE", "reach the switch through this DPDK device",
             devargs_set_option, &settings.job.dispatch.dpdk_port},
            {"busy-poll", 0, "T", "spin for T before each sleep", options_set_duration,
             &settings.job.dispatch.busy_poll_ns},
            {"pin", 0, "CPU", "keep the submitter on this processor", cpu_set_option,
             &settings.job.cpu},
            {"local", 0, NULL, "use a private switch and slots on this host", options_set_flag,
             &settings.local},
            {0},
        },
};

static bool is_separator(const char *word)
{
    return !settings.tasks.command.no_replace &&
           (strcmp(word, ":::") == 0 || strcmp(word, ":::+") == 0 || strcmp(word, "::::") == 0 ||
            strcmp(word, "::::+") == 0);
}

static size_t count_until_separator(char *const *words)
{
    size_t count = 0;
    while (words[count] && !is_separator(words[count]))
        count++;
    return count;
}

/* Takes the separator at `words`, and what it governs. Returns the rest. */
static char *const *take_source(char *const *words)
{
    const char *separator = *words++;
    size_t count = count_until_separator(words);
    bool is_linked = strchr(separator, '+'), names_files = separator[3] == ':';
    if (is_linked && !settings.tasks.source_count)
        command_line_fail("%s goes in step with the source before it, and there is none",
                          separator);
    if (names_files && !count)
        command_line_fail("%s needs a file, or - for stdin", separator);
    for (size_t i = 0; names_files && i < count; i++)
        add_source((struct task_source_input){
            .kind = TASK_SOURCE_FILE, .text = words[i], .is_linked = is_linked});
    if (!names_files)
        add_source((struct task_source_input){.kind = TASK_SOURCE_WORDS,
                                              .words = words,
                                              .word_count = count,
                                              .is_linked = is_linked});
    return words + count;
}

static void take_worker(void)
{
    const struct template_options *command = &settings.tasks.command;
    if (settings.tasks.is_function || settings.tasks.tasks_path ||
        settings.job.dispatch.plugins.size)
        command_line_fail("--worker gives values to COMMAND, and takes no %s",
                          settings.tasks.is_function  ? "--function"
                          : settings.tasks.tasks_path ? "--tasks"
                                                      : "--plugin");
    if (!command->word_count)
        command_line_fail("--worker needs a COMMAND, which reads the values from its stdin");
    if (template_wants_values(command))
        command_line_fail("--worker starts COMMAND once, and gives it the values on its stdin, so "
                          "{} and the like stand for nothing; use --no-replace for plain text");
    if (command->shell)
        shell_add_command(command, false, &settings.worker);
    for (size_t i = 0; !command->shell && i < command->word_count; i++)
        words_add(&settings.worker, span_of(command->words[i]));
    settings.tasks.worker = buf_span(&settings.worker);
}

static void take_operands(char *const *words)
{
    settings.tasks.command.words = words;
    settings.tasks.command.word_count = count_until_separator(words);
    for (words += settings.tasks.command.word_count; *words;)
        words = take_source(words);
    if (settings.has_worker)
        take_worker();
    if (!settings.tasks.is_function)
        return;
    if (settings.tasks.command.word_count || settings.tasks.command.shell ||
        settings.tasks.tasks_path)
        command_line_fail("--function takes no COMMAND, --shell or --tasks; give values after :::");
    if (settings.tasks.needs.gpus)
        command_line_fail("a function runs inside its executor, and cannot be given --gpus");
    settings.tasks.command.words = function_words;
    settings.tasks.command.word_count = function_words[1] ? 2 : 1;
}

static void check_shape(const struct task_source_options *tasks)
{
    if ((tasks->tasks_path || tasks->repeats) && (task_source_has_shape(tasks) || tasks->links_all))
        command_line_fail("%s takes no values, and so no -n, -N, -X, --colsep, --csv, --header or "
                          "--link",
                          tasks->tasks_path ? "--tasks" : "--count");
    if (tasks->batch.fills_command && (tasks->is_function || settings.has_worker))
        command_line_fail("-X fills a command line; use -n for a function or a worker");
    if (tasks->batch.omits_values &&
        (tasks->batch.fills_command || settings.has_worker || !tasks->command.word_count))
        command_line_fail("-n 0 and -N 0 run COMMAND without values, and take no -X or --worker");
}

static void check_combination(void)
{
    const struct task_source_options *tasks = &settings.tasks;
    check_shape(tasks);
    if (tasks->tasks_path &&
        (tasks->command.word_count || tasks->source_count ||
         (tasks->command.shell && !tasks->command.is_bash) || null_ends_values))
        command_line_fail("--tasks gives whole tasks, and takes no COMMAND, values or -0, and no "
                          "--shell but --shell=bash");
    if (!tasks->tasks_path && !tasks->command.word_count && !tasks->command.shell)
        command_line_fail("no COMMAND given; to run each line of stdin as a command, use --shell");
    if (tasks->repeats && (tasks->source_count || tasks->tasks_path || !tasks->command.word_count))
        command_line_fail("--count repeats one task, and takes no values or --tasks");
    if (settings.json && (settings.job.output.tag || settings.job.output.line_buffer))
        command_line_fail("--json prints whole tasks, and takes no --tag or --line-buffer");
    if ((resume || resume_failed) && !settings.job.records.log_path)
        command_line_fail("there is nothing to resume from without --joblog FILE");
    if ((resume || resume_failed) && settings.dry_run)
        command_line_fail(
            "--dry-run lists every task, and does not read the log; leave out --resume");
    if (settings.job.dispatch.rules.at_most_once && settings.job.dispatch.rules.retries)
        command_line_fail("--at-most-once and --retries contradict each other");
    if (settings.action == ACTION_DETACH && (settings.dry_run || settings.job.output.line_buffer))
        command_line_fail(
            "--detach keeps whole tasks for --wait, and takes no --dry-run or --line-buffer");
    if (settings.local && settings.named_switch)
        command_line_fail("--local and --switch name different switches");
}

static void check_inputs(void)
{
    const char *log = settings.job.records.log_path;
    const char *path = NULL;
    for (size_t i = 0; (path = task_source_path(&settings.tasks, i)); i++) {
        bool is_stdin = strcmp(path, "-") == 0;
        struct stat status;
        settings.reads_stdin |= is_stdin;
        if (log && file_paths_are_same(log, is_stdin ? "/dev/stdin" : path))
            command_line_fail("the job log %s is also an input", log);
        bool passing = span_starts_with(span_of(path), "/dev/fd/") ||
                       span_starts_with(span_of(path), "/proc/") ||
                       strcmp(path, "/dev/stdin") == 0 ||
                       (!is_stdin && stat(path, &status) == 0 && !S_ISREG(status.st_mode));
        if (settings.action == ACTION_DETACH && passing)
            command_line_fail(
                "a detached job could not read %s again; give a regular file, or '-' for stdin",
                path);
    }
}

/* A job keeps the options that it was started with. */
static void check_action_stands_alone(int argc, char **argv)
{
    static const char *const usages[] = {
        [ACTION_CONTINUE] = "--resume-failed",     [ACTION_LIST] = "--json",
        [ACTION_STATUS] = "--json and --per-task", [ACTION_WAIT] = "--json or --tag",
        [ACTION_FOLLOW] = "--json or --tag",       [ACTION_PRUNE] = NULL};
    enum action action = settings.action;
    bool prints_output = action == ACTION_WAIT || action == ACTION_FOLLOW;
    int expected = 2 + (resume_failed && action == ACTION_CONTINUE) +
                   (settings.per_task && action == ACTION_STATUS) +
                   (settings.json && (action == ACTION_LIST || action == ACTION_STATUS)) +
                   (prints_output && (settings.json || settings.job.output.tag));
    for (int i = 1; i + 1 < argc; i++)
        expected += argv[i + 1] == settings.job_id || strcmp(argv[i], "--prune") == 0;
    if (argc != expected)
        command_line_fail("the options for detached jobs take no command and no other option%s%s",
                          usages[action] ? ", but this one takes " : "",
                          usages[action] ? usages[action] : "");
}

static void start_afresh(void)
{
    buf_free(&settings.arguments);
    buf_free(&settings.worker);
    free(function_words[0]);
    function_words[0] = NULL;
    resume_failed = false;
    settings = (struct settings){.job.cpu = CPU_ANY, .job.dispatch.program = program_name()};
}

static bool resumes_first_syntax(void)
{
    const char *log = settings.job.records.log_path;
    const struct template_options *command = &settings.tasks.command;
    return (resume || resume_failed) && log && !command->no_replace &&
           !task_source_has_shape(&settings.tasks) &&
           log_syntax_is_first(log, command->words, command->word_count);
}

/* `stored` is NULL for a command line that has just been given. */
static struct settings *parse(int argc, char **argv, const struct store_submission *stored)
{
    start_afresh();
    for (int i = 0; i < argc; i++)
        words_add(&settings.arguments, span_of(argv[i]));
    take_operands(command_line_parse_advised(&options, foreign_options_advise, argc, argv));
    settings.tasks.command.has_first_syntax =
        stored ? stored->has_first_syntax : resumes_first_syntax();
    settings.job.records.is_first_version = stored && stored->has_first_syntax;
    settings.tasks.delimiter = null_ends_values ? '\0' : '\n';
    pipe_settings_take(&settings);
    if (settings.action > ACTION_DETACH)
        check_action_stands_alone(argc, argv);
    else if (settings.per_task)
        command_line_fail("--per-task lists the tasks of a detached job, and needs --status JOB");
    else
        check_combination();
    if (!is_stored)
        check_inputs();
    /* --wait may ask for a detached job's tags. Those of a worker's tasks are their inputs. */
    settings.tasks.omits_tags =
        !settings.job.output.tag && (settings.has_worker || settings.action != ACTION_DETACH);
    settings.job.outlasts_tasks = settings.unique_name || settings.action == ACTION_DETACH;
    settings.job.dispatch.may_close = settings.job.halt.when != HALT_NEVER;
    settings.job.show_progress = !no_progress && file_is_screen(STDERR_FILENO);
    if (resume || resume_failed)
        settings.job.records.log_mode = resume_failed ? JOBLOG_RESUME_FAILED : JOBLOG_RESUME;
    if (settings.json)
        settings.job.output.form = settings.summary ? COLLECT_NOTHING : COLLECT_JSON;
    return &settings;
}

struct settings *settings_parse(int argc, char **argv)
{
    return parse(argc, argv, NULL);
}

struct settings *settings_parse_stored(const struct store_submission *submission)
{
    static char **argv;
    free(argv);
    argv = words_vector(buf_span(&submission->arguments));
    int argc = 0;
    while (argv[argc])
        argc++;
    return parse(argc, argv, submission);
}

struct task_source_options settings_parse_tasks(const struct store_submission *submission)
{
    is_stored = true;
    return settings_parse_stored(submission)->tasks;
}
