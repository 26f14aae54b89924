/* What tasks really use, as distributions by job and by user. They are read from a usage file, or
 * made from a table of samples. See trace-formats(5). */
#pragma once

#include <jansson.h>

#include "base/idmap.h"
#include "sim/cluster/cluster.h"
#include "sim/task.h"
#include "trace/formats/read.h"

#define USAGE_FORMAT "trace-usage/1"

struct usage_point {
    double amount;
    double chance; /* above 0 */
};

/* A discrete probability distribution. */
struct usage_curve {
    const struct usage_point *points; /* at least one, by rising amount */
    size_t count;
    double mean;
    bool is_relative; /* the amounts are multiples of what a task asks for */
};

/* A task's need of one resource, in cpus or bytes: it uses the curve's amounts times `scale`. */
struct usage_need {
    const struct usage_curve *curve;
    double scale;
    double request;
};

struct usage_profile {
    struct usage_need of[RESOURCE_COUNT];
    uint32_t gpus; /* which are never overbooked */
};

/* The distributions of a job or a user. A curve that the file does not give has no points. */
struct usage_entry {
    struct usage_curve curves[RESOURCE_COUNT];
};

struct usage {
    struct idmap jobs; /* by the hash of the name, as are the users */
    struct idmap users;
    const struct usage_entry *fallback; /* or NULL */
    struct usage_entry **entries;
    size_t count;
};

void usage_destroy(struct usage *usage);

/* Fills in the task's profile, and returns whether any of it was measured or comes from `usage`,
 * which may be NULL. Of a resource for which it has no distribution, a task steadily uses what was
 * measured, or else what it asks for. */
bool usage_find(const struct usage *usage, const struct cluster *cluster, const struct task *task,
                struct usage_profile *profile);

bool usage_is_same(const struct usage_profile *a, const struct usage_profile *b);

double usage_draw(const struct usage_need *need, struct random *random);

static inline double usage_least(const struct usage_need *need)
{
    return need->curve->points[0].amount * need->scale;
}

static inline double usage_mean(const struct usage_need *need)
{
    return need->curve->mean * need->scale;
}

static inline double usage_most(const struct usage_need *need)
{
    return need->curve->points[need->curve->count - 1].amount * need->scale;
}

/* The capacity is infinite if the node has no limit. */
static inline double usage_capacity(const struct cluster_node *node, enum resource resource)
{
    return node->size.of[resource] ?: __builtin_inf();
}

static inline bool usage_is_within(double amount, double limit)
{
    return amount <= limit * CLUSTER_SLACK;
}

/* These return NULL on failure. The file of --usage holds either distributions or the samples to
 * make them from. A pipe must hold distributions. */
struct usage *usage_from_json(json_t *document, struct error *error);
struct usage *usage_file_read(const char *path, struct error *error);

/* The narrowest group that gets a distribution of its own. */
enum samples_grouping { BY_JOB, BY_USER, BY_ALL };

/* Turns samples of use, or any trace, into a document of USAGE_FORMAT. Returns NULL on failure.
 * Unusable rows are counted in `left_out`, which starts as {0} and which the caller frees. */
json_t *samples_read(const char *path, struct trace_read_options options,
                     enum samples_grouping grouping, struct skip_counts *left_out,
                     struct error *error);
