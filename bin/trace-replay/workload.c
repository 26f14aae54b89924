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
    const json_t *options = json_object_get(workload->stamp, "trace_options");
    return json_string_value(json_object_get(options, name));
}

struct workload *workload_describe(const char *path, const struct grid *sources, size_t cell)
{
    struct options_list list = {0};
    struct workload *self = mem_new(struct workload);
    *self = (struct workload){.path = path,
                              .source = trace_source_create(&list),
                              .stamp = json_object(),
                              .first_of_family = self};
    struct trace_options *typed = trace_options_watch(&list, 0);
    grid_apply(sources, cell, list.entries);
    trace_options_stamp(typed, self->stamp);
    trace_options_destroy(typed);
    free(list.entries);
    digest_text(&self->family, span_of(path ? path : ""));
    digest_json(&self->family, self->stamp);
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
        json_decref(list->stamp);
        free(list->label);
        free(list);
        list = next;
    }
}
