#include "sim/placement/overbook/usage.h"

#include "base/idmap.h"
#include "base/mem.h"
#include "io/json_fields.h"

/* Each point costs time whenever a node's chance of overload is worked out. */
enum { POINTS_MAX = 1000 };

const char *const usage_keys[RESOURCE_COUNT] = {"cpus", "memory"};
static const char *const relative_keys[RESOURCE_COUNT] = {"cpus_of_request", "memory_of_request"};

/* A curve that was not given has no points. */
struct entry {
    struct usage_curve curves[RESOURCE_COUNT];
};

struct usage {
    struct idmap jobs; /* by the hash of the name, as are the users */
    struct idmap users;
    const struct entry *fallback; /* or NULL */
    struct entry **entries;
    size_t count;
};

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
    return (first->amount > second->amount) - (first->amount < second->amount);
}

/* Leaves weights in place of the chances. */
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

static struct entry *read_entry(struct usage *usage, json_t *object, struct error *error)
{
    const struct json_field members[] = {{.key = usage_keys[RESOURCE_CPUS]},
                                         {.key = usage_keys[RESOURCE_MEMORY]},
                                         {.key = relative_keys[RESOURCE_CPUS]},
                                         {.key = relative_keys[RESOURCE_MEMORY]},
                                         {0}};
    struct entry *entry = mem_new(struct entry);
    usage->entries = mem_grow(usage->entries, usage->count, sizeof(struct entry *));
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
        struct entry *entry = read_entry(usage, value, error);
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

static const struct usage_curve *find_curve(const struct usage *usage, const struct task *task,
                                            enum resource r)
{
    const struct entry *entries[] = {idmap_get(&usage->jobs, task->job),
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

bool usage_find(const struct usage *usage, const struct cluster *cluster, const struct task *task,
                struct usage_profile *profile)
{
    static const struct usage_point all = {1, 1};
    static const struct usage_curve as_asked = {&all, 1, 1, true};
    const double requests[] = {
        task->request.cpus,
        cluster->most.size.memory > 0 ? cluster_memory(cluster, task->request.memory) : 0};
    bool is_known = false;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct usage_curve *curve = (usage ? find_curve(usage, task, r) : NULL) ?: &as_asked;
        profile->of[r] = (struct usage_need){
            curve, curve->is_relative ? requests[r] : unit_of(curve, cluster, r), requests[r]};
        is_known |= curve != &as_asked;
    }
    return is_known;
}

bool usage_is_same(const struct usage_profile *a, const struct usage_profile *b)
{
    for (enum resource r = 0; r < RESOURCE_COUNT; r++)
        if (a->of[r].curve != b->of[r].curve || a->of[r].request != b->of[r].request)
            return false;
    return true;
}

double usage_draw(const struct usage_need *need, struct random *random)
{
    const struct usage_point *point = need->curve->points;
    const struct usage_point *last = point + need->curve->count - 1;
    for (double rest = random_unit(random); point < last && rest >= point->chance; point++)
        rest -= point->chance;
    return point->amount * need->scale;
}
