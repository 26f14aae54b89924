#include "sim/snapshot/write.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "sim/result_json.h"
#include "sim/scheduler.h"
#include "sim/snapshot/verbatim.h"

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
        json_t *line = json_copy(entry->command);
        json_object_set_new(line, "prefer", node_to_json(snapshot, entry->task.node));
        verbatim_write(output_buffer(output), line);
        json_decref(line);
    }
}

void snapshot_write_rest(const struct snapshot *snapshot, struct output *output)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot_is_left(&snapshot->tasks[i]) && snapshot->tasks[i].command)
            verbatim_write(output_buffer(output), snapshot->tasks[i].given);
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

static bool turns(const struct snapshot *snapshot, uint32_t node, bool to_sleep)
{
    return snapshot->asleep[node] != to_sleep && snapshot->asleep_after[node] == to_sleep;
}

static json_t *turns_to_json(const struct snapshot *snapshot, bool to_sleep)
{
    json_t *nodes = json_array();
    for (uint32_t node = 0; node < snapshot->scenario.nodes; node++)
        if (turns(snapshot, node, to_sleep))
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

json_t *snapshot_document(const struct snapshot *snapshot)
{
    const struct scenario *scenario = &snapshot->scenario;
    json_t *head = result_json_head(snapshot->result);
    json_t *document =
        json_pack("{ss sO ss sO sO sI}", "format", "trace-placement/1", "snapshot",
                  json_object_get(head, "trace"), "scheduler", scenario->scheduler->name,
                  "settings", json_object_get(head, "settings"), "seed",
                  json_object_get(head, "seed"), "nodes", (json_int_t)scenario->nodes);
    json_decref(head);
    json_object_update_new(document, tasks_to_json(snapshot));
    json_object_set_new(document, "wake", turns_to_json(snapshot, false));
    json_object_set_new(document, "sleep", turns_to_json(snapshot, true));
    json_object_update_new(document, locality_to_json(snapshot));
    json_object_update_new(document,
                           json_pack("{sf sf sf}", "power_w", snapshot->power_w, "cooling_w",
                                     snapshot->cooling_w, "peak_inlet_c", snapshot->peak_inlet_c));
    result_json_add_own(document, snapshot->result);
    return document;
}

struct listener {
    error_warner *hear;
    void *context;
};

/* Frees `text`. */
static void say(const struct listener *listener, char *text)
{
    listener->hear(listener->context, text);
    free(text);
}

static void tell_turns(const struct snapshot *snapshot, const struct listener *listener,
                       bool to_sleep)
{
    for (uint32_t node = 0; node < snapshot->scenario.nodes; node++)
        if (turns(snapshot, node, to_sleep))
            say(listener, mem_printf(to_sleep ? "put %s to sleep" : "wake %s",
                                     snapshot_node_name(snapshot, node).text));
}

static void tell_kill(const struct snapshot *snapshot, const struct listener *listener,
                      const struct snapshot_task *entry)
{
    struct buf text = {0};
    buf_printf(&text, "kill %s on %s", entry->name,
               snapshot_node_name(snapshot, entry->old_node).text);
    if (entry->status == SNAPSHOT_PLACED)
        buf_printf(&text, ", to start again on %s",
                   snapshot_node_name(snapshot, entry->task.node).text);
    if (!entry->command)
        buf_add_text(&text, "; it has no command, so it is in no output");
    say(listener, buf_text(&text));
}

void snapshot_tell(const struct snapshot *snapshot, error_warner *hear, void *context)
{
    const struct listener listener = {hear, context};
    tell_turns(snapshot, &listener, false);
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot_is_killed(&snapshot->tasks[i]))
            tell_kill(snapshot, &listener, &snapshot->tasks[i]);
    tell_turns(snapshot, &listener, true);
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot_is_left(&snapshot->tasks[i]))
            say(&listener, mem_printf("%s is not placed: %s", snapshot->tasks[i].name,
                                      reasons[snapshot->tasks[i].status].words));
}
