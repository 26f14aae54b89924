#include "sim/snapshot/snapshot.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/intern.h"
#include "base/mem.h"
#include "base/random.h"
#include "base/suggest.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "io/json_fields.h"
#include "io/json_lines.h"
#include "io/lines.h"
#include "sim/cluster/cluster.h"

struct cluster_name snapshot_node_name(const struct snapshot *snapshot, uint32_t node)
{
    static const struct cluster unnamed;
    return cluster_name(snapshot->scenario.cluster ?: &unnamed, node);
}

void snapshot_destroy(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->count; i++) {
        struct snapshot_task *entry = &snapshot->tasks[i];
        free(entry->task.prefer);
        free(entry->task.others);
        task_details_destroy(entry->task.details);
        free(entry->name);
        json_decref(entry->given);
        json_decref(entry->command);
    }
    free(snapshot->tasks);
    free(snapshot->asleep);
    free(snapshot->asleep_after);
    result_destroy(snapshot->result);
    cluster_destroy(snapshot->own_cluster);
    free(snapshot);
}

/* The text has room for a cluster's matrix, and for that many tasks. */
enum { TASKS_MAX = 1000000, TEXT_MAX = 256 << 20 };

static const struct json_field snapshot_members[] = {
    {.key = "format"},  {.key = "cluster"}, {.key = "asleep"},
    {.key = "running"}, {.key = "waiting"}, {0},
};

struct reader {
    struct snapshot *snapshot;
    snapshot_command_checker *check_command;
    struct intern nodes; /* their names, if the cluster is described */
    struct error *error;
};

static bool refuse_node(const struct reader *self, const char *name)
{
    const struct scenario *scenario = &self->snapshot->scenario;
    if (!scenario->cluster)
        return error_input(self->error,
                           "there is no node '%.130s'; they are n0 to n%u, unless a cluster is "
                           "described",
                           name, scenario->nodes - 1);
    struct suggest nearest = {.wanted = span_of(name)};
    AUTO(buf_free) struct buf names = {0};
    for (uint32_t node = 0; node < scenario->nodes; node++)
        suggest_consider(&nearest, scenario->cluster->names[node]);
    suggest_write(&names, &nearest);
    return error_input(self->error, "there is no node '%.130s'; the nearest names are %s", name,
                       buf_text(&names));
}

static bool read_node(const struct reader *self, const json_t *value, uint32_t *node)
{
    const struct snapshot *snapshot = self->snapshot;
    const char *name = json_string_value(value);
    if (!name)
        return error_input(self->error, "expected the name of a node");
    *node = snapshot->scenario.cluster ? intern_find(&self->nodes, span_of(name))
                                       : (uint32_t)strtoul(name + (*name == 'n'), NULL, 10);
    return (*node < snapshot->scenario.nodes &&
            strcmp(snapshot_node_name(snapshot, *node).text, name) == 0) ||
           refuse_node(self, name);
}

static bool read_prefer(const struct reader *self, const json_t *value, struct task *task)
{
    bool is_list = json_is_array(value);
    task->prefer_count = is_list ? (uint32_t)json_array_size(value) : value != NULL;
    if (task->prefer_count)
        task->prefer = mem_array(uint32_t, task->prefer_count);
    for (uint32_t i = 0; i < task->prefer_count; i++)
        if (!read_node(self, is_list ? json_array_get(value, i) : value, &task->prefer[i]))
            return error_context(self->error, "prefer");
    return true;
}

/* Reads a name, which may be written as a number, as in a trace. `*name` stays NULL if absent. */
static bool read_name(const json_t *given, const char *key, char **name, struct error *error)
{
    const json_t *value = json_fields_get(given, key);
    if (json_is_integer(value))
        *name = mem_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_string_length(value))
        *name = mem_strdup(json_string_value(value));
    return *name || !value || error_input(error, "%s must be a name or a whole number", key);
}

static void name_task(struct snapshot_task *entry, const char *job, const char *own,
                      const char *position)
{
    AUTO_FREE char *name = job && own ? mem_printf("%s/%s", job, own)
                           : job      ? mem_printf("%s (%s)", job, position)
                                      : mem_strdup(own ?: position);
    entry->name = escape_to_name(span_of(name));
    struct buf member = {0};
    buf_add_text(&member, "\"name\":\"");
    escape_json(&member, span_of(entry->name));
    buf_add_byte(&member, '"');
    entry->task.details = mem_new(struct task_details);
    entry->task.details->names = buf_text(&member);
}

static bool read_names(const struct reader *self, struct snapshot_task *entry, const char *position)
{
    AUTO_FREE char *job = NULL, *own = NULL, *user = NULL;
    bool valid = read_name(entry->given, "job", &job, self->error) &&
                 read_name(entry->given, "task", &own, self->error) &&
                 read_name(entry->given, "user", &user, self->error);
    name_task(entry, job, own, position);
    entry->task.job = job ? row_hash(span_of(job)) : random_mix(~self->snapshot->count);
    entry->task.user = user ? row_hash(span_of(user)) : 0;
    return valid;
}

static bool read_numbers(const struct reader *self, struct snapshot_task *entry)
{
    struct task *task = &entry->task;
    double cpus = 1, input_bytes = 0, priority = 0, age_s = 0;
    const struct json_field members[] = {
        {.key = "job"},
        {.key = "task"},
        {.key = "user"},
        {"cpus", &cpus, 0, 1e6, false},
        {"memory", &task->request.memory, 0, 1e18, false},
        {"memory_bytes", &task->request.memory, 0, 1e18, true},
        {"input_bytes", &input_bytes, 0, 1e18, true},
        {.key = "prefer"},
        {.key = "argv"},
        {.key = "shell"},
        {.key = "function"},
        {.key = "env"},
        {.key = "cwd"},
        {.key = "stdin"},
        {.key = "timeout_s"},
        {"priority", &priority, INT32_MIN, INT32_MAX, true},
        {.key = "require"},
        {.key = "id"},
        {.key = "after"},
        {.key = "gpus"},
        {.key = "resources"},
        {.key = "time_request_s"},
        {entry->was_running ? "ran_s" : "waited_s", &age_s, 0, 1e9, false},
        {.key = entry->was_running ? "node" : NULL},
        {0},
    };
    if (!json_fields_read(entry->given, members, self->error))
        return false;
    if (json_fields_get(entry->given, "memory") && json_fields_get(entry->given, "memory_bytes"))
        return error_input(self->error, "it has both memory and memory_bytes; remove one");
    task->cpus = self->snapshot->scenario.cpus == CPUS_GANG ? (uint32_t)ceil(cpus ?: 1) : 1;
    task->request.cpus = fmin(cpus ?: 1, task->cpus);
    task->input_bytes = (uint64_t)input_bytes;
    task->priority = (int32_t)priority;
    entry->age = llround(age_s * SECOND);
    return true;
}

/* A part of a graph could not be submitted, as it would name tasks that it lacks. */
static bool check_independent(const struct reader *self, const struct snapshot_task *entry)
{
    const json_t *after = json_fields_get(entry->given, "after");
    return !after || (json_is_array(after) && !json_array_size(after)) ||
           error_input(self->error,
                       "it has predecessors, and only tasks that can start now are placed; give "
                       "the graph to falcon-submit itself, or remove \"after\"");
}

/* If the task has a command, copies the members that falcon-submit takes, and checks them. `cpus`
 * is left out: a command of several is placed only by overbooking or by --cpus one, and an executor
 * would undo both. */
static bool read_command(const struct reader *self, struct snapshot_task *entry)
{
    static const char *const keys[] = {
        "argv",  "shell",        "function", "env",       "cwd",
        "stdin", "timeout_s",    "priority", "require",   "prefer",
        "id",    "memory_bytes", "gpus",     "resources", "time_request_s"};
    enum { KEYS_THAT_RUN = 3 };
    for (size_t i = 0; i < (entry->command ? ARRAY_LENGTH(keys) : KEYS_THAT_RUN); i++) {
        json_t *value = json_fields_get(entry->given, keys[i]);
        if (value)
            json_object_set(entry->command = entry->command ?: json_object(), keys[i], value);
    }
    return !entry->command || self->check_command(entry->command, self->error);
}

static bool read_running(const struct reader *self, struct snapshot_task *entry)
{
    if (!read_node(self, json_object_get(entry->given, "node"), &entry->old_node))
        return error_context(self->error, "node");
    json_object_del(entry->given, "node");
    json_object_del(entry->given, "ran_s");
    return !self->snapshot->asleep[entry->old_node] ||
           error_input(self->error, "it runs on %s, which is asleep",
                       snapshot_node_name(self->snapshot, entry->old_node).text);
}

static bool read_task(const struct reader *self, json_t *given, bool runs, const char *position)
{
    if (self->snapshot->count == TASKS_MAX)
        return error_input(self->error, "there are more tasks than the limit of a million");
    struct snapshot_task *entry = mem_append(self->snapshot->tasks, self->snapshot->count);
    *entry = (struct snapshot_task){.given = json_incref(given), .was_running = runs};
    if (read_names(self, entry, position) && read_numbers(self, entry) &&
        check_independent(self, entry) &&
        read_prefer(self, json_fields_get(given, "prefer"), &entry->task) &&
        read_command(self, entry) && (!runs || read_running(self, entry)))
        return true;
    error_context(self->error, "%.200s", entry->name);
    /* Tasks may share a name. */
    if (!strstr(entry->name, position))
        error_context(self->error, "%s", position);
    return false;
}

static bool read_asleep(const struct reader *self, const json_t *name)
{
    uint32_t node = 0;
    if (!read_node(self, name, &node))
        return error_context(self->error, "asleep");
    self->snapshot->asleep[node] = true;
    return true;
}

/* Reads one of a document's lists: `asleep`, `running` or `waiting`. */
static bool read_list(const struct reader *self, const json_t *document, const char *key)
{
    const json_t *list = json_fields_get(document, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        AUTO_FREE char *position = mem_printf("%s[%zu]", key, i);
        json_t *item = json_array_get(list, i);
        if (strcmp(key, "asleep") == 0
                ? !read_asleep(self, item)
                : !read_task(self, item, strcmp(key, "running") == 0, position))
            return false;
    }
    return !list || json_is_array(list) || error_input(self->error, "%s must be a list", key);
}

/* `cluster` may be NULL. */
static bool set_up_cluster(struct reader *self, json_t *cluster)
{
    struct snapshot *snapshot = self->snapshot;
    struct scenario *scenario = &snapshot->scenario;
    if (cluster && scenario->cluster)
        return error_input(self->error, "it describes its cluster, which excludes --cluster");
    if (cluster &&
        !(scenario->cluster = snapshot->own_cluster = cluster_from_json(cluster, self->error)))
        return error_context(self->error, "cluster");
    if (!scenario_check(scenario, &(struct trace_shape){0}, self->error))
        return false;
    snapshot->result = scenario_create_result(scenario, snapshot->name);
    *scenario = scenario_settled(scenario);
    snapshot->asleep = mem_array(bool, scenario->nodes);
    for (uint32_t node = 0; scenario->cluster && node < scenario->nodes; node++)
        intern_add(&self->nodes, span_of(scenario->cluster->names[node]));
    return true;
}

/* Both readers take the text below the titles, and the number of lines above it. */
static bool read_document(struct reader *self, struct span text, int above)
{
    int line = 0;
    json_auto_t *document = json_document_parse(text, &line, self->error);
    if (!document)
        return error_context(self->error, "line %d", above + line);
    return json_document_check_format(document, SNAPSHOT_FORMAT, self->error) &&
           json_fields_read(document, snapshot_members, self->error) &&
           set_up_cluster(self, json_fields_get(document, "cluster")) &&
           read_list(self, document, "asleep") && read_list(self, document, "running") &&
           read_list(self, document, "waiting");
}

static bool read_lines(struct reader *self, struct span text, int above)
{
    bool valid = set_up_cluster(self, NULL);
    AUTO(json_lines_free) struct json_lines objects = {.limit = TEXT_MAX};
    struct span line, object;
    for (int number = above + 1; valid && span_split(&text, '\n', &line); number++) {
        json_lines_feed(&objects, source_is_comment(line) ? span_of("") : line);
        while (valid && json_lines_next(&objects, &object)) {
            AUTO_FREE char *position = mem_printf("line %d", number);
            int bad_line = 0;
            json_auto_t *given = json_document_parse(object, &bad_line, self->error);
            valid = given ? read_task(self, given, false, position)
                          : error_context(self->error, "%s", position);
        }
    }
    return valid && json_lines_finish(&objects, self->error);
}

static bool skip_task_member(struct json_scan *scan, struct span key, void *context)
{
    for (const struct json_field *member = snapshot_members; member->key; member++)
        if (span_is(key, member->key))
            return false;
    return json_scan_skip(scan);
}

/* Returns whether the text is JSON Lines of tasks: it is empty, or starts with a list or with a
 * whole object that has none of a snapshot's keys. */
static bool is_task_list(struct span text)
{
    AUTO(json_scan_free) struct json_scan scan = {0};
    json_scan_start(&scan, text);
    return json_scan_is_at_end(&scan) || json_scan_take(&scan, '[') ||
           json_scan_object(&scan, skip_task_member, NULL);
}

struct snapshot *snapshot_read(const char *path, const struct scenario *asked,
                               snapshot_command_checker *check_command, struct error *error)
{
    struct snapshot *snapshot = mem_new(struct snapshot);
    *snapshot = (struct snapshot){.name = input_name_of(path), .scenario = *asked};
    struct reader self = {.snapshot = snapshot, .check_command = check_command, .error = error};
    AUTO(buf_free) struct buf text = {0};
    bool valid = lines_read_text(path, TEXT_MAX, &text, error);
    struct span json = buf_span(&text);
    int above = json_document_skip_preamble(&json);
    valid = valid && ((is_task_list(json) ? read_lines : read_document)(&self, json, above) ||
                      error_context(error, "%s", snapshot->name));
    intern_free(&self.nodes);
    if (valid)
        return snapshot;
    snapshot_destroy(snapshot);
    return NULL;
}
