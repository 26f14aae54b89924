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
static uint64_t hash_variables(const struct key *key, struct span changes)
{
    AUTO(buf_free) struct buf merged = {0};
    words_merge_environment(&merged, span_of(""), changes);
    uint64_t hash = 0;
    for (struct span rest = buf_span(&merged), entry; words_next(&rest, &entry);)
        hash += key_hash(key, entry);
    return hash;
}

/* Appends the relative path between two real paths. */
static void write_route(struct span from, struct span to, struct buf *out)
{
    bool has_parted = false;
    for (struct span name; span_split(&from, '/', &name);) {
        struct span rest = to, other;
        has_parted = has_parted || !span_split(&rest, '/', &other) || !span_equal(name, other);
        if (has_parted)
            buf_add_text(out, "../");
        else
            to = rest;
    }
    buf_add(out, to);
}

/* The directory is taken relative to the results, so that the two can be moved together. */
bool provenance_find(const struct provenance_sources *sources, struct provenance *job,
                     struct error *error)
{
    AUTO_FREE char *results = realpath(sources->results_directory, NULL);
    AUTO_FREE char *cwd = results ? realpath(sources->cwd, NULL) : NULL;
    if (!cwd)
        return error_errno(error, "cannot find %s",
                           results ? sources->cwd : sources->results_directory);
    AUTO(buf_free) struct buf text = {0};
    write_route(span_of(results), span_of(cwd), &text);
    buf_add_byte(&text, '\0');
    job->cwd = placement_hash(buf_span(&text));
    buf_add(&text, sources->plugins); /* their paths may start from the directory */
    job->plugins = sources->plugins.size ? placement_hash(buf_span(&text)) : 0;
    job->env = hash_variables(sources->key, sources->env);
    return true;
}

static void write_hash(struct buf *out, const char *name, uint64_t hash)
{
    if (hash)
        buf_printf(out, ",\"%s\":\"%016" PRIx64 "\"", name, hash);
}

/* The command is hashed as a log has it, so that covers a task's own variables, directory and
 * stdin, and its worker. A function has its executor's variables and directory. */
void provenance_write(struct buf *out, const struct provenance *job, const struct task_record *task)
{
    AUTO(buf_free) struct buf command = {0};
    task_write_unguarded(task, &command);
    if (task->slot_marks.size)
        buf_add_text(&command, HISTORY_SLOT_COMMENT);
    buf_printf(out, "{\"provenance\":{\"command\":\"%016" PRIx64 "\"",
               placement_hash(buf_span(&command)));
    if (task->is_function && !task->is_for_worker) {
        write_hash(out, "plugins", job->plugins);
    } else {
        write_hash(out, "env", job->env);
        write_hash(out, "cwd", task->cwd.size ? 0 : job->cwd);
    }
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
    static const char another_command[] = "another command";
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
    if (is_amending && (!status || json_integer_value(status) != 0))
        return NULL;
    if (differ_in(had, has, "env"))
        return "a command with other --env variables (or another key)";
    if (differ_in(had, has, "cwd"))
        return "a command in another directory";
    if (differ_in(had, has, "plugins"))
        return "a function with other plug-ins";
    if (differ_in(had, has, "shell") && json_integer_value(status) != SCRIPT_REJECTED)
        return "a command with another --shell";
    return NULL;
}
