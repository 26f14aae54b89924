/* This stands apart because the submitter has a struct task of its own. */
#include "sim/snapshot/command.h"

#include "base/mem.h"
#include "falcon/submit/input/taskline.h"
#include "sim/given.h"

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    json_t *value = given_member(from, key);
    if (value)
        json_object_set(to, key, value);
}

bool snapshot_take_command(const json_t *given, json_t **command, struct error *error)
{
    static const char *const others[] = {"env",      "cwd",     "timeout_s",
                                         "priority", "require", "prefer"};
    json_t *line = json_object();
    copy_member(line, given, "argv");
    copy_member(line, given, "shell");
    copy_member(line, given, "function");
    *command = NULL;
    if (!json_object_size(line)) {
        json_decref(line);
        return true;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        copy_member(line, given, others[i]);
    *command = line;
    struct task *trial = task_create(1);
    bool valid = taskline_read(line, "", trial, error);
    task_destroy(trial);
    return valid;
}
