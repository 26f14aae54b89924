#include "task_check.h"

#include "falcon/submit/input/taskline.h"

bool task_check_line(json_t *line, struct error *error)
{
    struct task *trial = task_create(1);
    bool valid = taskline_read(line, "", trial, error);
    task_destroy(trial);
    return valid;
}
