#include "task_check.h"

#include "falcon/submit/input/taskline.h"

bool task_check_line(json_t *line, struct error *error)
{
    return taskline_check(line, error);
}
