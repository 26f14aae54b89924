#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "falcon/submit/input/taskline.h"
#include "io/file.h"
#include "overwrite_check.h"
#include "scenario_args.h"
#include "sim/scheduler.h"
#include "sim/snapshot/place.h"
#include "sim/snapshot/write.h"

struct request {
    struct scenario_args args;
    struct scenario scenario;
    const char *scheduler;
    const char *path;
    const char *output;
    const char *rest;
    bool json;
};

/* A command cannot be split. */
static bool set_cpus(void *target, const char *value, struct error *error)
{
    unsigned choice = 0;
    bool valid = options_choose((const char *const[]){"gang", "one", NULL}, value, &choice, error);
    *(enum scenario_cpus *)target = choice ? CPUS_ONE : CPUS_GANG;
    return valid;
}

static const struct scheduler *find_scheduler(const char *name)
{
    AUTO(buf_free) struct buf names = {0};
    for (size_t i = 0; registry_at(i); i++) {
        if (!registry_at(i)->decide)
            continue;
        if (strcmp(registry_at(i)->name, name) == 0)
            return registry_at(i);
        buf_printf(&names, "%s%s", names.size ? ", " : "", registry_at(i)->name);
    }
    command_line_fail("'%s' is none of the schedulers that can place: %s", name, buf_text(&names));
}

static void parse(struct request *request, int argc, char **argv)
{
    uint64_t seed = 1;
    enum scenario_cpus cpus = CPUS_GANG;
    const struct options_entry own[] = {
        {"scheduler", 0, "NAME", "see trace-placement(7) (default quincy)", options_set_text,
         &request->scheduler},
        {"json", 0, NULL, "print one document, with the placement's figures", options_set_flag,
         &request->json},
        {"output", 'o', "FILE", "write to FILE, replacing it whole", options_set_text,
         &request->output},
        {"rest", 0, "FILE", "write the tasks that are not placed to FILE", options_set_text,
         &request->rest},
        {"seed", 0, "S", "of the scheduler's choices (default 1)", options_set_seed, &seed},
        {"cpus", 0, "HOW", "give a task of several a gang of slots, or one", set_cpus, &cpus},
        {0},
    };
    struct options_list list = {0};
    options_list_add(&list, own);
    scenario_args_add(&request->args, &list, SIM_IN_PLACE);
    scenario_args_refuse_others(&list, argv);
    const char *intro =
        "Say where a scheduler would put the tasks that wait now, as tasks for falcon-submit.\n\n"
        "  trace-replay place snapshot.json --fair | falcon-submit --tasks -\n"
        "  trace-replay place tasks.jsonl --cluster cluster.json --scheduler thermal-lp --json\n\n"
        "Usage: trace-replay place SNAPSHOT [OPTION]...\n";
    char **operands =
        command_line_parse(&(struct command_line){intro, list.entries, false}, argc, argv);
    free(list.entries);
    if (!operands[0] || operands[1])
        command_line_fail("place needs one snapshot, or - for stdin");
    request->path = operands[0];
    request->args.scheduler = find_scheduler(request->scheduler);
    request->scenario = scenario_args_apply(&request->args);
    request->scenario.seed = seed;
    request->scenario.cpus = cpus;
}

static bool check_commands(const struct request *request, const struct snapshot *snapshot,
                           struct error *error)
{
    for (size_t i = 0; (!request->json || request->rest) && i < snapshot->count; i++)
        if (!snapshot->tasks[i].was_running && !snapshot->tasks[i].command)
            return error_input(error,
                               "%s: %.200s: a task to submit needs argv, shell or function; to see "
                               "only where it would go, pass --json%s",
                               snapshot->name, snapshot->tasks[i].name,
                               request->rest ? " and no --rest" : "");
    return true;
}

static bool conclude(const struct request *request, const struct snapshot *snapshot,
                     struct error *error)
{
    size_t placed = 0, left = 0;
    for (size_t i = 0; i < snapshot->count; i++) {
        placed += snapshot->tasks[i].status == SNAPSHOT_PLACED;
        left += snapshot_is_left(&snapshot->tasks[i]);
    }
    if (!request->json) {
        if (snapshot->result->warning && snapshot->count)
            program_warn("%s: %s", snapshot->name, snapshot->result->warning);
        AUTO(buf_free) struct buf messages = {0};
        snapshot_describe(snapshot, &messages);
        for (struct span rest = buf_span(&messages), message; words_next(&rest, &message);)
            program_warn("%s", message.data);
    }
    return !left ||
           error_no(error, "%s placed %zu of %zu task%s%s", request->scheduler, placed,
                    placed + left, placed + left == 1 ? "" : "s",
                    request->json || request->rest ? "" : "; --rest FILE keeps the others");
}

bool command_place(int argc, char **argv, struct error *error)
{
    struct request request = {.scheduler = "quincy", .output = "-"};
    parse(&request, argc, argv);
    if (request.rest && (strcmp(request.rest, request.output) == 0 ||
                         file_outputs_clash(request.rest, request.output)))
        command_line_fail("--rest and the placed tasks would go to one file");
    struct output *output = NULL, *rest = NULL;
    struct snapshot *snapshot = NULL;
    bool done =
        scenario_args_load(&request.args, &request.scenario, error) &&
        (output = overwrite_check_open(request.output, request.path, &request.scenario, error)) &&
        (!request.rest ||
         (rest = overwrite_check_open(request.rest, request.path, &request.scenario, error))) &&
        (snapshot = snapshot_read(request.path, &request.scenario, taskline_check, error)) &&
        check_commands(&request, snapshot, error) && snapshot_place(snapshot, error);
    if (done && request.json)
        snapshot_write_document(snapshot, output_buffer(output));
    else if (done)
        snapshot_write_placed(snapshot, output);
    else if (error->status == STATUS_NO) /* Exit status 1 is reserved for unplaced tasks. */
        error->status = STATUS_BAD_INPUT;
    if (done && rest)
        snapshot_write_rest(snapshot, rest);
    if (rest)
        done = output_finish(rest, done, error);
    done = output_finish(output, done, error) && snapshot && conclude(&request, snapshot, error);
    snapshot_destroy(snapshot);
    scenario_args_free(&request.args);
    return done;
}
