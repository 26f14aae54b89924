#include "pitfalls.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "falcon/submit/input/shell.h"
#include "falcon/submit/input/shell_text.h"
#include "io/escape.h"

static bool matches_any(const char *text, const char *const *patterns, int flags)
{
    while (*patterns && fnmatch(*patterns, text, flags) != 0)
        patterns++;
    return *patterns != NULL;
}

static void check_results(const struct settings *settings)
{
    static const char *const tables[] = {"-", "*.csv", "*.tsv", "*.json", NULL};
    const char *path = settings->job.records.results_directory;
    struct stat status;
    if (!path || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return;
    if (!settings->tasks.command.no_replace && fnmatch("*{*}*", path, 0) == 0)
        command_line_fail("--results takes no replacement string, and keeps each task in DIR/SEQ; "
                          "to name the files yourself, use --shell 'COMMAND >out/{}'");
    if (matches_any(path, tables, FNM_CASEFOLD))
        command_line_fail("--results makes a directory, and no table; use --json >FILE for a "
                          "record of each task, or write %s/ for a directory of this name",
                          path);
}

/* Whether the word has the look of a shell's operator, alone or with a file's name. */
static bool is_operator(const char *word)
{
    static const char *const patterns[] = {
        "[<>|&;]",    ">>",       "||",     "&&",       "|&",       "[12&]>",
        "[12&]>>",    "[<>]{*}*", ">>{*}*", "[12&]>{*", "[12&]>/*", ">/*",
        "[12]>&[12]", ">&[12]",   "{*};",   ">*.*",     NULL};
    return !strchr(word, ' ') && matches_any(word, patterns, 0);
}

static void point_out_operator(const struct template_options *command)
{
    enum { SHOWN_MAX = 60 };
    bool has_exec = false;
    for (size_t i = 1; !command->shell && i < command->word_count; i++) {
        const char *word = command->words[i];
        has_exec |= shell_text_is_listed(span_of(word), "-exec -execdir -ok -okdir ");
        if (!is_operator(word) || (has_exec && strcmp(word, ";") == 0))
            continue;
        AUTO(buf_free) struct buf shown = {0};
        escape_message(&shown, span_of(word), SHOWN_MAX);
        program_warn("'%s' is passed to COMMAND as an argument; add --shell if it is meant for a "
                     "shell",
                     buf_text(&shown));
        return;
    }
}

static void point_out_function(const struct template_options *command)
{
    if (!command->word_count || command->is_bash)
        return;
    const char *word = command->words[0];
    int size = (int)strcspn(word, " ");
    AUTO_FREE char *variable = mem_printf("BASH_FUNC_%.*s%%%%", size, word);
    if (getenv(variable))
        program_warn("%.*s is a function of bash, which only --shell=bash can call", size, word);
}

static void point_out_shell_name(const struct template_options *command)
{
    if (command->shell && !command->is_bash && command->word_count > 1 &&
        strcmp(command->words[0], "bash") == 0 && command->words[1][0] != '-' &&
        strchr(command->words[1], ' '))
        program_warn("'bash' is taken as the script's first word; to choose it as the shell, write "
                     "--shell=bash");
}

static bool names_stdin(const struct task_source_options *tasks, const struct stat *input)
{
    const char *path = NULL;
    struct stat status;
    for (size_t i = 0; (path = task_source_path(tasks, i)); i++)
        if (stat(path, &status) == 0 && status.st_dev == input->st_dev &&
            status.st_ino == input->st_ino)
            return true;
    return false;
}

static void point_out_stdin(const struct settings *settings)
{
    const struct task_source_options *tasks = &settings->tasks;
    bool is_alone = !tasks->source_count && !tasks->repeats && !tasks->tasks_path;
    struct stat input;
    if (settings->reads_stdin || fstat(STDIN_FILENO, &input) < 0 || names_stdin(tasks, &input))
        return;
    if (is_alone && (S_ISFIFO(input.st_mode) || (S_ISREG(input.st_mode) && input.st_size)))
        program_warn("stdin is not read, as a COMMAND alone is one task; add {} for a task for "
                     "each line, or --pipe to give it the input");
    else if (S_ISFIFO(input.st_mode))
        program_warn("the pipe on stdin is not read; use -a - to take values from it");
}

void pitfalls_check(const struct settings *settings)
{
    check_results(settings);
    struct error error;
    if (settings->dry_run && !pitfalls_check_own_shell(settings, &error))
        program_warn("%s", error.text);
    if (!isatty(STDERR_FILENO))
        return;
    point_out_operator(&settings->tasks.command);
    point_out_function(&settings->tasks.command);
    point_out_shell_name(&settings->tasks.command);
    point_out_stdin(settings);
}

static bool sets_variable(const struct settings *settings, const char *name)
{
    for (struct span rest = buf_span(&settings->env_changes), change; words_next(&rest, &change);)
        if (span_is((struct span){change.data, span_find(change, '=')}, name))
            return true;
    return false;
}

bool pitfalls_check_own_shell(const struct settings *settings, struct error *error)
{
    const struct bashism *found = shell_of(&settings->tasks.command).bashism;
    if (!found || (found->variable && sets_variable(settings, found->variable)))
        return true;
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant, and /bin/sh is what it tests. */
    int status = system(found->test);
    return !WIFEXITED(status) || WEXITSTATUS(status) != 1 ||
           error_input(error, "%s needs bash, which this host's /bin/sh is not; use --shell=bash",
                       found->name);
}
