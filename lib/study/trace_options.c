#include "study/trace_options.h"

#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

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

void trace_options_stamp(const struct trace_options *typed, json_t *result)
{
    json_t *options = json_object();
    for (size_t i = 0; i < typed->count; i++) {
        if (!typed->options[i].value)
            continue;
        char *value = escape_to_name(span_of(typed->options[i].value));
        json_object_set_new(options, typed->options[i].entry.name, json_string(value));
        free(value);
    }
    if (json_object_size(options))
        json_object_set(result, "trace_options", options);
    json_decref(options);
}
