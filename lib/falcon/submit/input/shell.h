/* Gives each script its shell: bash, or else /bin/sh with a guard against any bashism. The guard
 * runs in the task's own shell, as the executor's /bin/sh may differ from the submitter's. */
#pragma once

#include "falcon/submit/input/bashism.h"
#include "falcon/submit/input/template.h"

struct shell {
    bool is_bash;
    bool checks_each;              /* the scripts are not one COMMAND that differs only in values */
    const struct bashism *bashism; /* of that COMMAND, if it is for /bin/sh; or NULL */
};

struct shell shell_of(const struct template_options *command);

/* Leaves a task alone that is no script. */
void shell_choose(const struct shell *shell, struct task_record *task);

/* Appends the words that run COMMAND as it stands, with its guard if `is_guarded`. */
void shell_add_command(const struct template_options *command, bool is_guarded, struct buf *words);
