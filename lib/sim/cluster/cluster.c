#include "sim/cluster/cluster.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/json_fields.h"

uint32_t cluster_usual_rack(uint32_t node, uint32_t first, uint32_t racks)
{
    return node >= first ? node % racks : (uint32_t)((((uint64_t)node + 1) * racks - 1) / first);
}

struct cluster *cluster_create_empty(uint32_t slots)
{
    struct cluster *cluster = mem_new(struct cluster);
    *cluster = (struct cluster){
        .usual = {.slots = slots,
                  .size.cpus = slots,
                  .idle_w = 100,
                  .busy_w = 250,
                  .sleep_w = 5,
                  .wake = 60 * SECOND,
                  .outlet = 0.05},
        .rack_bandwidth = CLUSTER_RACK_BANDWIDTH,
        .remote_bandwidth = CLUSTER_REMOTE_BANDWIDTH,
        .supply = 15,
        .redline = 25,
    };
    return cluster;
}

void cluster_complete(struct cluster *cluster)
{
    cluster->rack_sizes = mem_array(uint32_t, cluster->rack_count);
    cluster->heights = mem_array(float, cluster->count);
    for (uint32_t i = 0; i < cluster->count; i++) {
        struct cluster_node *node = cluster->nodes ? &cluster->nodes[i] : &cluster->usual;
        node->slot_w = (node->busy_w - node->idle_w) / node->slots;
        cluster->slots += node->slots;
        cluster->most.slots = MAX(cluster->most.slots, node->slots);
        cluster->most.gpus = MAX(cluster->most.gpus, node->gpus);
        for (enum resource r = 0; r < RESOURCE_COUNT; r++)
            cluster->most.size.of[r] = MAX(cluster->most.size.of[r], node->size.of[r]);
    }
    cluster_install(cluster, cluster->count);
}

void cluster_install(struct cluster *cluster, uint32_t count)
{
    cluster->installed = count;
    memset(cluster->rack_sizes, 0, cluster->rack_count * sizeof *cluster->rack_sizes);
    for (uint32_t i = 0; i < count; i++)
        cluster->heights[i] = (float)cluster->rack_sizes[cluster->rack_of[i]]++ + 0.5F;
    for (uint32_t i = 0; i < cluster->count; i++)
        cluster->heights[i] =
            i < count ? cluster->heights[i] / (float)cluster->rack_sizes[cluster->rack_of[i]] : 0;
}

struct cluster *cluster_create(uint32_t count, uint32_t first, uint32_t slots, uint32_t racks)
{
    struct cluster *cluster = cluster_create_empty(slots);
    cluster->count = count;
    cluster->rack_count = racks;
    cluster->rack_of = mem_array(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        cluster->rack_of[node] = cluster_usual_rack(node, first, racks);
    cluster_complete(cluster);
    cluster_install(cluster, first);
    return cluster;
}

void cluster_equip(struct cluster *cluster, double memory, uint32_t gpus)
{
    cluster->most.size.memory = cluster->usual.size.memory = memory;
    cluster->most.gpus = cluster->usual.gpus = gpus;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    for (uint32_t i = 0; cluster->names && i < cluster->count; i++)
        free(cluster->names[i]);
    free(cluster->names);
    free(cluster->nodes);
    free(cluster->rack_of);
    free(cluster->recirculation);
    free(cluster->rack_sizes);
    free(cluster->heights);
    free(cluster);
}

struct cluster_name cluster_name(const struct cluster *cluster, uint32_t node)
{
    struct cluster_name name;
    if (cluster->names)
        snprintf(name.text, sizeof name.text, "%s", cluster->names[node]);
    else
        snprintf(name.text, sizeof name.text, "n%u", node);
    return name;
}

/* A matrix for 2,500 nodes has some 50 MB of text. */
enum { NODES_MAX = 1000000, SLOTS_MAX = 1000000, TEXT_MAX = 128 << 20 };

struct description {
    struct cluster *cluster;
    struct strmap names;
    struct strmap rack_names;
    struct error *error;
};

static unsigned if_given(const json_t *object, const char *name, enum cluster_key key)
{
    return json_fields_get(object, name) ? key : 0;
}

/* `node` has the values that it inherits, with `cpus` 0 if they are to follow its slots. The
 * object may also have two keys that the caller reads. */
static bool read_node(json_t *object, struct cluster_node *node, const struct json_field own[2],
                      struct error *error)
{
    double slots = node->slots;
    double gpus = node->gpus;
    double wake_s = clock_seconds(node->wake);
    const struct json_field members[] = {
        {"slots", &slots, 1, SLOTS_MAX, true},
        {"cpus", &node->size.cpus, 0.001, SLOTS_MAX, false},
        {"memory_bytes", &node->size.memory, 2, 1e18, false},
        {"gpus", &gpus, 0, SLOTS_MAX, true},
        {"idle_w", &node->idle_w, 0, 1e6, false},
        {"busy_w", &node->busy_w, 0, 1e6, false},
        {"sleep_w", &node->sleep_w, 0, 1e6, false},
        {"wake_s", &wake_s, 0, 1e6, false},
        {"outlet_c_per_w", &node->outlet, 1e-6, 100, false},
        own[0],
        own[1],
        {0},
    };
    bool valid = json_fields_read(object, members, error);
    node->slots = (uint32_t)slots;
    node->gpus = (uint32_t)gpus;
    node->wake = llround(wake_s * SECOND);
    node->given |= if_given(object, "idle_w", CLUSTER_IDLE_W) |
                   if_given(object, "busy_w", CLUSTER_BUSY_W) |
                   if_given(object, "sleep_w", CLUSTER_SLEEP_W) |
                   if_given(object, "outlet_c_per_w", CLUSTER_OUTLET);
    return valid;
}

static char *take_name(struct strmap *taken, const json_t *given, char letter, uint32_t number,
                       struct error *error)
{
    size_t length = json_string_length(given);
    if (given && (!length || length > CLUSTER_NAME_MAX)) {
        error_input(error, "name must be a text of 1 to %d bytes", CLUSTER_NAME_MAX);
        return NULL;
    }
    char *name = given ? mem_strdup(json_string_value(given)) : mem_printf("%c%u", letter, number);
    if (*strmap_add(taken, span_of(name), number) == number)
        return name;
    error_input(error, "the name '%s' is used twice", name);
    free(name);
    return NULL;
}

static bool add_nodes(struct description *self, struct cluster_node node, const json_t *name,
                      double count)
{
    struct cluster *cluster = self->cluster;
    if (node.sleep_w > node.idle_w || node.idle_w > node.busy_w)
        return error_input(self->error,
                           "sleep_w, idle_w and busy_w are %g, %g and %g, and must not fall",
                           node.sleep_w, node.idle_w, node.busy_w);
    if (cluster->count + count > NODES_MAX)
        return error_input(self->error, "there are over a million nodes");
    if (name && count > 1)
        return error_input(self->error, "a name is for one node, so it excludes count");
    node.size.cpus = node.size.cpus ?: node.slots;
    for (uint32_t end = cluster->count + (uint32_t)count; cluster->count < end; cluster->count++) {
        char *own = take_name(&self->names, name, 'n', cluster->count, self->error);
        if (!own)
            return false;
        cluster->names = mem_grow(cluster->names, cluster->count, sizeof *cluster->names);
        cluster->nodes = mem_grow(cluster->nodes, cluster->count, sizeof *cluster->nodes);
        cluster->rack_of = mem_grow(cluster->rack_of, cluster->count, sizeof *cluster->rack_of);
        cluster->names[cluster->count] = own;
        cluster->nodes[cluster->count] = node;
        cluster->rack_of[cluster->count] = cluster->rack_count - 1;
    }
    return true;
}

/* Reads an item of a rack's `nodes`, which is a name or an object. */
static bool read_entry(struct description *self, json_t *entry, struct cluster_node node)
{
    double count = 1;
    if (json_is_string(entry))
        return add_nodes(self, node, entry, 1);
    const struct json_field own[] = {{.key = "name"}, {"count", &count, 1, NODES_MAX, true}};
    return read_node(entry, &node, own, self->error) &&
           add_nodes(self, node, json_fields_get(entry, "name"), count);
}

static bool read_rack(struct description *self, json_t *rack, struct cluster_node node)
{
    struct cluster *cluster = self->cluster;
    const struct json_field own[] = {{.key = "name"}, {.key = "nodes"}};
    if (!read_node(rack, &node, own, self->error))
        return false;
    /* A rack's name is only checked: nothing refers to it. */
    AUTO_FREE char *name = take_name(&self->rack_names, json_fields_get(rack, "name"), 'r',
                                     cluster->rack_count, self->error);
    if (!name)
        return false;
    cluster->rack_count++;
    const json_t *nodes = json_object_get(rack, "nodes");
    double count = json_number_value(nodes);
    if (count >= 1 && count == floor(count))
        return add_nodes(self, node, NULL, count);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (!read_entry(self, json_array_get(nodes, i), node))
            return error_context(self->error, "nodes[%zu]", i);
    return json_array_size(nodes) ||
           error_input(self->error, "nodes must be a count, or a list of at least one");
}

static bool read_racks(struct description *self, const json_t *object)
{
    struct cluster_node node = self->cluster->usual;
    node.size.cpus = 0;
    json_t *defaults = json_fields_get(object, "node");
    if (defaults && !read_node(defaults, &node, (struct json_field[2]){0}, self->error))
        return error_context(self->error, "node");
    const json_t *racks = json_object_get(object, "racks");
    for (size_t i = 0; i < json_array_size(racks); i++)
        if (!read_rack(self, json_array_get(racks, i), node))
            return error_context(self->error, "racks[%zu]", i);
    return json_array_size(racks) ||
           error_input(self->error, "racks must be a list, as in [{\"nodes\":10}]");
}

static bool read_matrix(struct cluster *cluster, const json_t *rows, struct error *error)
{
    if (json_array_size(rows) != cluster->count)
        return error_input(error, "it has %zu rows, and there are %u nodes", json_array_size(rows),
                           cluster->count);
    for (uint32_t i = 0; i < cluster->count; i++)
        if (json_array_size(json_array_get(rows, i)) != cluster->count)
            return error_input(error, "the row of %s has %zu numbers, and there are %u nodes",
                               cluster->names[i], json_array_size(json_array_get(rows, i)),
                               cluster->count);
    double *cell = cluster->recirculation =
        mem_array(double, (size_t)cluster->count * cluster->count);
    for (uint32_t i = 0; i < cluster->count; i++) {
        for (uint32_t j = 0; j < cluster->count; j++, cell++) {
            const json_t *value = json_array_get(json_array_get(rows, i), j);
            *cell = json_number_value(value);
            if (!json_is_number(value) || *cell < 0 || *cell > 100)
                return error_input(error, "the row of %s, at %s, must have a number from 0 to 100",
                                   cluster->names[i], cluster->names[j]);
        }
    }
    return true;
}

/* All nodes or none must have a memory, or a share of the largest node's would mean nothing. */
static bool check_memory(const struct cluster *cluster, struct error *error)
{
    for (uint32_t i = 0; i < cluster->count; i++)
        if (!cluster->nodes[i].size.memory != !cluster->nodes[0].size.memory)
            return error_input(error, "of %s and %s, only one has memory_bytes; give all or none",
                               cluster->names[0], cluster->names[i]);
    return true;
}

struct cluster *cluster_from_json(json_t *description, struct error *error)
{
    struct cluster *cluster = cluster_create_empty(4);
    struct description self = {.cluster = cluster, .error = error};
    const struct json_field members[] = {
        {.key = "format"},
        {.key = "node"},
        {.key = "racks"},
        {"rack_bandwidth_bps", &cluster->rack_bandwidth, 1, 1e15, false},
        {"remote_bandwidth_bps", &cluster->remote_bandwidth, 1, 1e15, false},
        {"supply_c", &cluster->supply, 0, 100, false},
        {"redline_c", &cluster->redline, 0, 100, false},
        {.key = "recirculation_c_per_w"},
        {0},
    };
    const json_t *matrix = json_fields_get(description, "recirculation_c_per_w");
    bool valid = json_document_check_format(description, CLUSTER_FORMAT, error) &&
                 json_fields_read(description, members, error) && read_racks(&self, description) &&
                 check_memory(cluster, error) &&
                 (!matrix || read_matrix(cluster, matrix, error) ||
                  error_context(error, "recirculation_c_per_w"));
    strmap_free(&self.names);
    strmap_free(&self.rack_names);
    if (valid) {
        cluster->given = if_given(description, "supply_c", CLUSTER_SUPPLY) |
                         if_given(description, "redline_c", CLUSTER_REDLINE) |
                         (matrix ? CLUSTER_RECIRCULATION : 0);
        cluster_complete(cluster);
        return cluster;
    }
    cluster_destroy(cluster);
    return NULL;
}

struct cluster *cluster_read(const char *path, struct error *error)
{
    json_auto_t *description = json_document_read_up_to(path, CLUSTER_FORMAT, TEXT_MAX, error);
    struct cluster *cluster = description ? cluster_from_json(description, error) : NULL;
    if (description && !cluster)
        error_add_context(error, "%s", input_name_of(path));
    return cluster;
}
