#include "ocs/check/served_bytes.h"

#include <sys/param.h>

#include "base/mem.h"

/* A multicast share of a rate is not whole, so a planner may fall short by up to a bit. */
#define MULTICAST_SLACK (NANOBITS_PER_BYTE / 8)

struct listener {
    uint32_t sender;
    uint32_t receiver;
    nanobits left;
};

struct served_bytes served_bytes_create(const struct demand *demand, const struct optics *optics)
{
    size_t ports = demand->ports;
    return (struct served_bytes){demand,
                                 optics,
                                 mem_array(nanobits, ports * ports),
                                 mem_array(struct listener, ports),
                                 mem_array(struct served_receiver, ports),
                                 mem_array(int64_t, ports)};
}

void served_bytes_free(struct served_bytes *served)
{
    free(served->carried);
    free(served->listeners);
    free(served->receivers);
    free(served->night_left);
}

static nanobits *carried_at(const struct served_bytes *served, uint32_t sender, uint32_t receiver)
{
    return &served->carried[(size_t)sender * served->demand->ports + receiver];
}

nanobits served_bytes_left(const struct served_bytes *served, uint32_t sender, uint32_t receiver)
{
    nanobits left = *demand_at(served->demand, sender, receiver) * NANOBITS_PER_BYTE -
                    *carried_at(served, sender, receiver);
    return served->optics->multicast && left < MULTICAST_SLACK ? 0 : left;
}

static int by_sender_then_need(const void *left, const void *right)
{
    const struct listener *a = left, *b = right;
    if (a->sender != b->sender)
        return a->sender < b->sender ? -1 : 1;
    return (a->left > b->left) - (a->left < b->left);
}

/* Divides one sender's time equally among its listeners. They are sorted by need, least first, so
 * that what one cannot use goes to the others. */
static void share_out(struct served_bytes *served, const struct listener *listeners, size_t count,
                      int64_t start, int64_t end)
{
    double rate = served->optics->rate;
    nanobits supply = nanobits_in(end - start, rate);
    nanobits spent = 0;
    for (const struct listener *next = listeners; count; next++, count--) {
        nanobits taken = MIN(next->left, (supply - spent) / count);
        *carried_at(served, next->sender, next->receiver) += taken;
        served->receivers[next->receiver].busy_until =
            start + (int64_t)nanobits_time_for(spent + taken * count, rate);
        spent += taken;
    }
}

/* Serves the circuits that are lit at `start`, until another lights up or the day ends. Returns
 * that time. */
static int64_t run_part(struct served_bytes *served, const struct schedule_day *day, int64_t start)
{
    struct listener *listeners = served->listeners;
    size_t count = 0;
    int64_t until = day->duration;
    for (uint32_t receiver = 0; receiver < served->demand->ports; receiver++) {
        uint32_t sender = (uint32_t)day->from[receiver];
        nanobits left = day->from[receiver] < 0 ? 0 : served_bytes_left(served, sender, receiver);
        if (left && served->receivers[receiver].dark_until > start)
            until = MIN(until, served->receivers[receiver].dark_until);
        else if (left)
            listeners[count++] = (struct listener){sender, receiver, left};
    }
    bool shares = served->optics->multicast;
    if (shares)
        qsort(listeners, count, sizeof *listeners, by_sender_then_need);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (shares && end < count && listeners[end].sender == listeners[first].sender)
            end++;
        share_out(served, listeners + first, end - first, start, until);
    }
    return until;
}

const struct served_receiver *served_bytes_run_day(struct served_bytes *served,
                                                   const struct schedule_switch *one, size_t index)
{
    const struct schedule_day *day = &one->days[index];
    int64_t own_night = optics_keeps_lit(served->optics) ? served->optics->night : 0;
    for (uint32_t receiver = 0; receiver < served->demand->ports; receiver++) {
        int64_t *night_left = &served->night_left[receiver];
        if (!index || day->from[receiver] != day[-1].from[receiver])
            *night_left = day->from[receiver] < 0 ? 0 : own_night;
        served->receivers[receiver] = (struct served_receiver){MIN(*night_left, day->duration), 0};
        *night_left -= served->receivers[receiver].dark_until;
    }
    for (int64_t time = 0; time < day->duration;)
        time = run_part(served, day, time);
    return served->receivers;
}
