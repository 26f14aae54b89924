/* A command with replacement strings, such as {} and {1/.}, from which tasks are made. */
#pragma once

#include "falcon/core/task.h"

struct template_options {
    char *const *words; /* must outlive the template */
    size_t word_count;  /* with none, the values are the script */
    bool shell;
    bool is_bash; /* the shell is, and not /bin/sh */
    bool no_replace;
};

struct template;

/* Returns whether the words hold a replacement string. */
bool template_wants_values(const struct template_options *options);

/* Each task will have `source_count` values, which are appended if no replacement string asks for
 * any. */
struct template *template_create(const struct template_options *options, size_t source_count,
                                 struct error *error);
void template_destroy(struct template *template);

/* Sets the task's command from `values`. Fails if it is far longer than any system would run. */
bool template_fill(const struct template *template, const struct buf *values,
                   struct task_record *task, struct error *error);

/* Does the same for a function's name and argument. One that is too long for a call is cut short,
 * and stays too long. */
void template_fill_call(const struct template *template, const struct buf *values,
                        struct task_record *task);
