#include "a2a/tables/tables.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

struct tables *tables_create(const struct fabric *fabric, uint32_t lmc)
{
    struct tables *tables = mem_new(struct tables);
    *tables = (struct tables){fabric, lmc, NULL};
    uint32_t destinations = tables_destination_count(tables);
    size_t count = (size_t)destinations * fabric->switch_count;
    tables->entries = mem_resize(NULL, count, sizeof *tables->entries);
    memset(tables->entries, 0xff, count * sizeof *tables->entries);
    for (uint32_t i = 0; i < destinations; i++)
        tables_tree(tables, i)[tables_root(tables, i)] = TABLES_HERE;
    return tables;
}

void tables_destroy(struct tables *tables)
{
    if (tables)
        free(tables->entries);
    free(tables);
}

struct tables *tables_resize(const struct tables *tables, uint32_t lmc)
{
    const struct fabric *fabric = tables->fabric;
    struct tables *copy = tables_create(fabric, lmc);
    size_t size = fabric->switch_count * sizeof *tables->entries;
    memcpy(copy->entries, tables->entries, fabric->switch_count * size);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        for (uint32_t offset = 0; offset < 1U << lmc; offset++)
            memcpy(tables_tree(copy, tables_address(copy, host, offset)),
                   tables_tree(tables, tables_address(tables, host, offset)), size);
    return copy;
}

static void carry_tree(const struct tables *old, uint32_t from, const struct match *match,
                       const struct tables *new, uint32_t to)
{
    uint32_t *tree = tables_tree(new, to);
    for (uint32_t i = 0; i < old->fabric->switch_count; i++) {
        uint32_t arc = tables_tree(old, from)[i];
        uint32_t node = match->switches[i];
        if (!tables_is_arc(arc) || node == FABRIC_NONE || match->links[arc / 2] == FABRIC_NONE ||
            tree[node] == TABLES_HERE)
            continue;
        uint32_t link = match->links[arc / 2];
        tree[node] = 2 * link + (new->fabric->links[link].ends[0] != node);
    }
}

struct tables *tables_carry_over(const struct tables *old, const struct match *match,
                                 const struct fabric *fabric, uint32_t lmc)
{
    struct tables *new = tables_create(fabric, lmc);
    for (uint32_t i = 0; i < old->fabric->switch_count; i++)
        if (match->switches[i] != FABRIC_NONE)
            carry_tree(old, i, match, new, match->switches[i]);
    for (uint32_t i = 0; i < old->fabric->host_count; i++)
        for (uint32_t offset = 0;
             match->hosts[i] != FABRIC_NONE && offset < 1U << MIN(lmc, old->lmc); offset++)
            carry_tree(old, tables_address(old, i, offset), match, new,
                       tables_address(new, match->hosts[i], offset));
    return new;
}

uint32_t tables_trace(const struct tables *tables, uint32_t destination, uint32_t from,
                      uint32_t *arcs)
{
    const uint32_t *tree = tables_tree(tables, destination);
    uint32_t length = 0;
    for (uint32_t at = from; tree[at] != TABLES_HERE; at = tables_next(tables, tree[at])) {
        if (tree[at] == TABLES_NONE || !tables->fabric->links[tree[at] / 2].up ||
            length == tables->fabric->switch_count)
            return FABRIC_NONE;
        arcs[length++] = tree[at];
    }
    return length;
}
