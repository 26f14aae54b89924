#include "falcon/submit/input/shell.h"

#include "base/mem.h"
#include "base/words.h"

static void join_words(const struct template_options *command, struct buf *script)
{
    for (size_t i = 0; i < command->word_count; i++)
        buf_printf(script, "%s%s", i ? " " : "", command->words[i]);
}

struct shell shell_of(const struct template_options *command)
{
    struct shell shell = {.is_bash = command->is_bash,
                          .checks_each = !command->word_count && !command->has_first_syntax};
    if (!command->shell || command->is_bash || command->has_first_syntax)
        return shell;
    AUTO(buf_free) struct buf script = {0};
    join_words(command, &script);
    shell.bashism = bashism_find(buf_span(&script));
    return shell;
}

void shell_choose(const struct shell *shell, struct task_record *task)
{
    if (!task->is_script)
        return;
    if (shell->is_bash) {
        task_use_bash(task);
        return;
    }
    const struct bashism *found =
        shell->checks_each ? bashism_find(task_script(task)) : shell->bashism;
    task->shell_guard = found ? found->guard : NULL;
}

void shell_add_command(const struct template_options *command, bool is_guarded, struct buf *words)
{
    const struct bashism *found = is_guarded ? shell_of(command).bashism : NULL;
    words_add(words, span_of(command->is_bash ? TASK_BASH : TASK_SH));
    words_add(words, span_of("-c"));
    buf_add_text(words, found ? found->guard : "");
    join_words(command, words);
    buf_add_byte(words, '\0');
}
