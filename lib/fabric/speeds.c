#include "fabric/speeds.h"

#include "base/mem.h"

/* A fabric of old switches would otherwise fill the screen. */
enum { WARNINGS_MAX = 10 };

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

uint64_t speeds_of_hosts(const struct fabric *fabric)
{
    uint64_t *rates = mem_array(uint64_t, fabric->rank_count);
    size_t count = 0;
    for (uint32_t i = 0; i < fabric->rank_count; i++)
        if (fabric->hosts[i].rate_bps)
            rates[count++] = fabric->hosts[i].rate_bps;
    qsort(rates, count, sizeof *rates, by_value);
    uint64_t rate = rates[count / 2];
    free(rates);
    return rate;
}

struct review {
    uint64_t usual;
    uint32_t found;
    struct buf cable;
    error_warner *warn;
};

static void report(struct review *review, uint64_t rate, const char *remedy)
{
    buf_printf(&review->cable, " runs at %.4g Gbit/s, and the host links at %.4g; %s",
               (double)rate / 1e9, (double)review->usual / 1e9, remedy);
    if (++review->found <= WARNINGS_MAX)
        review->warn(NULL, buf_text(&review->cable));
    review->cable.size = 0;
}

void speeds_review(struct fabric *fabric, uint64_t usual, bool fail, error_warner *warn)
{
    struct review review = {.usual = usual, .warn = warn};
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        struct fabric_link *link = &fabric->links[i];
        if (!fabric_link_is_usable(link) || !link->rate_bps || link->rate_bps >= review.usual)
            continue;
        link->up = !fail;
        buf_add_text(&review.cable, "slow cable: ");
        fabric_describe_link(&review.cable, fabric, link, fabric_lower_end(fabric, link), " - ");
        report(&review, link->rate_bps, fail ? "it is left out" : "--fail-slow plans without it");
    }
    for (uint32_t i = 0; i < fabric->rank_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        if (!host->rate_bps || host->rate_bps >= review.usual)
            continue;
        buf_printf(&review.cable, "slow cable: that of host '%s'", host->name);
        report(&review, host->rate_bps, "--fail plans without the host");
    }
    if (review.found > WARNINGS_MAX) {
        buf_printf(&review.cable, "%u more cables are slow", review.found - WARNINGS_MAX);
        warn(NULL, buf_text(&review.cable));
    }
    buf_free(&review.cable);
}
