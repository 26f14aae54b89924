#include "workload.h"

#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "cli/program.h"
#include "io/escape.h"
#include "io/input.h"
#include "sim/result_json.h"
#include "study/digest.h"

/* The options determine a generated trace. Hashing its start only detects a changed generator. */
enum { GENERATED_TASKS_DIGESTED = 1000 };

static bool set_source_option(void *list, const char *name, const char *value, struct error *error)
{
    const struct options_entry *entry = options_list_find(list, name);
    return entry->set(entry->target, value, error);
}

struct workload *workload_describe(const char *path, const struct grid *sources, size_t cell)
{
    struct options_list list = {0};
    struct workload *self = mem_new(struct workload);
    *self = (struct workload){.path = path, .first_of_family = self};
    trace_source_start(&self->source, &list);
    /* This cannot fail: the grid has checked each value. */
    grid_apply(sources, cell, set_source_option, &list, &(struct error){0});
    free(list.entries);
    self->options = trace_source_given(&self->source);
    digest_text(&self->family, span_of(path ?: ""));
    json_t *options = self->options.count ? result_json_values(&self->options) : NULL;
    digest_json(&self->family, json_pack("{so*}", "trace_options", options));
    bool is_seeded = !path || self->source.downsample.sample > 0 || self->source.more_load > 0;
    self->name = self->family + (is_seeded ? self->source.seed : 0);
    return self;
}

void workload_free_all(struct workload *list)
{
    while (list) {
        struct workload *next = list->next;
        trace_close(list->trace);
        result_values_free(&list->options);
        free(list->label);
        free(list);
        list = next;
    }
}

/* Whether two workloads would read the same stream, which has its data only once. */
static bool share_a_stream(const struct workload *a, const struct workload *b)
{
    struct stat status;
    return a->path && b->path && strcmp(a->path, b->path) == 0 &&
           (strcmp(a->path, "-") == 0 || (stat(a->path, &status) == 0 && S_ISFIFO(status.st_mode)));
}

static bool open_trace(struct workload *self, bool paced, struct error *error)
{
    for (const struct workload *other = self->next; other; other = other->next)
        if (share_a_stream(self, other))
            return error_input(error, "%s can be read in one way only; give a file",
                               input_name_of(self->path));
    self->trace = trace_source_open(&self->source, self->path, paced, error);
    if (!self->trace)
        return false;
    self->label = escape_to_name(span_of(self->trace->origin.name));
    if (!self->trace->shape.tasks)
        return error_input(error, "%s: it has no tasks", self->label);
    digest_text(&self->content, span_of(PROGRAM_VERSION));
    const char *durations = trace_source_input(&self->source, NULL);
    return (!durations || digest_file(&self->content, durations, error)) &&
           digest_trace(&self->content, self->trace,
                        self->path ? UINT64_MAX : GENERATED_TASKS_DIGESTED, error);
}

struct workload *workload_load(struct workload **list, struct workload *added, bool paced,
                               struct error *error)
{
    for (struct workload *known = *list; known; known = known->next) {
        if (known->family != added->family)
            continue;
        added->first_of_family = known->first_of_family;
        if (known->name == added->name && known->trace) {
            workload_free_all(added);
            return known;
        }
    }
    added->next = *list;
    *list = added;
    return open_trace(added, paced, error) ? added : NULL;
}
