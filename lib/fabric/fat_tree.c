#include "fabric/fat_tree.h"

#include <inttypes.h>

#include "base/mem.h"
#include "base/scan.h"

bool fat_tree_parse(void *target, const char *text, struct error *error)
{
    enum { NUMBER_MAX = 1000000 };
    struct fat_tree_shape *shape = target;
    struct span rest = span_of(text);
    if (!scan_number(&rest, NUMBER_MAX, &shape->levels) || !scan_text(&rest, ",") ||
        !scan_number(&rest, NUMBER_MAX, &shape->width) || !scan_text(&rest, ",") ||
        !scan_number(&rest, NUMBER_MAX, &shape->top) || rest.size || !shape->width || !shape->top)
        return error_input(error, "'%s' is not L,K,TOP: three numbers from 1, such as 2,16,32",
                           text);
    if (shape->levels != 2 && shape->levels != 3)
        return error_input(error, "a generated tree has 2 or 3 levels, not %u", shape->levels);
    uint64_t hosts = (uint64_t)shape->width * shape->top * (shape->levels == 3 ? shape->width : 1);
    if (hosts > FABRIC_HOSTS_MAX)
        return error_input(error, "that tree has %" PRIu64 " hosts, and the limit is 8,192", hosts);
    return true;
}

/* Adds the switches of one level, and returns the index of the first. */
static uint32_t add_level(struct fabric *fabric, const char *kind, uint32_t count, uint32_t level)
{
    for (uint32_t i = 0; i < count; i++)
        fabric_add_switch(fabric, mem_printf("%s%u", kind, i))->level = (uint16_t)level;
    return fabric->switch_count - count;
}

static void add_cable(struct fabric *fabric, uint32_t lower, uint32_t lower_slot, uint32_t upper,
                      uint32_t upper_slot)
{
    struct fabric_link *link = fabric_add_link(fabric, lower, upper);
    link->ports[0] = (uint16_t)(lower_slot + 1);
    link->ports[1] = (uint16_t)(upper_slot + 1);
}

struct fabric *fat_tree_create(struct fat_tree_shape shape)
{
    struct fabric *fabric = mem_new(struct fabric);
    uint32_t k = shape.width;
    bool deep = shape.levels == 3;
    uint32_t leaves = deep ? k * shape.top : shape.top;
    uint32_t pod_size = deep ? k : leaves;
    add_level(fabric, "leaf", leaves, 1);
    uint32_t above = deep ? add_level(fabric, "mid", leaves, 2) : add_level(fabric, "spine", k, 2);
    for (uint32_t i = 0; i < leaves * k; i++) {
        uint32_t leaf = i / k;
        fabric_add_host(fabric, mem_printf("h%u", i), leaf)->port = (uint16_t)(i % k + 1);
        add_cable(fabric, leaf, k + i % k, above + leaf / pod_size * k + i % k, leaf % pod_size);
    }
    if (!deep)
        return fabric;
    /* The J-th mid of each pod, and spines J * K to J * K + K - 1, make up plane J. */
    uint32_t spines = add_level(fabric, "spine", k * k, 3);
    for (uint32_t i = 0; i < leaves * k; i++) {
        uint32_t mid = i / k;
        add_cable(fabric, above + mid, k + i % k, spines + mid % k * k + i % k, mid / k);
    }
    return fabric;
}
