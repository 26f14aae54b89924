#include "workload.h"

#include <string.h>

#include "base/mem.h"
#include "cli/program.h"
#include "io/escape.h"
#include "study/digest.h"
#include "study/trace_options.h"

/* The options of a generated trace say the rest. This only notices a change in the generator. */
enum { GENERATED_TASKS_DIGESTED = 1000 };

static const char *option_of(const struct workload *workload, const char *name)
{
    for (size_t i = 0; i < workload->options.count; i++)
        if (strcmp(workload->options.each[i].key, name) == 0)
            return workload->options.each[i].text;
    return NULL;
}

static bool set_option(void *list, const char *name, const char *value, struct error *error)
{
    const struct options_entry *entry = options_list_find(list, name);
    return entry->set(entry->target, value, error);
}

struct workload *workload_describe(const char *path, const struct grid *sources, size_t cell)
{
    struct options_list list = {0};
    struct workload *self = mem_new(struct workload);
    *self = (struct workload){.path = path,
                              .source = trace_source_create(&list),

                              .first_of_family = self};
    struct trace_options *typed = trace_options_watch(&list, 0);
    grid_apply(sources, cell, set_option, &list,
               &(struct error){0}); /* each value has been tried */
    self->options = trace_options_given(typed);
    trace_options_destroy(typed);
    free(list.entries);
    digest_text(&self->family, span_of(path ? path : ""));
    digest_trace_options(&self->family, &self->options);
    bool is_seeded = !path || option_of(self, "sample");
    self->name = self->family + (is_seeded ? trace_source_seed(self->source) : 0);
    return self;
}

static bool is_stdin(const struct workload *workload)
{
    return workload->path && strcmp(workload->path, "-") == 0;
}

static bool open_trace(struct workload *self, bool paced, struct error *error)
{
    for (const struct workload *other = self->next; other; other = other->next)
        if (is_stdin(self) && is_stdin(other))
            return error_input(error, "stdin can be read in one way only; give a file");
    self->trace = trace_source_open(self->source, self->path, paced, error);
    if (!self->trace)
        return false;
    self->label = escape_to_name(span_of(trace_name(self->trace)));
    if (!trace_shape(self->trace)->tasks)
        return error_input(error, "%s: it has no tasks", self->label);
    digest_text(&self->content, span_of(PROGRAM_VERSION));
    const char *duration = option_of(self, "duration");
    return (!duration || digest_distribution(&self->content, duration, error)) &&
           digest_trace(&self->content, self->trace,
                        self->path ? UINT64_MAX : GENERATED_TASKS_DIGESTED, error);
}

struct workload *workload_load(struct workload **list, struct workload *fresh, bool paced,
                               struct error *error)
{
    for (struct workload *known = *list; known; known = known->next) {
        if (known->family != fresh->family)
            continue;
        fresh->first_of_family = known->first_of_family;
        if (known->name == fresh->name && known->trace) {
            workload_free_all(fresh);
            return known;
        }
    }
    fresh->next = *list;
    *list = fresh;
    return open_trace(fresh, paced, error) ? fresh : NULL;
}

void workload_close_generator(struct workload *workload)
{
    if (workload->path)
        return;
    trace_close(workload->trace);
    workload->trace = NULL;
}

void workload_free_all(struct workload *list)
{
    while (list) {
        struct workload *next = list->next;
        trace_close(list->trace);
        trace_source_destroy(list->source);
        result_values_free(&list->options);
        free(list->label);
        free(list);
        list = next;
    }
}
