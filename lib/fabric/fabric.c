#include "fabric/fabric.h"

#include <sys/param.h>

#include "base/mem.h"

struct fabric *fabric_copy(const struct fabric *fabric)
{
    struct fabric *copy = mem_new(struct fabric);
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        struct fabric_switch node = fabric->switches[i];
        node.name = mem_strdup(node.name);
        *mem_append(copy->switches, copy->switch_count) = node;
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        struct fabric_host host = fabric->hosts[i];
        host.name = mem_strdup(host.name);
        *mem_append(copy->hosts, copy->host_count) = host;
    }
    for (uint32_t i = 0; i < fabric->link_count; i++)
        *mem_append(copy->links, copy->link_count) = fabric->links[i];
    copy->rank_count = fabric->rank_count;
    copy->cables_assumed = fabric->cables_assumed;
    return copy;
}

void fabric_destroy(struct fabric *fabric)
{
    if (!fabric)
        return;
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        free(fabric->switches[i].name);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        free(fabric->hosts[i].name);
    free(fabric->switches);
    free(fabric->hosts);
    free(fabric->links);
    free(fabric);
}

struct fabric_switch *fabric_add_switch(struct fabric *fabric, char *name)
{
    struct fabric_switch *node = mem_append(fabric->switches, fabric->switch_count);
    *node = (struct fabric_switch){.name = name, .up = true};
    return node;
}

struct fabric_host *fabric_add_host(struct fabric *fabric, char *name, uint32_t switch_index)
{
    struct fabric_host *host = mem_append(fabric->hosts, fabric->host_count);
    *host = (struct fabric_host){
        .name = name, .switch_index = switch_index, .lmc = FABRIC_NO_LMC, .up = true};
    fabric->rank_count = fabric->host_count;
    return host;
}

struct fabric_link *fabric_add_link(struct fabric *fabric, uint32_t a, uint32_t b)
{
    struct fabric_link *link = mem_append(fabric->links, fabric->link_count);
    *link = (struct fabric_link){.ends = {a, b}, .up = true};
    return link;
}

bool fabric_check_counts(const struct fabric *fabric, struct error *error)
{
    if (fabric->host_count > FABRIC_LID_MAX)
        return error_input(error, "there are more hosts than the limit of 49,151, of which at most "
                                  "8,192 can take part");
    if (fabric->switch_count > FABRIC_SWITCHES_MAX)
        return error_input(error, "there are more switches than the limit of 32,767");
    return fabric->link_count <= FABRIC_LINKS_MAX ||
           error_input(error, "there are more cables than the limit of 1,048,576");
}

bool fabric_check_name(struct span name, struct error *error)
{
    return name.size <= FABRIC_NAME_MAX ||
           error_input(error, "the name '%.*s...' is longer than the limit of 512 bytes",
                       SPAN_BRIEF(name));
}

void fabric_set_ranks(struct fabric *fabric, const uint32_t *hosts, uint32_t count)
{
    AUTO_FREE struct fabric_host *old = mem_array(struct fabric_host, fabric->host_count);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        old[i] = fabric->hosts[i];
    for (uint32_t i = 0; i < count; i++) {
        fabric->hosts[i] = old[hosts[i]];
        old[hosts[i]].name = NULL;
    }
    fabric->rank_count = count;
    for (uint32_t i = 0; i < fabric->host_count; i++)
        if (old[i].name)
            fabric->hosts[count++] = old[i];
}

void fabric_drop_ranks(struct fabric *fabric, const bool *dropped)
{
    AUTO_FREE uint32_t *kept = mem_array(uint32_t, fabric->rank_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fabric->rank_count; i++)
        if (fabric_can_take_part(&fabric->hosts[i]) && !(dropped && dropped[i]))
            kept[count++] = i;
    fabric_set_ranks(fabric, kept, count);
}

void fabric_fail_switch(struct fabric *fabric, uint32_t index)
{
    fabric->switches[index].up = false;
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric->links[i].ends[0] == index || fabric->links[i].ends[1] == index)
            fabric->links[i].up = false;
}

bool fabric_link_is_usable(const struct fabric_link *link)
{
    return link->up && link->ends[0] != link->ends[1];
}

unsigned fabric_lower_end(const struct fabric *fabric, const struct fabric_link *link)
{
    return fabric->switches[link->ends[1]].level < fabric->switches[link->ends[0]].level;
}

void fabric_describe_link(struct buf *out, const struct fabric *fabric,
                          const struct fabric_link *link, unsigned first, const char *between)
{
    for (unsigned i = 0; i < 2; i++) {
        unsigned end = first ^ i;
        buf_printf(out, "%s%s", i ? between : "", fabric->switches[link->ends[end]].name);
        if (link->ports[end])
            buf_printf(out, "[%u]", link->ports[end]);
    }
}

uint32_t fabric_stated_lmc(const struct fabric *fabric)
{
    uint32_t lmc = FABRIC_NO_LMC;
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        lmc = MIN(lmc, fabric->hosts[rank].lmc);
    return lmc;
}
