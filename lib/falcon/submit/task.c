#include "falcon/submit/task.h"

#include "base/escape.h"
#include "base/mem.h"
#include "base/words.h"

static const char shell_words[] = "/bin/sh\0-c";

struct task *task_create(uint64_t seq)
{
    struct task *task = mem_new(struct task);
    task->seq = seq;
    return task;
}

void task_discard_output(struct task *task)
{
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++) {
        spool_destroy(task->outputs[i].ready);
        spool_destroy(task->outputs[i].open_line);
        task->outputs[i] = (struct task_output){0};
    }
}

void task_destroy(struct task *task)
{
    if (!task)
        return;
    task_discard_output(task);
    buf_free(&task->argv);
    buf_free(&task->env);
    buf_free(&task->cwd);
    buf_free(&task->tag);
    free(task->node);
    free(task);
}

void task_set_script(struct task *task, struct span script)
{
    buf_add(&task->argv, (struct span){shell_words, sizeof shell_words});
    words_add(&task->argv, script);
    task->is_script = true;
}

size_t task_footprint(const struct task *task)
{
    enum { SMALL_ALLOCATIONS = 384 };
    return sizeof *task + SMALL_ALLOCATIONS + task->argv.capacity + task->env.capacity +
           task->cwd.capacity + task->tag.capacity;
}

bool task_failed(const struct task *task)
{
    return task->result.exit != 0;
}

bool task_is_well_formed(const struct task *task)
{
    return task->argv.size > (task->is_script ? sizeof shell_words : 0) &&
           words_valid(buf_span(&task->argv)) && words_valid(buf_span(&task->env));
}

static void write_words(struct span words, struct buf *out)
{
    for (struct span word; words_next(&words, &word);) {
        escape_shell(out, word);
        if (words.size)
            buf_add_byte(out, ' ');
    }
}

void task_write_command(const struct task *task, struct buf *out)
{
    if (task->is_script && !task->cwd.size && !task->env.size) {
        buf_add_text(out, task->argv.data + sizeof shell_words);
        return;
    }
    if (task->cwd.size) {
        buf_add_text(out, "(cd ");
        escape_shell(out, buf_span(&task->cwd));
        buf_add_text(out, " && ");
    }
    if (task->env.size) {
        buf_add_text(out, "env ");
        write_words(buf_span(&task->env), out);
        buf_add_byte(out, ' ');
    }
    write_words(buf_span(&task->argv), out);
    if (task->cwd.size)
        buf_add_byte(out, ')');
}
