#include "study/trace_options.h"

#include <string.h>

#include "base/mem.h"

struct watched {
    struct options_entry entry;
    const char *value; /* or NULL if it was not given */
};

struct trace_options {
    struct watched *options;
    size_t count;
};

static bool note_and_set(void *target, const char *value, struct error *error)
{
    struct watched *option = target;
    option->value = value ? value : "yes";
    return option->entry.set(option->entry.target, value, error);
}

struct trace_options *trace_options_watch(struct options_list *list, size_t first)
{
    struct trace_options *typed = mem_new(struct trace_options);
    typed->options = mem_array(struct watched, list->count);
    for (struct options_entry *entry = &list->entries[first]; entry->name; entry++) {
        if (strcmp(entry->name, "seed") == 0)
            continue;
        struct watched *option = &typed->options[typed->count++];
        option->entry = *entry;
        entry->set = note_and_set;
        entry->target = option;
    }
    return typed;
}

void trace_options_destroy(struct trace_options *typed)
{
    if (typed)
        free(typed->options);
    free(typed);
}

struct result_values trace_options_given(const struct trace_options *typed)
{
    struct result_values given = {0};
    for (size_t i = 0; i < typed->count; i++)
        if (typed->options[i].value)
            result_values_add(
                &given, typed->options[i].entry.name,
                (struct result_value){.type = RESULT_TEXT, .text = typed->options[i].value});
    return given;
}
