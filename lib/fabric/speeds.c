#include "fabric/speeds.h"

#include <sys/param.h>

#include "base/mem.h"

/* A fabric of old switches would otherwise fill the screen. */
enum { WARNINGS_MAX = 10 };

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Returns the median rate of the hosts that take part (the faster of two middle ones), or 0 if no
 * rate is known. */
static uint64_t usual_rate(const struct fabric *fabric)
{
    AUTO_FREE uint64_t *rates = mem_array(uint64_t, fabric->rank_count);
    size_t count = 0;
    for (uint32_t i = 0; i < fabric->rank_count; i++)
        if (fabric->hosts[i].rate_bps)
            rates[count++] = fabric->hosts[i].rate_bps;
    qsort(rates, count, sizeof *rates, by_value);
    return rates[count / 2];
}

struct check {
    uint64_t usual;
    uint32_t found;
    struct buf cable;
    error_warner *warn;
};

static void report(struct check *check, uint64_t rate, const char *remedy)
{
    buf_printf(&check->cable, " runs at %.4g Gbit/s, and the host links at %.4g; %s",
               (double)rate / 1e9, (double)check->usual / 1e9, remedy);
    if (++check->found <= WARNINGS_MAX)
        check->warn(NULL, buf_text(&check->cable));
    check->cable.size = 0;
}

void speeds_check(struct fabric *fabric, const struct fabric *reference, bool fail,
                  error_warner *warn)
{
    struct check check = {.usual = usual_rate(reference), .warn = warn};
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct fabric_link *link = &fabric->links[i];
        if (!fabric_link_is_usable(link) || !link->rate_bps || link->rate_bps >= check.usual)
            continue;
        link->up = !fail;
        buf_add_text(&check.cable, "slow cable: ");
        fabric_describe_link(&check.cable, fabric, link, fabric_lower_end(fabric, link), " - ");
        report(&check, link->rate_bps, fail ? "it is left out" : "--fail-slow plans without it");
    }
    for (uint32_t i = 0; i < fabric->rank_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        if (!host->rate_bps || host->rate_bps >= check.usual)
            continue;
        buf_printf(&check.cable, "slow cable: that of host '%s'", host->name);
        report(&check, host->rate_bps, "--fail plans without the host");
    }
    if (check.found > WARNINGS_MAX) {
        buf_printf(&check.cable, "%u more cables are slow", check.found - WARNINGS_MAX);
        warn(NULL, buf_text(&check.cable));
    }
    buf_free(&check.cable);
}

void speeds_assign_lanes(struct fabric *fabric, const struct fabric *reference)
{
    uint64_t usual = usual_rate(reference);
    for (struct fabric_link *link = fabric->links;
         usual && link < fabric->links + fabric->link_count; link++)
        if (!link->lanes)
            link->lanes = (uint8_t)MIN(link->rate_bps / usual, FABRIC_LANES_MAX);
}
