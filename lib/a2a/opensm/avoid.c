#include "a2a/opensm/avoid.h"

#include "a2a/opensm/child.h"
#include "a2a/opensm/subnet.h"
#include "base/mem.h"
#include "fabric/failures.h"
#include "fabric/speeds.h"
#include "graph/union_find.h"

static void drop_failed_ranks(struct fabric *fabric, const struct fabric *failed)
{
    AUTO_FREE bool *dropped = mem_array(bool, fabric->host_count);
    for (uint32_t i = 0; i < fabric->rank_count; i++)
        dropped[i] = !failed->hosts[i].up || !failed->switches[failed->hosts[i].switch_index].up;
    fabric_drop_ranks(fabric, dropped);
}

/* The failures are applied to a copy, since the nodes that they name are still there to be reached,
 * and since a faulty file is to have no effect. */
static void fail_listed(struct fabric *fabric, const char *path)
{
    struct fabric *failed = fabric_copy(fabric);
    struct failures_source file = {.text = path, .is_file = true};
    struct failures_options options = {.needs_port = true, .skip_absent = true, .warn = child_warn};
    struct error error;
    if (failures_apply(&(struct failures){&file, 1}, failed, &options, &error)) {
        for (uint32_t i = 0; i < fabric->link_count; i++)
            fabric->links[i].up = failed->links[i].up;
        drop_failed_ranks(fabric, failed);
    } else {
        child_complain(&error, "a2a-failures is ignored");
    }
    fabric_destroy(failed);
}

static void tell_of_needed(const struct fabric *fabric, const struct fabric_link *link)
{
    AUTO(buf_free) struct buf cable = {0};
    fabric_describe_link(&cable, fabric, link, fabric_lower_end(fabric, link), " - ");
    child_tell("%s stays in use, as a switch would be cut off without it", buf_text(&cable));
}

/* Returns whether any cable stays down. */
static bool restore_needed(struct fabric *fabric)
{
    AUTO_FREE uint32_t *parts = union_find_create(fabric->switch_count);
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric->links[i].up)
            union_find_join(parts, fabric->links[i].ends[0], fabric->links[i].ends[1]);
    bool any_down = false;
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct fabric_link *link = &fabric->links[i];
        if (union_find_join(parts, link->ends[0], link->ends[1])) {
            link->up = true;
            tell_of_needed(fabric, link);
        }
        any_down |= !link->up;
    }
    return any_down;
}

bool avoid_cables(struct osm_subn *subnet, const struct sm_options *options, struct fabric *fabric)
{
    if (options->failures.text[0])
        fail_listed(fabric, options->failures.text);
    subnet_fail_unhealthy(subnet, fabric, child_warn);
    speeds_check(fabric, fabric, options->fail_slow, child_warn);
    return restore_needed(fabric);
}
