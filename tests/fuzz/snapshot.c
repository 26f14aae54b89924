/* Any file as a snapshot, with the cluster that it describes. One that is accepted is placed by
 * each scheduler that can, and no task goes to a node that sleeps or has no slot for it. */
#include "fuzz.h"

#include "sim/scheduler.h"
#include "sim/snapshot/place.h"
#include "sim/snapshot/write.h"

/* A few bytes can describe a million nodes, of a million slots each. */
enum { SLOTS_MAX = 1000 };

static void check_slots(const struct snapshot *snapshot)
{
    const struct scenario *scenario = &snapshot->scenario;
    uint32_t *taken = mem_array(uint32_t, scenario->nodes);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct task *task = &snapshot->tasks[i].task;
        REQUIRE(snapshot_is_left(&snapshot->tasks[i]) == !task->held);
        for (uint32_t piece = 0; piece < task->held; piece++) {
            uint32_t node = task_node(task, piece);
            REQUIRE(node < scenario->nodes && !snapshot->asleep_after[node]);
            uint32_t slots =
                scenario->cluster ? cluster_node(scenario->cluster, node)->slots : scenario->slots;
            REQUIRE(task->is_packed || ++taken[node] <= slots);
        }
    }
    free(taken);
}

static void check_document(const struct snapshot *snapshot)
{
    struct buf text = {0};
    snapshot_write_document(snapshot, &text);
    json_t *document = json_loadb(text.data, text.size, 0, NULL);
    REQUIRE(json_is_object(document));
    buf_free(&text);
    json_decref(document);
}

static bool accept_command(json_t *line, struct error *error)
{
    return json_is_object(line);
}

/* Returns whether another scheduler is worth trying. */
static bool try_scheduler(const char *path, const struct scheduler *scheduler, bool shares)
{
    struct error error;
    struct scenario scenario = scenario_default(scheduler);
    if (shares && scenario_set(&scenario, "fair", NULL, &error))
        REQUIRE(scenario_set(&scenario, "preempt", NULL, &error));
    struct snapshot *snapshot = snapshot_read(path, &scenario, accept_command, &error);
    bool is_fit = snapshot && scenario_slots(&snapshot->scenario) <= SLOTS_MAX;
    if (is_fit && snapshot_place(snapshot, &error)) {
        check_slots(snapshot);
        check_document(snapshot);
    }
    snapshot_destroy(snapshot);
    return is_fit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    for (size_t i = 0; registry_at(i); i++)
        if (registry_at(i)->decide && !try_scheduler(path, registry_at(i), size % 2))
            break;
    file_close(&fd);
    free(path);
    return 0;
}
