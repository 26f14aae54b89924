/* Makes a task's command from a template and its values. */
#pragma once

#include "falcon/submit/input/template.h"

/* Sets the task's command from `values`. A position that they lack stands for nothing. Fails if the
 * command is far longer than any system would run. */
bool template_fill(const struct template *template, const struct cells *values,
                   struct task_record *task, struct error *error);

/* Does the same for a function's name and argument. One that is too long for a call is cut short,
 * and stays too long. */
void template_fill_call(const struct template *template, const struct cells *values,
                        struct task_record *task);
