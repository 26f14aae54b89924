#include "sim/placement/overbook/samples.h"

#include <math.h>
#include <sys/param.h>

#include "base/intern.h"
#include "base/mem.h"
#include "sim/placement/overbook/usage.h"

/* Up to EXACT_MAX distinct amounts are kept as they are. More are grouped into bands, each with at
 * most 1 / BANDS of the samples, unless samples are equal. */
enum { EXACT_MAX = 32, BANDS = 16 };

struct series {
    double *values;
    size_t count;
};

struct group {
    struct series of[RESOURCE_COUNT];
};

struct groups {
    struct intern names;
    struct group *each;
};

struct samples {
    struct groups jobs;
    struct groups users;
    struct group rest;
    uint64_t count;
};

static struct group *group_named(struct groups *groups, struct span name)
{
    uint32_t count = groups->names.count;
    uint32_t number = intern_add(&groups->names, name);
    if (number == count)
        *mem_append(groups->each, count) = (struct group){0};
    return &groups->each[number];
}

static void add_to(struct group *group, const struct row *row)
{
    const double amounts[] = {row->cpus, row->memory};
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (amounts[r] > 0)
            *mem_append(group->of[r].values, group->of[r].count) =
                amounts[r] == READ_MEASURED_ZERO ? 0 : amounts[r];
}

static void add_row(struct samples *samples, const struct row *row, enum samples_grouping grouping)
{
    bool has_job = grouping == BY_JOB && row->job.size;
    bool has_user = grouping != BY_ALL && row->user.size;
    if (has_job)
        add_to(group_named(&samples->jobs, row->job), row);
    if (has_user)
        add_to(group_named(&samples->users, row->user), row);
    if (!has_job && !has_user)
        add_to(&samples->rest, row);
    samples->count++;
}

static int by_value(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* A JSON real is written with nine digits, too few for bytes, so whole amounts are integers. */
static json_t *amount_to_json(double amount)
{
    return amount == floor(amount) && amount <= 1e18 ? json_integer((json_int_t)amount)
                                                     : json_real(amount);
}

/* A band counts as its largest sample, which errs on the safe side. Bands halve towards the top,
 * since it is the rare peaks that overload a node. */
static json_t *series_to_json(struct series *series)
{
    double *values = series->values;
    size_t count = series->count;
    qsort(values, count, sizeof *values, by_value);
    size_t different = 1;
    for (size_t i = 1; i < count; i++)
        different += values[i] != values[i - 1];
    json_t *pairs = json_array();
    for (size_t start = 0, end = 0; start < count; start = end) {
        end += different <= EXACT_MAX ? 1 : MAX(MIN(count / BANDS, (count - start) / 2), 1);
        while (end < count && values[end] == values[end - 1])
            end++;
        json_array_append_new(
            pairs, json_pack("[oI]", amount_to_json(values[end - 1]), (json_int_t)(end - start)));
    }
    return pairs;
}

/* These two free the samples that they convert. */
static json_t *group_into_json(struct group *group)
{
    json_t *object = json_object();
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        if (group->of[r].count)
            json_object_set_new(object, usage_keys[r], series_to_json(&group->of[r]));
        free(group->of[r].values);
    }
    return object;
}

static json_t *groups_into_json(struct groups *groups)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < groups->names.count; i++)
        json_object_set_new(object, intern_text(&groups->names, i).data,
                            group_into_json(&groups->each[i]));
    intern_free(&groups->names);
    free(groups->each);
    return object;
}

static const char *fault_of(const struct row *row)
{
    if (row->cpus == 0 && row->memory == 0)
        return "it has neither `cpus` nor `memory`";
    if (span_find(row->job, '\0') < row->job.size || span_find(row->user, '\0') < row->user.size)
        return "a name holds a NUL";
    return row->memory > 1e18 ? "the memory is beyond any machine" : NULL;
}

json_t *samples_read(const char *path, struct trace_read_options options,
                     enum samples_grouping grouping, struct skip_counts *left_out,
                     struct error *error)
{
    options.are_samples = true;
    struct trace *trace = trace_read(path, &options, error);
    if (!trace)
        return NULL;
    *left_out = trace->origin.left_out;
    trace->origin.left_out = (struct skip_counts){0};
    struct samples samples = {0};
    while (trace_next(trace)) {
        const struct row *row = trace_row(trace);
        if (fault_of(row))
            skip_counts_add(left_out, fault_of(row), 0, 1);
        else
            add_row(&samples, row, grouping);
    }
    json_auto_t *document = json_pack(
        "{ss so so so}", "format", USAGE_FORMAT, "jobs", groups_into_json(&samples.jobs), "users",
        groups_into_json(&samples.users), "default", group_into_json(&samples.rest));
    bool valid = trace_check(trace, error) &&
                 (samples.count ||
                  error_input(error, "%s: no row has `cpus` or `memory`", trace->origin.name)) &&
                 (!options.strict || !left_out->count ||
                  skip_counts_explain(skip_counts_first(left_out), trace->origin.name, "",
                                      "; without --strict, such rows are left out", error));
    trace_close(trace);
    return valid ? json_incref(document) : NULL;
}
