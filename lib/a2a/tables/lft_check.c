#include "a2a/tables/lft_check.h"

enum { NO_PORT = 255 };

static bool is_port(uint16_t number)
{
    return number && number < NO_PORT;
}

bool lft_write_check(const struct fabric *fabric, struct error *error)
{
    static const char remedy[] =
        "plan from the output of ibnetdiscover or iblinkinfo, taken while a subnet manager runs";
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (!fabric->switches[i].guid || !fabric->switches[i].lid)
            return error_input(error, "forwarding tables need the GUID and LID of '%s'; %s",
                               fabric->switches[i].name, remedy);
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        if (host->lid ? !is_port(host->port) : i < fabric->rank_count)
            return error_input(error, "forwarding tables need the LID and port of '%s'; %s",
                               host->name, remedy);
    }
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (!is_port(fabric->links[i].ports[0]) || !is_port(fabric->links[i].ports[1]))
            return error_input(error, "forwarding tables need the ports of link %u; %s", i, remedy);
    return true;
}
