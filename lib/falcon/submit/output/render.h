/* Formats a task's output and result: as it is, with a tag before each line, or as JSON. */
#pragma once

#include "falcon/submit/output/task_output.h"

enum render_form {
    RENDER_PLAIN,  /* the label, and then the bytes as they are */
    RENDER_TAGGED, /* the label and a tab before each line */
    RENDER_JSON,   /* ,"label":"text" or, if it is not UTF-8, ,"label_base64":"..." */
};

/* Formats `bytes`, which may be NULL, and gives the text to `write` in pieces of bounded size. */
bool render_spool(enum render_form form, struct span label, const struct spool *bytes,
                  spool_visitor *write, void *context, struct error *error);

/* These append the start of the task's JSON object, with all that was asked of it, and the members
 * that tell its result. */
void render_json_command(struct buf *out, const struct task_record *task);
void render_json_result(struct buf *out, const struct task_record *task);

/* Appends the member that names the task's job, as FALCON_JOB does, unless `job` is NULL. */
void render_json_job(struct buf *out, const char *job);

/* Appends a sentence on where and why the task failed, or why it was skipped. */
void render_failure(struct buf *out, const struct task_record *task);

/* Appends only the reason, or nothing for a task that has succeeded. */
void render_outcome(struct buf *out, const struct task_record *task);
