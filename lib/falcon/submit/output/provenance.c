#include "falcon/submit/output/provenance.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/submit/output/history.h"
#include "falcon/submit/output/render.h"
#include "io/json_document.h"

/* The exit status of a shell that cannot parse a script, and of the guard against bashisms. */
enum { SCRIPT_REJECTED = 2 };

/* The order of the variables does not count. The key keeps a reader from guessing their values. */
static uint64_t hash_variables(const struct provenance_sources *sources, struct span of_task)
{
    AUTO(buf_free) struct buf changes = {0};
    buf_add(&changes, sources->env);
    buf_add(&changes, of_task);
    AUTO(buf_free) struct buf merged = {0};
    words_merge_environment(&merged, span_of(""), buf_span(&changes));
    uint64_t hash = 0;
    for (struct span rest = buf_span(&merged), entry; words_next(&rest, &entry);)
        hash += key_hash(sources->key, entry);
    return hash;
}

/* Hashes the relative path between two real paths. */
static uint64_t hash_route(struct span from, struct span to)
{
    AUTO(buf_free) struct buf route = {0};
    bool has_parted = false;
    for (struct span name; span_split(&from, '/', &name);) {
        struct span rest = to, other;
        has_parted = has_parted || !span_split(&rest, '/', &other) || !span_equal(name, other);
        if (has_parted)
            buf_add_text(&route, "../");
        else
            to = rest;
    }
    buf_add(&route, to);
    buf_add_byte(&route, '\0');
    return placement_hash(buf_span(&route));
}

/* The directory and the log count relative to the results, so all can be moved together. */
bool provenance_find(const struct provenance_sources *sources, struct provenance *job,
                     struct error *error)
{
    AUTO_FREE char *results = realpath(sources->results_directory, NULL);
    AUTO_FREE char *cwd = results ? realpath(sources->cwd, NULL) : NULL;
    if (!cwd)
        return error_errno(error, "cannot find %s",
                           results ? sources->cwd : sources->results_directory);
    AUTO_FREE char *log = sources->log_path ? realpath(sources->log_path, NULL) : NULL;
    *job =
        (struct provenance){.sources = *sources,
                            .env = hash_variables(sources, span_of("")),
                            .cwd = hash_route(span_of(results), span_of(cwd)),
                            .plugins = sources->plugins.size ? placement_hash(sources->plugins) : 0,
                            .log = log ? hash_route(span_of(results), span_of(log)) : 0};
    for (struct span rest = sources->plugins, path; words_next(&rest, &path);)
        job->has_relative_plugin |= !span_starts_with(path, "/");
    return true;
}

static void write_hash(struct buf *out, const char *name, uint64_t hash)
{
    if (hash)
        buf_printf(out, ",\"%s\":\"%016" PRIx64 "\"", name, hash);
}

/* The command is hashed as a log has it, but without the task's variables, which need the key, and
 * with its directory as written. A function has its executor's variables and directory. */
void provenance_write(struct buf *out, const struct provenance *job, const struct task_record *task)
{
    struct task_record bare = *task;
    bare.env.size = 0;
    if (task->cwd_prefix) {
        bare.cwd.data += task->cwd_prefix;
        bare.cwd.size -= task->cwd_prefix;
    }
    AUTO(buf_free) struct buf command = {0};
    task_write_unguarded(&bare, &command);
    if (task->slot_marks.size)
        buf_add_text(&command, HISTORY_SLOT_COMMENT);
    buf_printf(out, "{\"provenance\":{\"command\":\"%016" PRIx64 "\"",
               placement_hash(buf_span(&command)));
    if (task->is_function && !task->is_for_worker) {
        write_hash(out, "plugins", job->plugins);
        write_hash(out, "cwd", job->has_relative_plugin ? job->cwd : 0);
    } else {
        write_hash(out, "env",
                   task->env.size ? hash_variables(&job->sources, buf_span(&task->env)) : job->env);
        write_hash(out, "cwd", task->cwd.size && !task->cwd_prefix ? 0 : job->cwd);
    }
    write_hash(out, "log", job->log);
    write_hash(out, "detached", job->detached);
    if (task->is_script)
        buf_printf(out, ",\"shell\":\"%s\"", task->argv.data);
    buf_add_byte(out, '}');
}

static json_t *parse(struct span text)
{
    struct error ignored;
    int line = 0;
    return json_document_parse(text, &line, &ignored);
}

static bool differ_in(const json_t *a, const json_t *b, const char *key)
{
    const json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    return (left || right) && !json_equal(left, right);
}

/* Version 0.1.0 did not put "" after a number that precedes a redirection. */
static bool is_same_script(const char *old, const char *script)
{
    while (*old || *script) {
        if (*old == *script)
            old++, script++;
        else if (strncmp(script, "\"\"", 2) == 0)
            script += 2;
        else
            return false;
    }
    return true;
}

/* A result of version 0.1.0 tells only its arguments, and that version had no workers or stdin. The
 * shell does not count, as such a script may now need --shell=bash. */
static bool has_arguments_of(const json_t *result, const struct task_record *task)
{
    AUTO(buf_free) struct buf text = {0};
    render_json_command(&text, task);
    buf_add_byte(&text, '}');
    json_auto_t *own = parse(buf_span(&text));
    if (task->is_for_worker || task->input || differ_in(result, own, "function"))
        return false;
    const json_t *argv = json_object_get(result, "argv");
    const char *shell = json_string_value(json_array_get(argv, 0));
    const char *script = json_string_value(json_array_get(argv, 2));
    if (task->is_script && json_array_size(argv) == 3 && shell && script &&
        strcmp(shell, TASK_SH) == 0)
        return is_same_script(script, task_script(task).data);
    return !differ_in(result, own, "argv") && !differ_in(result, own, "argv_base64");
}

const char *provenance_conflict(struct span stored, const struct provenance *job,
                                const struct task_record *task, bool is_amending)
{
    static const char another_command[] = "the results of another command";
    AUTO(buf_free) struct buf text = {0};
    provenance_write(&text, job, task);
    if (span_starts_with(stored, buf_text(&text)))
        return NULL;
    buf_add_byte(&text, '}');
    json_auto_t *result = parse(stored);
    json_auto_t *own = parse(buf_span(&text));
    const json_t *had = json_object_get(result, "provenance");
    const json_t *has = json_object_get(own, "provenance");
    if (!had)
        return has_arguments_of(result, task) ? NULL : another_command;
    if (differ_in(had, has, "command"))
        return another_command;
    const json_t *status = json_object_get(result, "exit");
    bool has_succeeded = status && json_integer_value(status) == 0;
    if ((job->detached && !differ_in(had, has, "detached")) ||
        (is_amending && !has_succeeded && !differ_in(had, has, "log")))
        return NULL;
    if (differ_in(had, has, "env"))
        return "results with other --env or \"env\" variables (or another key)";
    if (differ_in(had, has, "plugins"))
        return "results with other --plugin paths";
    if (differ_in(had, has, "cwd"))
        return "results from another directory";
    if (differ_in(had, has, "shell") && json_integer_value(status) != SCRIPT_REJECTED)
        return "results from another --shell";
    return NULL;
}
