#include "ocs/check/ledger.h"

#include <sys/param.h>

#include "base/mem.h"

/* Shares of a rate are not whole, and whoever planned them had to round too. */
#define MULTICAST_SLACK (LEDGER_BYTE / 8)

struct listener {
    uint32_t sender;
    uint32_t receiver;
    nanobits left;
};

struct ledger {
    const struct demand *demand;
    const struct optics *optics;
    nanobits *carried; /* laid out as the demand is */
    struct listener *listeners;
    int64_t *busy;
};

struct ledger *ledger_create(const struct demand *demand, const struct optics *optics)
{
    size_t ports = demand->ports;
    struct ledger *ledger = mem_new(struct ledger);
    *ledger = (struct ledger){demand, optics, mem_array(nanobits, ports * ports),
                              mem_array(struct listener, ports), mem_array(int64_t, ports)};
    return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    free(ledger->carried);
    free(ledger->listeners);
    free(ledger->busy);
    free(ledger);
}

static nanobits *carried_at(const struct ledger *ledger, uint32_t sender, uint32_t receiver)
{
    return &ledger->carried[(size_t)sender * ledger->demand->ports + receiver];
}

nanobits ledger_left(const struct ledger *ledger, uint32_t sender, uint32_t receiver)
{
    nanobits left = *demand_at(ledger->demand, sender, receiver) * LEDGER_BYTE -
                    *carried_at(ledger, sender, receiver);
    return ledger->optics->multicast && left < MULTICAST_SLACK ? 0 : left;
}

static int by_sender_then_need(const void *left, const void *right)
{
    const struct listener *a = left, *b = right;
    if (a->sender != b->sender)
        return a->sender < b->sender ? -1 : 1;
    return (a->left > b->left) - (a->left < b->left);
}

/* The least needy come first, so that what one cannot use goes to the others. */
static void share_out(struct ledger *ledger, const struct listener *listeners, size_t count,
                      int64_t duration)
{
    double rate = ledger->optics->rate;
    nanobits supply = ledger_volume(duration, rate);
    nanobits spent = 0;
    for (const struct listener *next = listeners; count; next++, count--) {
        nanobits taken = MIN(next->left, (supply - spent) / count);
        *carried_at(ledger, next->sender, next->receiver) += taken;
        ledger->busy[next->receiver] = (int64_t)ledger_time_for(spent + taken * count, rate);
        spent += taken;
    }
}

const int64_t *ledger_run_day(struct ledger *ledger, const struct schedule_day *day)
{
    struct listener *listeners = ledger->listeners;
    size_t count = 0;
    for (uint32_t receiver = 0; receiver < ledger->demand->ports; receiver++) {
        uint32_t sender = (uint32_t)day->from[receiver];
        nanobits left = day->from[receiver] < 0 ? 0 : ledger_left(ledger, sender, receiver);
        ledger->busy[receiver] = 0;
        if (left)
            listeners[count++] = (struct listener){sender, receiver, left};
    }
    bool shares = ledger->optics->multicast;
    if (shares)
        qsort(listeners, count, sizeof *listeners, by_sender_then_need);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (shares && end < count && listeners[end].sender == listeners[first].sender)
            end++;
        share_out(ledger, listeners + first, end - first, day->duration);
    }
    return ledger->busy;
}
