#include "a2a/tables/lft_write.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

enum { NO_PORT = 255, LIDS_MAX = FABRIC_LID_MAX + (1 << FABRIC_LMC_MAX) + 1 };

/* What every table says of one LID. */
struct address {
    char *line; /* with room for a port; NULL if the LID is unused */
    const uint32_t *tree;
    uint16_t last_port; /* at the root of the tree */
};

/* OpenSM finds a port by the GUID in the comment, should its LID have changed. */
static char *make_line(uint32_t lid, const char *kind, const char *name, uint64_t guid)
{
    if (!guid)
        return mem_printf("0x%04x 000\n", lid);
    return mem_printf("0x%04x 000 # %s portguid 0x%016" PRIx64 ": '%.*s'\n", lid, kind, guid,
                      SPAN_BRIEF(span_of(name)));
}

static void list_addresses(struct address *addresses, const struct tables *tables, uint32_t lmc)
{
    const struct fabric *fabric = tables->fabric;
    uint32_t usual_lmc = fabric_stated_lmc(fabric);
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        const struct fabric_switch *node = &fabric->switches[i];
        if (!addresses[node->lid].line)
            addresses[node->lid] = (struct address){
                make_line(node->lid, "Switch", node->name, node->guid), tables_tree(tables, i), 0};
    }
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        bool keeps_own = host->lmc != FABRIC_NO_LMC && host->lmc != usual_lmc;
        uint32_t end = host->lid ? host->lid + (1U << (keeps_own ? host->lmc : lmc)) : 0;
        for (uint32_t lid = host->lid; lid < end && !addresses[lid].line; lid++)
            addresses[lid] = (struct address){
                make_line(lid, "Channel Adapter", host->name, host->guid),
                tables_tree(tables, tables_address(tables, i, lid - host->lid)), host->port};
    }
}

static unsigned port_of(const struct fabric *fabric, const struct address *address, uint32_t index)
{
    uint32_t entry = address->line ? address->tree[index] : TABLES_NONE;
    if (entry == TABLES_HERE)
        return address->last_port;
    if (entry == TABLES_NONE || !fabric->links[entry / 2].up)
        return NO_PORT;
    return fabric->links[entry / 2].ports[entry % 2];
}

/* OpenSM clears the table of each switch that the file names, so a table lists every LID. */
static void write_table(struct output *output, const struct fabric *fabric, uint32_t index,
                        const struct address *addresses, uint32_t top_lid)
{
    const struct fabric_switch *node = &fabric->switches[index];
    buf_printf(output_buffer(output),
               "Unicast lids [0-%u] of switch Lid %u guid 0x%016" PRIx64 " ('%.*s'):\n", top_lid,
               node->lid, node->guid, SPAN_BRIEF(span_of(node->name)));
    for (uint32_t lid = 1; lid <= top_lid; lid++) {
        unsigned port = port_of(fabric, &addresses[lid], index);
        if (port == NO_PORT)
            continue;
        char *digits = addresses[lid].line + strlen("0x0000 ");
        digits[0] = (char)('0' + port / 100);
        digits[1] = (char)('0' + port / 10 % 10);
        digits[2] = (char)('0' + port % 10);
        buf_add_text(output_buffer(output), addresses[lid].line);
    }
}

void lft_write(struct output *output, const struct tables *tables, uint32_t lmc)
{
    AUTO_FREE struct address *addresses = mem_array(struct address, LIDS_MAX);
    list_addresses(addresses, tables, lmc);
    uint32_t top_lid = FABRIC_LID_MAX;
    while (top_lid && !addresses[top_lid].line)
        top_lid--;
    for (uint32_t i = 0; i < tables->fabric->switch_count; i++)
        write_table(output, tables->fabric, i, addresses, top_lid);
    for (uint32_t lid = 0; lid < LIDS_MAX; lid++)
        free(addresses[lid].line);
}
