#include "sim/snapshot/write.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/json_document.h"
#include "sim/result_json.h"
#include "sim/scheduler.h"

static const struct reason {
    const char *key;
    const char *words;
} reasons[] = {
    [SNAPSHOT_FITS_NO_NODE] = {"fits-no-node", "it fits no node"},
    [SNAPSHOT_SEVERAL_CPUS] = {"several-cpus",
                               "it needs several cpus of one node; try --cpus one, or overbook"},
    [SNAPSHOT_NO_ROOM] = {"no-room", "there is no room"},
    [SNAPSHOT_ASLEEP] = {"asleep", "there is no room on the nodes that are awake"},
    [SNAPSHOT_HELD] = {"held", "it is held by the policy"},
    [SNAPSHOT_KILLED] = {"killed", "it is to be killed"},
};

static const char *const distance_names[] = {"node", "rack", "remote", NULL};

static void write_plain(struct buf *out, const json_t *value)
{
    json_document_write(out, value);
    out->size--;
}

/* Writes a real with as many digits as it takes to read back the same. */
static void write_real(struct buf *out, const json_t *real)
{
    size_t start = out->size;
    write_plain(out, real);
    for (size_t digits = DBL_DIG;
         digits <= DBL_DECIMAL_DIG && strtod(buf_text(out) + start, NULL) != json_real_value(real);
         digits++) {
        AUTO_FREE char *text =
            mem_check(json_dumps(real, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits)));
        out->size = start;
        buf_add_text(out, text);
    }
}

/* Writes JSON in which the numbers that a user gave lose no digit. Those are all numbers if
 * `within` is NULL, and otherwise those inside members with that key. */
static void write_value(struct buf *out, json_t *value, const char *within)
{
    if (json_is_object(value)) {
        const char *key = NULL, *comma = "";
        json_t *member = NULL;
        buf_add_byte(out, '{');
        json_object_foreach (value, key, member) {
            json_auto_t *name = json_string(key);
            buf_add_text(out, comma);
            write_plain(out, name);
            buf_add_byte(out, ':');
            write_value(out, member, within && strcmp(key, within) != 0 ? within : NULL);
            comma = ",";
        }
        buf_add_byte(out, '}');
    } else if (json_is_array(value)) {
        buf_add_byte(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            buf_add_text(out, i ? "," : "");
            write_value(out, json_array_get(value, i), within);
        }
        buf_add_byte(out, ']');
    } else {
        (json_is_real(value) && !within ? write_real : write_plain)(out, value);
    }
}

static void write_line(struct buf *out, json_t *document, const char *within)
{
    write_value(out, document, within);
    buf_add_byte(out, '\n');
}

static json_t *node_to_json(const struct snapshot *snapshot, uint32_t node)
{
    return json_string(snapshot_node_name(snapshot, node).text);
}

void snapshot_write_placed(const struct snapshot *snapshot, struct output *output)
{
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct snapshot_task *entry = &snapshot->tasks[i];
        if (entry->status != SNAPSHOT_PLACED || !entry->command)
            continue;
        json_auto_t *line = json_copy(entry->command);
        json_object_set_new(line, "prefer", node_to_json(snapshot, entry->task.node));
        write_line(output_buffer(output), line, NULL);
    }
}

void snapshot_write_rest(const struct snapshot *snapshot, struct output *output)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot_is_left(&snapshot->tasks[i]) && snapshot->tasks[i].command)
            write_line(output_buffer(output), snapshot->tasks[i].given, NULL);
}

static json_t *placed_to_json(const struct snapshot *snapshot, const struct snapshot_task *entry)
{
    const struct task *task = &entry->task;
    json_t *slots = task->held > 1 ? json_array() : NULL;
    for (uint32_t i = 0; slots && i < task->held; i++)
        json_array_append_new(slots, node_to_json(snapshot, task_node(task, i)));
    return json_pack("{ss so so* ss* sO}", "name", entry->name, "node",
                     node_to_json(snapshot, task->node), "slots", slots, "locality",
                     distance_names[task->distance], "given", entry->given);
}

static json_t *tasks_to_json(const struct snapshot *snapshot)
{
    json_t *placed = json_array(), *unplaced = json_array(), *kill = json_array();
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct snapshot_task *entry = &snapshot->tasks[i];
        if (entry->status == SNAPSHOT_PLACED)
            json_array_append_new(placed, placed_to_json(snapshot, entry));
        if (snapshot_is_left(entry))
            json_array_append_new(unplaced,
                                  json_pack("{ss ss sO}", "name", entry->name, "reason",
                                            reasons[entry->status].key, "given", entry->given));
        if (snapshot_is_killed(entry))
            json_array_append_new(kill, json_pack("{ss so sf}", "name", entry->name, "node",
                                                  node_to_json(snapshot, entry->old_node), "lost_s",
                                                  clock_seconds(entry->age) * entry->task.cpus));
    }
    return json_pack("{so so so}", "placed", placed, "unplaced", unplaced, "kill", kill);
}

static bool changes_mode(const struct snapshot *snapshot, uint32_t node, bool to_sleep)
{
    return snapshot->asleep[node] != to_sleep && snapshot->asleep_after[node] == to_sleep;
}

static json_t *mode_changes_to_json(const struct snapshot *snapshot, bool to_sleep)
{
    json_t *nodes = json_array();
    for (uint32_t node = 0; node < snapshot->scenario.nodes; node++)
        if (changes_mode(snapshot, node, to_sleep))
            json_array_append_new(nodes, node_to_json(snapshot, node));
    return nodes;
}

static json_t *locality_to_json(const struct snapshot *snapshot)
{
    double counts[DISTANCE_NO_DATA + 1] = {0};
    double bytes = 0;
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct task *task = &snapshot->tasks[i].task;
        if (snapshot->tasks[i].status != SNAPSHOT_PLACED)
            continue;
        counts[task->distance]++;
        bytes += task->distance == DISTANCE_REMOTE ? (double)task->input_bytes : 0;
    }
    double all = fmax(1, counts[DISTANCE_NODE] + counts[DISTANCE_RACK] + counts[DISTANCE_REMOTE]);
    json_t *shares = json_object();
    for (size_t i = 0; distance_names[i]; i++)
        json_object_set_new(shares, distance_names[i], json_real(counts[i] / all));
    return json_pack("{so sI}", "locality", shares, "cross_rack_bytes",
                     (json_int_t)fmin(bytes, 9e18));
}

static void add_power(json_t *document, const struct snapshot *snapshot)
{
    const struct {
        const char *key;
        double value;
        enum basis_group group;
    } figures[] = {
        {"power_w", snapshot->power_w, BASIS_POWER},
        {"cooling_w", snapshot->cooling_w, BASIS_COOLING},
        {"peak_inlet_c", snapshot->peak_inlet_c, BASIS_INLET},
    };
    json_t *assumed = json_array();
    for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
        json_object_set_new(document, figures[i].key, json_real(figures[i].value));
        if (snapshot->result->basis.assumed & figures[i].group)
            json_array_append_new(assumed, json_string(figures[i].key));
    }
    json_object_set_new(document, "assumed", assumed);
}

void snapshot_write_document(const struct snapshot *snapshot, struct buf *out)
{
    const struct scenario *scenario = &snapshot->scenario;
    json_auto_t *head = result_json_head(snapshot->result);
    json_auto_t *document =
        json_pack("{ss sO ss sO sO sI}", "format", "trace-placement/1", "snapshot",
                  json_object_get(head, "trace"), "scheduler", scenario->scheduler->name,
                  "settings", json_object_get(head, "settings"), "seed",
                  json_object_get(head, "seed"), "nodes", (json_int_t)scenario->nodes);
    json_object_update_new(document, tasks_to_json(snapshot));
    json_object_set_new(document, "wake", mode_changes_to_json(snapshot, false));
    json_object_set_new(document, "sleep", mode_changes_to_json(snapshot, true));
    json_object_update_new(document, locality_to_json(snapshot));
    add_power(document, snapshot);
    result_json_add_own(document, snapshot->result);
    write_line(out, document, "given");
}

static void describe_mode_changes(const struct snapshot *snapshot, bool to_sleep,
                                  struct buf *messages)
{
    for (uint32_t node = 0; node < snapshot->scenario.nodes; node++)
        if (changes_mode(snapshot, node, to_sleep))
            buf_printf(messages, to_sleep ? "put %s to sleep%c" : "wake %s%c",
                       snapshot_node_name(snapshot, node).text, 0);
}

void snapshot_describe(const struct snapshot *snapshot, struct buf *messages)
{
    describe_mode_changes(snapshot, false, messages);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct snapshot_task *entry = &snapshot->tasks[i];
        if (!snapshot_is_killed(entry))
            continue;
        buf_printf(messages, "kill %s on %s", entry->name,
                   snapshot_node_name(snapshot, entry->old_node).text);
        if (entry->status == SNAPSHOT_PLACED)
            buf_printf(messages, ", to start again on %s",
                       snapshot_node_name(snapshot, entry->task.node).text);
        if (!entry->command)
            buf_add_text(messages, "; it has no command, so it is in no output");
        buf_add_byte(messages, 0);
    }
    describe_mode_changes(snapshot, true, messages);
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot_is_left(&snapshot->tasks[i]))
            buf_printf(messages, "%s is not placed: %s%c", snapshot->tasks[i].name,
                       reasons[snapshot->tasks[i].status].words, 0);
}
