#include "falcon/submit/input/taskline.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/core/task.h"
#include "io/json_document.h"
#include "io/json_fields.h"

enum { PRIORITY_MAX = WIRE_PRIORITIES - 1, TIMEOUT_MAX_S = 1000000000, ID_SIZE_MAX = 4096 };

struct parser {
    const char *directory;
    struct task_record *task;
    struct error *error;
    struct amounts needs;
};

static bool read_argv(struct parser *parser, json_t *value)
{
    if (json_array_size(value) == 0)
        return error_input(parser->error, "expected a list of strings, such as [\"echo\", \"hi\"]");
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *word = json_string_value(json_array_get(value, i));
        if (!word)
            return error_input(parser->error, "item %zu is not a string; put it in quotes", i + 1);
        words_add(&parser->task->argv, span_of(word));
    }
    return true;
}

static bool read_shell(struct parser *parser, json_t *value)
{
    if (!json_is_string(value))
        return error_input(parser->error, "expected a string");
    task_set_script(parser->task, span_of(json_string_value(value)));
    return true;
}

static bool read_env(struct parser *parser, json_t *value)
{
    if (!json_is_object(value))
        return error_input(parser->error, "expected an object, such as {\"NAME\": \"value\"}");
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach (value, name, text) {
        if (!*name || strchr(name, '='))
            return error_input(parser->error, "\"%s\" cannot name a variable", name);
        if (!json_is_string(text))
            return error_input(parser->error, "%s is not a string; put it in quotes", name);
        buf_printf(&parser->task->env, "%s=%s%c", name, json_string_value(text), '\0');
    }
    return true;
}

static bool read_cwd(struct parser *parser, json_t *value)
{
    const char *path = json_string_value(value);
    if (!path || !*path)
        return error_input(parser->error, "expected the name of a directory");
    if (path[0] != '/')
        buf_printf(&parser->task->cwd, "%s/", parser->directory);
    parser->task->cwd_prefix = (uint32_t)parser->task->cwd.size;
    buf_add_text(&parser->task->cwd, path);
    return true;
}

static bool read_stdin(struct parser *parser, json_t *value)
{
    const char *path = json_string_value(value);
    if (!path || !*path)
        return error_input(parser->error, "expected the name of a file; for none, write null");
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0)
        return error_input(parser->error,
                           "tasks cannot share the submitter's stdin; name a file, or use --pipe");
    parser->task->input = mem_new(struct task_stdin);
    buf_add_text(&parser->task->input->path, path);
    return true;
}

static bool read_timeout(struct parser *parser, json_t *value)
{
    double seconds = json_number_value(value);
    if (seconds <= 0 || seconds > TIMEOUT_MAX_S)
        return error_input(parser->error,
                           "expected a number of seconds, without quotes, above 0 and up to %d",
                           TIMEOUT_MAX_S);
    parser->task->timeout_ns = (int64_t)(seconds * (double)SECOND) + 1;
    return true;
}

/* A table's column of numbers with gaps is often written as 1.0 and null. */
static bool read_whole(const json_t *value, uint64_t least, uint64_t most, uint64_t *number,
                       struct error *error)
{
    double real = json_is_number(value) ? json_number_value(value) : -1;
    if (real < (double)least || real > (double)most || real != (double)(uint64_t)real)
        return error_input(error, "expected a whole number from %" PRIu64 " to %" PRIu64, least,
                           most);
    *number = (uint64_t)real;
    return true;
}

static bool read_priority(struct parser *parser, json_t *value)
{
    uint64_t priority = 0;
    bool valid = read_whole(value, 0, PRIORITY_MAX, &priority, parser->error);
    parser->task->placement.priority = (uint8_t)priority;
    return valid;
}

static bool read_cpus(struct parser *parser, json_t *value)
{
    uint64_t cpus = 0;
    bool valid = read_whole(value, 1, UINT16_MAX, &cpus, parser->error);
    parser->needs.cpus = (uint16_t)cpus;
    return valid;
}

static bool read_memory(struct parser *parser, json_t *value)
{
    return read_whole(value, 0, AMOUNTS_MEMORY_MAX, &parser->needs.memory_bytes, parser->error);
}

static bool read_gpus(struct parser *parser, json_t *value)
{
    uint64_t gpus = 0;
    bool valid = read_whole(value, 0, AMOUNTS_GPUS_MAX, &gpus, parser->error);
    parser->needs.gpus = (uint16_t)gpus;
    return valid;
}

static bool read_named(struct parser *parser, json_t *value)
{
    if (!json_is_object(value))
        return error_input(parser->error, "expected an object, such as {\"licence\": 1}");
    const char *name = NULL;
    json_t *number = NULL;
    json_object_foreach (value, name, number) {
        uint64_t amount = 0;
        if (!json_is_null(number) &&
            (!read_whole(number, 0, AMOUNTS_NAMED_MAX, &amount, parser->error) ||
             !amounts_set_named(&parser->needs, span_of(name), amount, parser->error)))
            return error_context(parser->error, "\"%.100s\"", name);
    }
    return true;
}

static bool read_time_request(struct parser *parser, json_t *value)
{
    double seconds = json_is_number(value) ? json_number_value(value) : -1;
    if (seconds < 0 || seconds > AMOUNTS_TIME_MAX_S)
        return error_input(parser->error, "expected a number of seconds, without quotes, up to %d",
                           AMOUNTS_TIME_MAX_S);
    parser->needs.time_ns = (int64_t)(seconds * (double)SECOND);
    return true;
}

/* `value` is a name or a list of names. Returns the `index`-th, or NULL if that is no string. */
static const char *name_in(const json_t *value, size_t index)
{
    return json_string_value(json_is_array(value) ? json_array_get(value, index)
                             : index              ? NULL
                                                  : value);
}

static bool are_names(const json_t *value, const char *what, struct error *error)
{
    size_t count = 0;
    while (name_in(value, count))
        count++;
    return count == (json_is_array(value) ? json_array_size(value) : 1) ||
           error_input(error, "expected the name of a %s, or a list of them", what);
}

static bool read_prefer(struct parser *parser, json_t *value)
{
    struct placement *placement = &parser->task->placement;
    memset(placement->nodes, 0, sizeof placement->nodes);
    for (size_t i = 0; name_in(value, i); i++)
        placement_prefer(placement, span_of(name_in(value, i)));
    return are_names(value, "node", parser->error);
}

static bool read_require(struct parser *parser, json_t *value)
{
    bool valid = are_names(value, "tag", parser->error);
    for (size_t i = 0; valid && name_in(value, i); i++)
        valid = placement_add_tag(&parser->task->required, name_in(value, i), parser->error);
    return valid;
}

static bool read_function(struct parser *parser, json_t *value)
{
    if (!json_is_string(value))
        return error_input(parser->error, "expected a string, such as \"spin:100us\"");
    task_parse_function(parser->task, span_of(json_string_value(value)));
    return true;
}

/* A column of numbers with gaps has 1.0 for 1, and so may an id. */
static bool add_id(struct buf *ids, const json_t *value, struct error *error)
{
    const double exact_max = 0x1p53;
    double real = json_real_value(value);
    size_t size = json_string_length(value);
    if (size && size <= ID_SIZE_MAX)
        buf_printf(ids, "%c%s%c", TASK_ID_STRING, json_string_value(value), '\0');
    else if (json_is_string(value))
        return error_input(error, "an id has 1 to %d bytes; for none, write null", ID_SIZE_MAX);
    else if (json_is_integer(value))
        buf_printf(ids, "%c%lld%c", TASK_ID_NUMBER, json_integer_value(value), '\0');
    else if (json_is_real(value) && real > -exact_max && real < exact_max &&
             real == (double)(int64_t)real)
        buf_printf(ids, "%c%" PRId64 "%c", TASK_ID_NUMBER, (int64_t)real, '\0');
    else
        return error_input(error, "an id is a string or a whole number");
    return true;
}

static bool read_id(struct parser *parser, json_t *value)
{
    return add_id(&task_links(parser->task)->id, value, parser->error);
}

static bool read_after(struct parser *parser, json_t *value)
{
    if (!json_is_array(value))
        return add_id(&task_links(parser->task)->after, value, parser->error);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_id(&task_links(parser->task)->after, json_array_get(value, i), parser->error))
            return error_context(parser->error, "item %zu", i + 1);
    return true;
}

#define KEY(text)                                                                                  \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static const struct member {
    struct span key;
    bool (*read)(struct parser *parser, json_t *value);
    enum taskline_role role;
} members[] = {
    {KEY("argv"), read_argv, TASKLINE_OTHER},
    {KEY("shell"), read_shell, TASKLINE_OTHER},
    {KEY("function"), read_function, TASKLINE_OTHER},
    {KEY("id"), read_id, TASKLINE_LINK},
    {KEY("after"), read_after, TASKLINE_LINK},
    {KEY("env"), read_env, TASKLINE_OTHER},
    {KEY("cwd"), read_cwd, TASKLINE_OTHER},
    {KEY("stdin"), read_stdin, TASKLINE_OTHER},
    {KEY("timeout_s"), read_timeout, TASKLINE_OTHER},
    {KEY("priority"), read_priority, TASKLINE_OTHER},
    {KEY("prefer"), read_prefer, TASKLINE_OTHER},
    {KEY("require"), read_require, TASKLINE_OTHER},
    {KEY("cpus"), read_cpus, TASKLINE_NEED},
    {KEY("memory_bytes"), read_memory, TASKLINE_NEED},
    {KEY("gpus"), read_gpus, TASKLINE_NEED},
    {KEY("resources"), read_named, TASKLINE_NEED},
    {KEY("time_request_s"), read_time_request, TASKLINE_NEED},
};

static const struct member *find_member(struct span key)
{
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
        if (key.size == members[i].key.size && span_equal(key, members[i].key))
            return &members[i];
    return NULL;
}

enum taskline_role taskline_role_of(struct span key)
{
    const struct member *member = find_member(key);
    return member ? member->role : TASKLINE_OTHER;
}

static bool read_member(struct parser *parser, const char *key, json_t *value)
{
    const struct member *member = find_member(span_of(key));
    if (member)
        return json_is_null(value) || member->read(parser, value) ||
               error_context(parser->error, "\"%s\"", key);
    return error_input(
        parser->error,
        "unknown key \"%s\"; a task has argv, shell or function, and may have id, after, env, cwd, "
        "stdin, timeout_s, priority, prefer, require, cpus, memory_bytes, gpus, resources and "
        "time_request_s",
        key);
}

static bool read_object(json_t *object, const char *directory, struct task_record *task,
                        struct error *error)
{
    struct parser parser = {directory, task, error,
                            task->needs ? *task->needs : (struct amounts){0}};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value)
        if (!read_member(&parser, key, value))
            return false;
    int commands = !!json_fields_get(object, "argv") + task->is_script + task->is_function;
    if (commands != 1)
        return error_input(error, "a task needs either \"argv\" or \"shell\" or \"function\"");
    if (task->is_function && (json_fields_get(object, "env") || json_fields_get(object, "cwd")))
        return error_input(error, "a function has no \"env\" or \"cwd\"");
    if (task->is_function && task->input)
        return error_input(error, "a function has no \"stdin\"; give it an argument");
    if (task->is_function && parser.needs.gpus)
        return error_input(error, "a function runs inside its executor, and cannot be given GPUs");
    task_set_needs(task, &parser.needs);
    return true;
}

bool taskline_parse(struct span line, const char *directory, struct task_record *task,
                    struct error *error)
{
    int ignored = 0;
    json_auto_t *object = json_document_parse(line, &ignored, error);
    if (!object)
        return error_context(error, "each line must be one task, as 'jq -c' writes it");
    return read_object(object, directory, task, error);
}

bool taskline_check(json_t *object, struct error *error)
{
    struct task_record *task = task_create(1);
    bool valid = read_object(object, "", task, error);
    task_destroy(task);
    return valid;
}
