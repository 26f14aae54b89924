#include "falcon/core/task.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/proto/features.h"
#include "io/escape.h"

static const char sh_words[] = TASK_SH "\0-c";
static const char bash_words[] = TASK_BASH "\0-c";

struct task_record *task_create(uint64_t seq)
{
    struct task_record *task = mem_check(malloc(sizeof *task)); /* calloc() has no fast path */
    *task = (struct task_record){.seq = seq};
    return task;
}

static void free_links(struct task_links *links)
{
    if (!links)
        return;
    buf_free(&links->id);
    buf_free(&links->after);
    buf_free(&links->skip_reason);
    free(links);
}

void task_destroy(struct task_record *task)
{
    if (!task)
        return;
    free(task->argv.data);
    free(task->env.data);
    free(task->cwd.data);
    free(task->tag.data);
    free(task->named_values.data);
    free(task->slot_marks.data);
    free(task->required.data);
    free(task->needs);
    free_links(task->links);
    task_stdin_destroy(task->input);
    task_forget_failures(task);
    context_release(task->context);
    if (!task->borrows_node)
        free(task->node);
    free(task);
}

struct task_record *task_spares_take(struct task_spares *spares, uint64_t seq)
{
    struct task_record *task = spares->first;
    if (!task)
        return task_create(seq);
    spares->first = TAILQ_NEXT(task, order_link);
    spares->count--;
    if (spares->first)
        task_load_into_cache(spares->first);
    __builtin_prefetch(task->argv.data, 1);
    *task = (struct task_record){.seq = seq,
                                 .argv = {task->argv.data, 0, task->argv.capacity},
                                 .tag = {task->tag.data, 0, task->tag.capacity}};
    return task;
}

void task_spares_put(struct task_spares *spares, struct task_record *task)
{
    enum { COUNT_MAX = 2048, KEPT_BYTES_MAX = 256 };
    if (spares->count == COUNT_MAX || task->argv.capacity + task->tag.capacity > KEPT_BYTES_MAX ||
        (task->node && !task->borrows_node) || task->env.data || task->cwd.data ||
        task->required.data || task->needs || task->links || task->failures || task->context ||
        task->input || task->named_values.data || task->slot_marks.data) {
        task_destroy(task);
        return;
    }
    TAILQ_NEXT(task, order_link) = spares->first;
    spares->first = task;
    spares->count++;
}

void task_spares_free(struct task_spares *spares)
{
    while (spares->first)
        task_destroy(task_spares_take(spares, 0));
}

struct task_failures *task_failures(struct task_record *task)
{
    if (!task->failures)
        task->failures = mem_new(struct task_failures);
    return task->failures;
}

void task_forget_failures(struct task_record *task)
{
    if (!task->failures)
        return;
    free(task->failures->unable);
    buf_free(&task->failures->diagnostic);
    free(task->failures);
    task->failures = NULL;
}

struct task_links *task_links(struct task_record *task)
{
    if (!task->links)
        task->links = mem_new(struct task_links);
    return task->links;
}

struct span task_id(const struct task_record *task)
{
    return task->links && task->links->id.size ? task_id_text(span_of(task->links->id.data))
                                               : span_of("");
}

void task_set_needs(struct task_record *task, const struct amounts *needs)
{
    free(task->needs);
    task->needs = amounts_are_empty(needs) ? NULL : mem_new(struct amounts);
    if (task->needs)
        *task->needs = *needs;
}

void task_tag_with_names(struct task_record *task)
{
    task->tag.size = 0;
    struct span rest = buf_span(&task->named_values);
    for (struct span name, value; words_next(&rest, &name) && words_next(&rest, &value);)
        buf_printf(&task->tag, "%s=%s%s", name.data, value.data, rest.size ? " " : "");
}

void task_set_script(struct task_record *task, struct span script)
{
    buf_add(&task->argv, (struct span){sh_words, sizeof sh_words});
    words_add(&task->argv, script);
    task->is_script = true;
}

/* Returns the size of the words before the script. */
static size_t shell_size(const struct task_record *task)
{
    return span_starts_with(buf_span(&task->argv), TASK_BASH) ? sizeof bash_words : sizeof sh_words;
}

struct span task_script(const struct task_record *task)
{
    return span_of(task->argv.data + shell_size(task));
}

void task_use_bash(struct task_record *task)
{
    buf_drop(&task->argv, shell_size(task) - sizeof bash_words);
    memcpy(task->argv.data, bash_words, sizeof bash_words);
}

void task_write_guards(const struct task_record *task, struct buf *out)
{
    buf_add_text(out, task->shell_guard ? task->shell_guard : "");
    buf_add_text(out, task->guard ? task->guard : "");
}

void task_add_guard(const struct task_record *task, struct buf *words)
{
    buf_add(words, (struct span){task->argv.data, shell_size(task)});
    task_write_guards(task, words);
    words_add(words, task_script(task));
}

void task_set_function(struct task_record *task, struct span name, struct span argument)
{
    char *at = buf_reserve(&task->argv, name.size + argument.size + 2);
    memcpy(at, name.data, name.size);
    at[name.size] = '\0';
    task->argv.size = name.size + 1;
    if (argument.size) {
        memcpy(at + task->argv.size, argument.data, argument.size);
        task->argv.size += argument.size + 1;
        at[task->argv.size - 1] = '\0';
    }
    task->is_function = true;
}

void task_set_worker_input(struct task_record *task, struct span input, struct context *context)
{
    task_set_function(task, span_of(""), input);
    task->is_for_worker = true;
    task->context = context_retain(context);
}

void task_parse_function(struct task_record *task, struct span text)
{
    size_t colon = span_find(text, ':');
    task_set_function(task, (struct span){text.data, colon}, span_skip(text, colon + 1));
}

struct span task_function_name(const struct task_record *task)
{
    return span_of(task->argv.data);
}

struct span task_function_argument(const struct task_record *task)
{
    size_t start = task->is_for_worker ? 1 : strlen(task->argv.data) + 1;
    return (struct span){task->argv.data + start,
                         task->argv.size - MIN(start + 1, task->argv.size)};
}

unsigned task_demands(const struct task_record *task)
{
    return features_demanded(task->placement.priority, task->placement.tags, task->needs != NULL);
}

static size_t footprint_of_links(const struct task_links *links)
{
    return sizeof *links + links->id.capacity + links->after.capacity + links->skip_reason.capacity;
}

size_t task_footprint(const struct task_record *task)
{
    enum { SMALL_ALLOCATIONS = 384 };
    return sizeof *task + SMALL_ALLOCATIONS + task->argv.capacity + task->env.capacity +
           task->cwd.capacity + task->tag.capacity + task->required.capacity +
           task->named_values.capacity + task->slot_marks.capacity +
           (task->needs ? sizeof *task->needs : 0) +
           (task->input ? sizeof *task->input + task->input->path.capacity : 0) +
           (task->links ? footprint_of_links(task->links) : 0);
}

bool task_failed(const struct task_record *task)
{
    return task->result.exit != 0;
}

bool task_was_skipped(const struct task_record *task)
{
    return task->links && task->links->skip_reason.size;
}

static bool are_ids(struct span ids)
{
    bool valid = words_valid(ids);
    for (struct span id; valid && words_next(&ids, &id);)
        valid = id.size > 1;
    return valid;
}

bool task_is_well_formed(const struct task_record *task)
{
    return task->argv.size > (task->is_script ? shell_size(task) : 0) &&
           words_valid(buf_span(&task->argv)) && words_valid(buf_span(&task->env)) &&
           words_valid(buf_span(&task->named_values)) &&
           (!task->is_for_worker || (task->is_function && task->worker.size)) &&
           (!task->links ||
            (are_ids(buf_span(&task->links->id)) && are_ids(buf_span(&task->links->after))));
}

static void write_words(struct span words, struct buf *out)
{
    for (struct span word; words_next(&words, &word);) {
        escape_shell(out, word);
        if (words.size)
            buf_add_byte(out, ' ');
    }
}

/* The argument is written as values, which may be several, and hold any replacement string. */
static void write_function(const struct task_record *task, bool may_abridge, struct buf *out)
{
    enum { TYPED_MAX = 128 << 10 };
    struct span name = task_function_name(task);
    struct span values = span_skip(buf_span(&task->argv), name.size + 1);
    if (task->is_for_worker) {
        buf_printf(out, "falcon-submit --worker%s -- ", task->is_framed ? "=framed" : "");
        write_words(task->worker, out);
        values.size += !values.size; /* an empty value is a value too */
    } else {
        buf_add_text(out, "falcon-submit --function ");
        escape_shell(out, name);
    }
    if (may_abridge && values.size > TYPED_MAX) {
        buf_printf(out, " ::: <%zu bytes with hash %016" PRIx64 ">", values.size - 1,
                   placement_hash(values));
        return;
    }
    for (struct span value; words_next(&values, &value);) {
        buf_add_text(out, " ::: ");
        escape_shell(out, value);
    }
}

/* env(1) would take a first name that starts with a dash for options, and a program with = in its
 * path for one more variable. */
static void write_environment(const struct task_record *task, bool is_guarded, struct buf *out)
{
    buf_add_text(out, is_guarded && task->env.data[0] == '-' ? "env -- " : "env ");
    write_words(buf_span(&task->env), out);
    buf_add_text(out, is_guarded && strchr(task->argv.data, '=')
                          ? " /bin/sh -c 'exec \"$0\" \"$@\"' "
                          : " ");
}

static void write_command(const struct task_record *task, bool is_guarded, struct buf *out)
{
    if (task->is_function) {
        write_function(task, is_guarded, out);
        return;
    }
    bool reads_file = task->input && task->input->path.size;
    if (task->is_script && !task->cwd.size && !task->env.size && !reads_file) {
        buf_add(out, task_script(task));
        if (task->input)
            task_stdin_write_shell(task->input, out);
        return;
    }
    if (task->cwd.size) {
        buf_add_text(out, "(cd ");
        escape_shell(out, buf_span(&task->cwd));
        buf_add_text(out, " && ");
    }
    if (task->env.size)
        write_environment(task, is_guarded, out);
    write_words(buf_span(&task->argv), out);
    if (task->input) /* a task with a block has no directory of its own */
        task_stdin_write_shell(task->input, out);
    if (task->cwd.size)
        buf_add_byte(out, ')');
}

void task_write_command(const struct task_record *task, struct buf *out)
{
    write_command(task, true, out);
}

void task_write_unguarded(const struct task_record *task, struct buf *out)
{
    write_command(task, false, out);
}

void task_show_command(const struct task_record *task, struct buf *out)
{
    enum { SHOWN_MAX = 200 };
    AUTO(buf_free) struct buf command = {0};
    task_write_command(task, &command);
    escape_message(out, buf_span(&command), SHOWN_MAX);
}
