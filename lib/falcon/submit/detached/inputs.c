#include "falcon/submit/detached/inputs.h"

#include <string.h>

#include "falcon/submit/input/input_copy.h"

static bool is_stdin(const char *path)
{
    return strcmp(path, "-") == 0;
}

static struct file_path name_of_copy(size_t index, const char *path)
{
    return is_stdin(path) ? file_path("stdin") : file_path("input-%zu", index + 1);
}

static struct file_path path_of_copy(const struct stored_job *job, size_t index, const char *path)
{
    return store_path(job, name_of_copy(index, path).text);
}

bool inputs_store_stdin(const struct stored_job *job, const struct task_source_options *tasks,
                        struct error *error)
{
    return input_copy_store("-", path_of_copy(job, 0, "-").text,
                            tasks->blocks.is_wanted && !tasks->blocks.decodes, error);
}

/* Files are copied in order, so the last copy stands for all. */
bool inputs_are_taken(const struct stored_job *job, const struct task_source_options *tasks)
{
    bool has_last = false;
    const char *path = NULL;
    for (size_t i = 0; (path = task_source_path(tasks, i)); i++)
        if (!is_stdin(path))
            has_last = store_has(job, name_of_copy(i, path).text);
    return has_last || store_has(job, "journal");
}

bool inputs_take(const struct stored_job *job, const struct task_source_options *tasks,
                 struct error *error)
{
    if (inputs_are_taken(job, tasks))
        return true;
    const char *path = NULL;
    for (size_t i = 0; (path = task_source_path(tasks, i)); i++)
        if (!is_stdin(path) &&
            !input_copy_store(path, path_of_copy(job, i, path).text, false, error))
            return false;
    return true;
}

struct input *inputs_open(const void *job, size_t index, const char *path, struct error *error)
{
    if (!is_stdin(path) && !store_has(job, name_of_copy(index, path).text))
        return input_copy_open(path, error);
    int fd = input_open_fd(path_of_copy(job, index, path).text, error);
    return fd >= 0 ? input_from_fd(fd, input_name_of(path)) : NULL;
}
