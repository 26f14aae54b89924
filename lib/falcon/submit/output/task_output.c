#include "falcon/submit/output/task_output.h"

#include "base/mem.h"

void task_output_discard(struct task_record *task)
{
    for (size_t i = 0; i < ARRAY_LENGTH(task->outputs); i++) {
        spool_destroy(task->outputs[i].ready);
        spool_destroy(task->outputs[i].open_line);
        task->outputs[i] = (struct task_output){0};
    }
}

void task_output_destroy_task(struct task_record *task)
{
    if (task)
        task_output_discard(task);
    task_destroy(task);
}
