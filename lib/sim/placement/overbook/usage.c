#include "sim/placement/overbook/usage.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/intern.h"
#include "base/mem.h"
#include "io/json_document.h"
#include "io/json_fields.h"
#include "io/json_scan.h"

/* The resources' keys in a file. */
static const char *const usage_keys[RESOURCE_COUNT] = {"cpus", "memory"};

void usage_destroy(struct usage *usage)
{
    if (!usage)
        return;
    for (size_t i = 0; i < usage->count; i++) {
        for (enum resource r = 0; r < RESOURCE_COUNT; r++)
            free((void *)usage->entries[i]->curves[r].points);
        free(usage->entries[i]);
    }
    free(usage->entries);
    idmap_free(&usage->jobs);
    idmap_free(&usage->users);
    free(usage);
}

static const struct usage_curve *find_curve(const struct usage *usage, const struct task *task,
                                            enum resource r)
{
    const struct usage_entry *entries[] = {idmap_get(&usage->jobs, task->job),
                                           idmap_get(&usage->users, task->user), usage->fallback};
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++)
        if (entries[i] && entries[i]->curves[r].count)
            return &entries[i]->curves[r];
    return NULL;
}

/* As in a trace, memory that is never above 1 is a share of the largest node's. */
static double unit_of(const struct usage_curve *curve, const struct cluster *cluster,
                      enum resource r)
{
    return r == RESOURCE_MEMORY && curve->points[curve->count - 1].amount <= 1
               ? cluster->most.size.memory
               : 1;
}

/* The use is rounded up to four binary digits, so that similar tasks are of one kind. A task that
 * kept more cpus busy than the largest node has would take all of that node's. */
static double measured_use(const struct cluster *cluster, const struct task *task, enum resource r)
{
    double used = task->details->used.of[r], most = cluster->most.size.of[r];
    double unit = exp2(logb(used) - 3);
    double rounded = MIN(unit * ceil(used / unit), most);
    return r == RESOURCE_MEMORY && most > 0 ? MAX(rounded, used) : rounded;
}

bool usage_find(const struct usage *usage, const struct cluster *cluster, const struct task *task,
                struct usage_profile *profile)
{
    static const struct usage_point all = {1, 1};
    static const struct usage_curve as_asked = {&all, 1, 1, true};
    const double requests[] = {
        task->request.cpus,
        cluster->most.size.memory > 0 ? cluster_memory(cluster, task->request.memory) : 0};
    bool is_known = false;
    profile->gpus = task->gpus;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct usage_curve *curve = (usage ? find_curve(usage, task, r) : NULL) ?: &as_asked;
        profile->of[r] = (struct usage_need){
            curve, curve->is_relative ? requests[r] : unit_of(curve, cluster, r), requests[r]};
        bool is_measured = curve == &as_asked && task->details->used.of[r] > 0;
        if (is_measured)
            profile->of[r].scale = measured_use(cluster, task, r);
        is_known |= curve != &as_asked || is_measured;
    }
    return is_known;
}

bool usage_is_same(const struct usage_profile *a, const struct usage_profile *b)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (a->of[r].curve != b->of[r].curve || a->of[r].request != b->of[r].request ||
            a->of[r].scale != b->of[r].scale)
            return false;
    return a->gpus == b->gpus;
}

double usage_draw(const struct usage_need *need, struct random *random)
{
    const struct usage_point *point = need->curve->points;
    const struct usage_point *last = point + need->curve->count - 1;
    for (double rest = random_unit(random); point < last && rest >= point->chance; point++)
        rest -= point->chance;
    return point->amount * need->scale;
}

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
    return COMPARE(*(const double *)a, *(const double *)b);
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
                 (samples.count || error_input(error, "%s: no row has %s", trace->origin.name,
                                               trace->shape.is_batch ? "`cpu_s` or `max_rss_bytes`"
                                                                     : "`cpus` or `memory`")) &&
                 (!options.strict || !left_out->count ||
                  skip_counts_explain(skip_counts_first(left_out), trace->origin.name, "",
                                      "; without --strict, such rows are left out", error));
    trace_close(trace);
    return valid ? json_incref(document) : NULL;
}

/* This is enough for the distributions of a million jobs. */
enum { TEXT_MAX = 256 << 20 };

/* Each point costs time whenever a node's chance of overload is computed. */
enum { POINTS_MAX = 1000 };

static const char *const relative_keys[RESOURCE_COUNT] = {"cpus_of_request", "memory_of_request"};

static bool read_amount(const json_t *value, double *amount)
{
    *amount = json_number_value(value);
    return json_is_number(value) && *amount >= 0 && *amount <= 1e18;
}

static bool read_pair(const json_t *pair, struct usage_point *point)
{
    return json_array_size(pair) == 2 && read_amount(json_array_get(pair, 0), &point->amount) &&
           read_amount(json_array_get(pair, 1), &point->chance);
}

static int by_amount(const void *a, const void *b)
{
    const struct usage_point *first = a, *second = b;
    return COMPARE(first->amount, second->amount);
}

/* Stores each point's weight in its `chance`, for the caller to normalise. */
static bool read_points(const json_t *value, struct usage_point *points, size_t *count,
                        struct error *error)
{
    if (read_amount(value, &points->amount)) {
        points[(*count)++].chance = 1;
        return true;
    }
    if (!json_is_array(value) || json_array_size(value) > POINTS_MAX)
        return error_input(error,
                           "it must be a number from 0 to 1e18, or a list of up to %d pairs, as in "
                           "[[0.5, 9], [2, 1]]",
                           POINTS_MAX);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!read_pair(json_array_get(value, i), &points[*count]))
            return error_input(error, "item %zu must be [amount, weight], both from 0 to 1e18",
                               i + 1);
        *count += points[*count].chance > 0;
    }
    return *count || error_input(error, "no amount has a weight above 0");
}

static bool read_curve(const json_t *value, struct usage_curve *curve, struct error *error)
{
    struct usage_point *points = mem_array(struct usage_point, json_array_size(value) ?: 1);
    curve->points = points;
    if (!read_points(value, points, &curve->count, error))
        return false;
    qsort(points, curve->count, sizeof *points, by_amount);
    double total = 0;
    for (size_t i = 0; i < curve->count; i++)
        total += points[i].chance;
    for (size_t i = 0; i < curve->count; i++) {
        points[i].chance /= total;
        curve->mean += points[i].chance * points[i].amount;
    }
    return true;
}

static bool read_resource(const json_t *object, enum resource r, struct usage_curve *curve,
                          struct error *error)
{
    curve->is_relative = json_fields_get(object, relative_keys[r]);
    if (curve->is_relative && json_fields_get(object, usage_keys[r]))
        return error_input(error, "give %s or %s, and not both", usage_keys[r], relative_keys[r]);
    const char *key = curve->is_relative ? relative_keys[r] : usage_keys[r];
    return !json_fields_get(object, key) ||
           read_curve(json_fields_get(object, key), curve, error) ||
           error_context(error, "%s", key);
}

static struct usage_entry *read_entry(struct usage *usage, json_t *object, struct error *error)
{
    const struct json_field members[] = {{.key = usage_keys[RESOURCE_CPUS]},
                                         {.key = usage_keys[RESOURCE_MEMORY]},
                                         {.key = relative_keys[RESOURCE_CPUS]},
                                         {.key = relative_keys[RESOURCE_MEMORY]},
                                         {0}};
    struct usage_entry *entry = mem_new(struct usage_entry);
    usage->entries = mem_grow(usage->entries, usage->count, sizeof(struct usage_entry *));
    usage->entries[usage->count++] = entry;
    bool valid = json_fields_read(object, members, error);
    for (enum resource r = 0; valid && r < RESOURCE_COUNT; r++)
        valid = read_resource(object, r, &entry->curves[r], error);
    return valid ? entry : NULL;
}

static bool read_named(struct usage *usage, json_t *object, const char *noun, struct idmap *map,
                       struct error *error)
{
    if (object && !json_is_object(object))
        return error_input(error, "%ss must be an object, with a member for each %s", noun, noun);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!*name)
            return error_input(error, "a %s has no name; default is for all the rest", noun);
        struct usage_entry *entry = read_entry(usage, value, error);
        if (!entry)
            return error_context(error, "%s '%.100s'", noun, name);
        idmap_put(map, row_hash(span_of(name)), entry);
    }
    return true;
}

struct usage *usage_from_json(json_t *document, struct error *error)
{
    static const struct json_field members[] = {
        {.key = "format"}, {.key = "jobs"}, {.key = "users"}, {.key = "default"}, {0}};
    struct usage *usage = mem_new(struct usage);
    json_t *fallback = json_fields_get(document, "default");
    if (json_fields_read(document, members, error) &&
        read_named(usage, json_fields_get(document, "jobs"), "job", &usage->jobs, error) &&
        read_named(usage, json_fields_get(document, "users"), "user", &usage->users, error) &&
        (!fallback || (usage->fallback = read_entry(usage, fallback, error)) ||
         error_context(error, "default")))
        return usage;
    usage_destroy(usage);
    return NULL;
}

/* Stops the scan at the first key that tells a sample from a document of distributions. */
static bool classify_key(struct json_scan *scan, struct span key, void *is_sample)
{
    *(bool *)is_sample = span_is(key, "cpus") || span_is(key, "memory") ||
                         span_is(key, "submit_s") || span_is(key, "seq");
    bool is_document = span_is(key, "jobs") || span_is(key, "users") ||
                       (span_is(key, "default") && json_scan_peek(scan) == '{');
    return !*(bool *)is_sample && !is_document && json_scan_skip(scan);
}

/* A file holds samples unless it starts with a JSON object that has no key of a sample. A pipe
 * cannot be read twice, so it is assumed to hold distributions. */
static bool holds_samples(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct error ignored; /* the reader that follows reports the same fault */
    struct source source = {0};
    struct json_scan scan = {.source = &source};
    bool is_sample = false;
    if (source_open(&source, path, &ignored)) {
        lines_set_limit(source.lines, TEXT_MAX);
        if (!json_scan_find_start(&source))
            is_sample = source.failed;
        else if (json_scan_peek(&scan) != '{')
            is_sample = true;
        else
            json_scan_object(&scan, classify_key, &is_sample);
    }
    json_scan_free(&scan);
    source_close(&source);
    return is_sample;
}

/* A row that would be left out is an error here. */
static json_t *read_samples(const char *path, struct error *error)
{
    AUTO(skip_counts_free) struct skip_counts left_out = {0};
    json_auto_t *document =
        samples_read(path, (struct trace_read_options){0}, BY_JOB, &left_out, error);
    if (!document || !left_out.count)
        return json_incref(document);
    skip_counts_explain(skip_counts_first(&left_out), path, "",
                        "; to leave such rows out, pass the file through trace-replay usage",
                        error);
    return NULL;
}

struct usage *usage_file_read(const char *path, struct error *error)
{
    json_auto_t *document = holds_samples(path)
                                ? read_samples(path, error)
                                : json_document_read_up_to(path, USAGE_FORMAT, TEXT_MAX, error);
    struct usage *usage = document ? usage_from_json(document, error) : NULL;
    if (document && !usage)
        error_add_context(error, "%s", input_name_of(path));
    return usage;
}
