#include "sim/result_json.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "sim/scheduler.h"

enum kind {
    REAL,
    WHOLE,
    BOOLEAN,
    DISTRIBUTION,
    DELAYS,
    DEMAND,
    FLAGS,
    PERCENTS,
    BASIS,
    COUNTERS,
    OWN
};

/* A figure's path in the JSON is its name in struct result_figures. */
#define FIELD(member, ...)                                                                         \
    {                                                                                              \
        .path = #member, .offset = RESULT_FIGURE(member), __VA_ARGS__                              \
    }

/* The fields, in the order of writing. A figure that is NAN is left out, or written as null if it
 * is nullable and the object that holds it exists. */
static const struct field {
    const char *path;
    size_t offset;
    enum kind kind;
    bool is_nullable;
} fields[] = {
    FIELD(nodes, WHOLE, true),
    FIELD(slots, WHOLE, true),
    FIELD(total_slots, WHOLE),
    FIELD(tasks, WHOLE),
    FIELD(makespan_s, REAL),
    FIELD(tasks_per_s, REAL),
    FIELD(utilization, REAL, true),
    FIELD(arrivals_per_s, REAL, true),
    FIELD(offered_load, REAL, true),
    {.kind = FLAGS},
    FIELD(wait_s, DISTRIBUTION),
    FIELD(response_s, DISTRIBUTION),
    FIELD(slowdown, DISTRIBUTION),
    FIELD(slowdown_floor_s, REAL),
    {"steps_s.depend", RESULT_FIGURE(steps_s[RESULT_DEPEND]), .kind = DISTRIBUTION},
    {"steps_s.submit", RESULT_FIGURE(steps_s[RESULT_SUBMIT]), .kind = DISTRIBUTION},
    {"steps_s.queue", RESULT_FIGURE(steps_s[RESULT_QUEUE]), .kind = DISTRIBUTION},
    {"steps_s.fetch", RESULT_FIGURE(steps_s[RESULT_FETCH]), .kind = DISTRIBUTION},
    {"quartiles.q1", RESULT_FIGURE(quartiles[RESULT_Q1]), .kind = DELAYS},
    {"quartiles.q2", RESULT_FIGURE(quartiles[RESULT_Q2]), .kind = DELAYS},
    {"quartiles.q3", RESULT_FIGURE(quartiles[RESULT_Q3]), .kind = DELAYS},
    {"quartiles.q4", RESULT_FIGURE(quartiles[RESULT_Q4]), .kind = DELAYS},
    {"quartiles.tail", RESULT_FIGURE(quartiles[RESULT_TAIL]), .kind = DELAYS},
    FIELD(locality.node, REAL),
    FIELD(locality.rack, REAL),
    FIELD(locality.remote, REAL),
    {.kind = PERCENTS},
    FIELD(fairness, REAL),
    FIELD(cross_rack_bytes, WHOLE),
    FIELD(preemption.kills, WHOLE),
    FIELD(preemption.lost_s, REAL),
    FIELD(energy.computing_j, REAL),
    FIELD(energy.cooling_j, REAL),
    FIELD(energy.total_j, REAL),
    FIELD(peak_w, REAL),
    FIELD(peak_inlet_c, REAL),
    {.kind = BASIS},
    FIELD(unfit, WHOLE),
    {.kind = COUNTERS},
    FIELD(muse.utility, REAL),
    FIELD(muse.cap_peak_w, REAL, true),
    FIELD(overload, REAL),
    {.kind = OWN},
    FIELD(growth.at_s, REAL),
    FIELD(growth.nodes, WHOLE),
    FIELD(growth.before.tasks, WHOLE),
    FIELD(growth.before.utilization, REAL),
    FIELD(growth.before.wait_s, DISTRIBUTION),
    FIELD(growth.before.slowdown, DISTRIBUTION),
    FIELD(growth.after.tasks, WHOLE),
    FIELD(growth.after.utilization, REAL),
    FIELD(growth.after.wait_s, DISTRIBUTION),
    FIELD(growth.after.slowdown, DISTRIBUTION),
    FIELD(recorded.tasks, WHOLE),
    FIELD(recorded.wait_s, DISTRIBUTION),
    FIELD(baseline.nodes, WHOLE),
    FIELD(baseline.slots, WHOLE),
    FIELD(baseline.gpus, WHOLE),
    FIELD(baseline.stated, BOOLEAN),
    FIELD(baseline.wait_s, DISTRIBUTION),
    FIELD(baseline.doubtful, BOOLEAN),
    {"demand.cpus", RESULT_FIGURE(demand[RESULT_CPUS]), .kind = DEMAND},
    {"demand.memory", RESULT_FIGURE(demand[RESULT_MEMORY]), .kind = DEMAND},
    {"demand.gpus", RESULT_FIGURE(demand[RESULT_GPUS]), .kind = DEMAND},
    {"demand.whole_nodes", RESULT_FIGURE(demand[RESULT_WHOLE_NODES]), .kind = DEMAND},
    FIELD(late_s, DISTRIBUTION),
    FIELD(failed, WHOLE),
};

/* Returns the object that holds the last key of `*path`, and moves `*path` on to that key. Objects
 * on the way are made if `creates` is set, and otherwise NULL is returned for a missing one. */
static json_t *parent_of(json_t *object, const char **path, bool creates)
{
    for (const char *dot; (dot = strchr(*path, '.')); *path = dot + 1) {
        size_t length = (size_t)(dot - *path);
        if (creates && !json_object_getn(object, *path, length))
            json_object_setn_new(object, *path, length, json_object());
        object = json_object_getn(object, *path, length);
    }
    return object;
}

static json_t *get(json_t *document, const char *path)
{
    const json_t *parent = parent_of(document, &path, false);
    return json_object_get(parent, path);
}

/* A null creates no object on its path. */
static void set(json_t *document, const char *path, json_t *value)
{
    json_t *parent = parent_of(document, &path, !json_is_null(value));
    json_object_set_new(parent, path, value);
}

static json_t *name_to_json(const char *text)
{
    AUTO_FREE char *name = escape_to_name(span_of(text));
    return json_string(name);
}

static void set_values(json_t *object, const struct result_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        const struct result_value *value = &values->each[i];
        set(object, value->key,
            value->type == RESULT_FLAG    ? json_boolean(value->whole)
            : value->type == RESULT_WHOLE ? json_integer(value->whole)
            : value->type == RESULT_REAL  ? json_real(value->real)
                                          : name_to_json(value->text));
    }
}

json_t *result_json_values(const struct result_values *values)
{
    json_t *object = json_object();
    set_values(object, values);
    return object;
}

json_t *result_json_head(const struct result *result)
{
    /* A larger seed is written as a string, since jansson cannot read it as a number. */
    json_t *seed = result->seed <= INT64_MAX ? json_integer((json_int_t)result->seed)
                                             : json_sprintf("%ju", (uintmax_t)result->seed);
    return json_pack("{ss ss so ss so so}", "format", RESULT_JSON_FORMAT, "source", result->source,
                     "trace", name_to_json(result->trace), "scheduler", result->scheduler,
                     "settings", result_json_values(&result->settings), "seed", seed);
}

void result_json_add_own(json_t *document, const struct result *result)
{
    set(document, "counters", result_json_values(&result->counters));
    set_values(document, &result->own_figures);
}

static json_t *cdf_to_json(const double values[RESULT_CDF_POINTS])
{
    json_t *list = json_array();
    for (size_t i = 0; i < RESULT_CDF_POINTS; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *figure_to_json(const void *at, enum kind kind)
{
    const struct result_distribution *all = at;
    const struct result_delays *delays = at;
    if (kind == DISTRIBUTION)
        return json_pack("{sf sf sf sf sf so}", "mean", all->mean, "p50", all->p50, "p90", all->p90,
                         "p99", all->p99, "max", all->max, "cdf", cdf_to_json(all->cdf));
    if (kind == DELAYS)
        return json_pack("{sf sf}", "wait_s", delays->wait_s, "storage_s", delays->storage_s);
    const struct result_demand *demand = at;
    if (kind == DEMAND)
        return json_pack("{sf sf}", "peak", demand->peak, "delay_s", demand->delay_s);
    double number = *(const double *)at;
    if (kind == BOOLEAN)
        return json_boolean(number > 0);
    return kind == WHOLE ? json_integer((json_int_t)fmin(number, 9e18)) : json_real(number);
}

/* Lists the paths of the result's figures that are in one of `groups`. */
static json_t *groups_to_json(const struct result *result, unsigned groups)
{
    json_t *paths = json_array();
    for (const struct field *field = fields; field < fields + ARRAY_LENGTH(fields); field++)
        if ((basis_group_of(field->offset) & groups) &&
            !isnan(result_figure(&result->figures, field->offset)))
            json_array_append_new(paths, json_string(field->path));
    return paths;
}

static void write_basis(json_t *document, const struct result *result)
{
    if (isnan(result->figures.peak_w))
        return;
    set(document, "assumed", groups_to_json(result, result->basis.assumed));
    set(document, "asked_for", groups_to_json(result, result->basis.asked_for));
}

static void write_field(json_t *document, const struct result *result, const struct field *field)
{
    if (field->kind == FLAGS) {
        set(document, "overloaded", json_boolean(result->overloaded));
        set(document, "held_back", json_boolean(result->held_back));
    } else if (field->kind == PERCENTS) {
        set(document, "cdf_percent", cdf_to_json(result_cdf_percents));
    } else if (field->kind == BASIS) {
        write_basis(document, result);
    } else if (field->kind == COUNTERS) {
        set(document, "counters", result_json_values(&result->counters));
    } else if (field->kind == OWN) {
        set_values(document, &result->own_figures);
    } else if (!isnan(result_figure(&result->figures, field->offset))) {
        set(document, field->path,
            figure_to_json((const char *)&result->figures + field->offset, field->kind));
    } else if (field->is_nullable) {
        set(document, field->path, json_null());
    }
}

void result_json_write(struct buf *out, const struct result *result)
{
    json_auto_t *document = result_json_head(result);
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        write_field(document, result, &fields[i]);
    if (result->trace_options && result->trace_options->count)
        set(document, "trace_options", result_json_values(result->trace_options));
    if (result->id)
        set(document, "id", json_string(result->id));
    json_document_write(out, document);
}

static double number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void read_figure(void *at, enum kind kind, const json_t *value)
{
    struct result_distribution *all = at;
    if (kind == DISTRIBUTION) {
        all->mean = number_of(json_object_get(value, "mean"));
        all->p50 = number_of(json_object_get(value, "p50"));
        all->p90 = number_of(json_object_get(value, "p90"));
        all->p99 = number_of(json_object_get(value, "p99"));
        all->max = number_of(json_object_get(value, "max"));
    } else if (kind == DELAYS) {
        *(struct result_delays *)at =
            (struct result_delays){number_of(json_object_get(value, "wait_s")),
                                   number_of(json_object_get(value, "storage_s"))};
    } else if (kind == DEMAND) {
        *(struct result_demand *)at =
            (struct result_demand){number_of(json_object_get(value, "peak")),
                                   number_of(json_object_get(value, "delay_s"))};
    } else if (kind == BOOLEAN) {
        *(double *)at = json_is_boolean(value) ? (double)json_is_true(value) : NAN;
    } else {
        *(double *)at = number_of(value);
    }
}

static unsigned read_groups(const json_t *paths)
{
    unsigned groups = 0;
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i)) ?: "";
        for (const struct field *field = fields; field < fields + ARRAY_LENGTH(fields); field++)
            if (field->path && strcmp(field->path, path) == 0)
                groups |= basis_group_of(field->offset);
    }
    return groups;
}

/* A stored result may not state its basis. If it had a description of its cluster, the figures are
 * then taken to be the user's own. */
static struct basis read_basis(json_t *document)
{
    if (get(document, "assumed"))
        return (struct basis){.asked_for = read_groups(get(document, "asked_for")),
                              .assumed = read_groups(get(document, "assumed"))};
    if (get(document, "settings.cluster"))
        return (struct basis){.asked_for = BASIS_ALL};
    const struct scheduler *scheduler =
        registry_find(json_string_value(get(document, "scheduler")), &(struct error){0});
    return (struct basis){.asked_for = scheduler ? scheduler->topics : 0,
                          .assumed = get(document, "peak_w") ? BASIS_ALL : 0};
}

/* Requires only what every report relies on. Reports show any other missing value as missing. */
static bool check_members(json_t *result, struct error *error)
{
    enum { TEXT = 1 << JSON_STRING, NUMBER = 1 << JSON_INTEGER | 1 << JSON_REAL };
    enum { ABSENT = 1 << JSON_NULL, OBJECT = 1 << JSON_OBJECT };
    static const struct {
        const char *path;
        unsigned types;
        const char *expected;
    } members[] = {
        {"format", TEXT, "\"trace-result/1\""},
        {"trace", TEXT, "a string"},
        {"scheduler", TEXT, "a string"},
        {"tasks", NUMBER, "a number"},
        {"wait_s.p50", NUMBER, "a number"},
        {"wait_s.p99", NUMBER, "a number"},
        {"slowdown.p50", NUMBER, "a number"},
        {"slowdown.p99", NUMBER, "a number"},
        {"nodes", NUMBER | ABSENT, "a number"},
        {"slots", NUMBER | ABSENT, "a number"},
        {"utilization", NUMBER | ABSENT, "a number"},
        {"overloaded", 1 << JSON_TRUE | 1 << JSON_FALSE | ABSENT, "true or false"},
        {"settings", OBJECT | ABSENT, "an object"},
        {"trace_options", OBJECT | ABSENT, "an object"},
        {"assumed", 1 << JSON_ARRAY | ABSENT, "a list"},
        {"asked_for", 1 << JSON_ARRAY | ABSENT, "a list"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++) {
        const json_t *member = get(result, members[i].path);
        if (!(members[i].types & (member ? 1U << json_typeof(member) : ABSENT)))
            return error_input(error, "`%s` must be %s", members[i].path, members[i].expected);
    }
    return true;
}

bool result_json_parse(struct span text, struct result_json *result, struct error *error)
{
    json_auto_t *document = json_document_parse(text, &(int){0}, error);
    if (document && !json_document_check_format(document, RESULT_JSON_FORMAT, error))
        return false;
    if (!document || !check_members(document, error)) {
        struct error cause = *error;
        return error_input(
            error, "%s; each line must be a result of `sweep`, `sim --json` or `live --json`",
            cause.text);
    }
    *result = (struct result_json){.overloaded = json_is_true(get(document, "overloaded")),
                                   .scheduler = json_string_value(get(document, "scheduler")),
                                   .id = json_string_value(get(document, "id")),
                                   .document = json_incref(document),
                                   .settings = get(document, "settings"),
                                   .trace_options = get(document, "trace_options")};
    result->basis = read_basis(document);
    result_clear_figures(&result->figures);
    for (const struct field *field = fields; field < fields + ARRAY_LENGTH(fields); field++)
        if (field->path)
            read_figure((char *)&result->figures + field->offset, field->kind,
                        get(document, field->path));
    return true;
}

json_t *result_json_brief(const struct result_json *result)
{
    static const char *const keys[] = {
        "nodes",    "slots",        "tasks",    "tasks_per_s",      "utilization", "wait_s",
        "slowdown", "locality",     "fairness", "cross_rack_bytes", "preemption",  "energy",
        "peak_w",   "peak_inlet_c", "assumed",  "overload"};
    json_t *row = json_pack("{sb}", "overloaded", result->overloaded);
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        json_t *value = json_copy(get(result->document, keys[i]));
        json_object_del(value, "cdf");
        set(row, keys[i], value ?: json_null());
    }
    return row;
}
