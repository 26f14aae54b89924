/* Tests the switch model against a naive one, which visits every nanosecond and every queue. A
 * circuit carries one byte in a nanosecond. */
#include "support/test.h"

#include <math.h>
#include <sys/param.h>

#include "ocs/online/switch_model.h"

enum { PORTS_MAX = 6, SWITCHES_MAX = 4, COUNT = 40, NONE = -1 };

struct item {
    struct fluid_transfer transfer;
    int src, dst;
    int64_t start;
    int64_t end;       /* according to the switch model */
    int64_t model_end; /* or NONE */
    double left;
};

static struct item items[COUNT]; /* in order of start */
static struct online_settings settings;
static int ports, switches;

/* A receiver's link to one switch. */
struct link {
    int sender;
    int64_t night_start, night_end; /* of its last change */
    bool is_lit;

    /* These are for FCFT. */
    enum { IDLE, GRANTED, UP } state;
    int64_t up_at;
    int64_t lit_for;
};

static struct model {
    int64_t now;
    int64_t changed[PORTS_MAX][PORTS_MAX];  /* when the queue last got data */
    uint64_t history[PORTS_MAX][PORTS_MAX]; /* a bit for each instant: whether it had any */
    struct link links[PORTS_MAX][SWITCHES_MAX];
    int last_turn[PORTS_MAX];
    int64_t fallback_end;
} model;

static struct item *head_of(int src, int dst)
{
    for (struct item *item = items; item < items + COUNT; item++)
        if (item->src == src && item->dst == dst && item->start <= model.now &&
            item->model_end == NONE)
            return item;
    return NULL;
}

static bool is_announced(int src, int dst)
{
    if (settings.algo == ONLINE_SCFT)
        return model.history[src][dst] >> settings.control_delay & 1;
    return head_of(src, dst) && model.changed[src][dst] + settings.control_delay <= model.now;
}

static int next_sender(int dst, int last)
{
    for (int step = 1; step <= ports; step++)
        if (is_announced((last + step) % ports, dst))
            return (last + step) % ports;
    return NONE;
}

static void set_sender(struct link *link, int sender, int64_t time)
{
    if (link->sender != sender) {
        link->night_start = time;
        link->night_end = time + settings.optics.night;
    }
    link->sender = sender;
}

static void take_turns(int dst)
{
    int turns[SWITCHES_MAX];
    bool is_taken[SWITCHES_MAX] = {0};
    for (int i = 0; i < switches; i++) {
        turns[i] = model.last_turn[dst] = next_sender(dst, model.last_turn[dst]);
        for (int k = 0; k < switches && turns[i] != NONE; k++) {
            if (!is_taken[k] && model.links[dst][k].sender == turns[i]) {
                is_taken[k] = true;
                turns[i] = NONE;
            }
        }
    }
    for (int i = 0, k = 0; i < switches; i++) {
        while (turns[i] != NONE && is_taken[k])
            k++;
        if (turns[i] != NONE)
            set_sender(&model.links[dst][k++], turns[i], model.now);
    }
}

static void decide_day(int64_t day)
{
    int announced = 0;
    for (int pair = 0; pair < ports * ports; pair++)
        announced += is_announced(pair / ports, pair % ports);
    if (day >= model.fallback_end && announced > settings.beta * ports * (ports - 1))
        model.fallback_end = day + ports;
    bool follows_shifts = settings.algo == ONLINE_SCST || day < model.fallback_end;
    for (int dst = 0; dst < ports; dst++) {
        for (int k = 0; follows_shifts && k < switches; k++) {
            int shift = 1 + (int)((switches < ports - 1 ? day * switches + k : k) % (ports - 1));
            model.last_turn[dst] = (dst + ports - shift) % ports;
            set_sender(&model.links[dst][k], model.last_turn[dst], model.now);
        }
        if (!follows_shifts && next_sender(dst, dst) != NONE)
            take_turns(dst);
    }
}

static int choose_sender(int dst, const struct link *link)
{
    int held[PORTS_MAX] = {0};
    int chosen = NONE, asking = 0;
    for (int k = 0; k < switches; k++)
        held[model.links[dst][k].sender] += &model.links[dst][k] != link;
    for (int step = 1; step <= ports; step++) {
        int src = (model.last_turn[dst] + step) % ports;
        asking += is_announced(src, dst);
        if (is_announced(src, dst) && (chosen == NONE || held[src] < held[chosen]))
            chosen = src;
    }
    if (asking <= switches && is_announced(link->sender, dst) && held[link->sender] == held[chosen])
        return link->sender;
    if (!held[chosen])
        model.last_turn[dst] = chosen;
    return chosen;
}

static void decide_link(int dst, struct link *link)
{
    if (link->state == GRANTED && link->up_at == model.now)
        link->state = is_announced(link->sender, dst) ? UP : IDLE;
    bool day_is_over =
        link->state == UP && link->is_lit && link->lit_for % settings.optics.day == 0;
    if (next_sender(dst, dst) == NONE || !(link->state == IDLE || day_is_over))
        return;
    int sender = choose_sender(dst, link);
    if (day_is_over && sender == link->sender)
        return;
    set_sender(link, sender, model.now + settings.control_delay);
    link->up_at = MAX(link->night_end, model.now + settings.control_delay);
    link->state = link->up_at == model.now ? UP : GRANTED;
    link->lit_for = 0;
}

static bool is_changing(const struct link *link)
{
    return link->night_start <= model.now && model.now < link->night_end;
}

static void light_links(int k)
{
    bool is_dark = false;
    for (int dst = 0; dst < ports; dst++)
        is_dark |= !optics_keeps_lit(&settings.optics) && is_changing(&model.links[dst][k]);
    for (int dst = 0; dst < ports; dst++) {
        struct link *link = &model.links[dst][k];
        link->is_lit =
            !is_dark && !is_changing(link) && (settings.algo != ONLINE_FCFT || link->state == UP);
        link->lit_for += link->is_lit;
    }
}

static void send_by_circuit(int k)
{
    struct item *heads[PORTS_MAX];
    int listeners[PORTS_MAX] = {0};
    for (int dst = 0; dst < ports; dst++) {
        const struct link *link = &model.links[dst][k];
        heads[dst] = link->is_lit ? head_of(link->sender, dst) : NULL;
        listeners[link->sender] += heads[dst] != NULL;
    }
    for (int dst = 0; dst < ports; dst++)
        if (heads[dst])
            heads[dst]->left -= 1.0 / listeners[heads[dst]->src];
}

/* All rates rise together, and each stops when one of its ports is full. */
static void send_by_packet(void)
{
    double room[2 * PORTS_MAX];
    for (int end = 0; end < 2 * PORTS_MAX; end++)
        room[end] = switches;
    for (bool rising = true; rising;) {
        struct item *heads[PORTS_MAX * PORTS_MAX];
        int users[2 * PORTS_MAX] = {0};
        int count = 0;
        double step = switches;
        for (int pair = 0; pair < ports * ports; pair++) {
            int src = pair / ports, dst = pair % ports;
            if (head_of(src, dst) && room[src] > 1e-9 && room[ports + dst] > 1e-9) {
                heads[count++] = head_of(src, dst);
                step = fmin(
                    step, fmin(room[src] / ++users[src], room[ports + dst] / ++users[ports + dst]));
            }
        }
        for (int i = 0; i < count; i++) {
            heads[i]->left -= step;
            room[heads[i]->src] -= step;
            room[ports + heads[i]->dst] -= step;
        }
        rising = count > 0;
    }
}

/* It is called before the flows of the next instant start. Returns how many ended. */
static int end_items(void)
{
    int ended = 0;
    for (int pair = 0; pair < ports * ports; pair++) {
        for (struct item *item, *next;
             (item = head_of(pair / ports, pair % ports)) && item->left < 1e-6; ended++) {
            item->model_end = model.now + 1;
            if ((next = head_of(item->src, item->dst)))
                next->left += item->left;
            for (struct link *link = model.links[item->dst];
                 !next && link < model.links[item->dst] + switches; link++)
                if (link->sender == item->src && link->state == UP)
                    link->state = IDLE;
        }
    }
    return ended;
}

static void run_model(void)
{
    model = (struct model){0};
    for (int dst = 0; dst < ports; dst++) {
        model.last_turn[dst] = dst;
        for (int k = 0; k < switches; k++)
            model.links[dst][k].sender = dst;
    }
    for (int ended = 0; ended < COUNT; model.now++) {
        assert_in_range(model.now, 0, 100000); /* none starves */
        for (struct item *item = items; item < items + COUNT; item++)
            if (item->start == model.now && head_of(item->src, item->dst) == item)
                model.changed[item->src][item->dst] = model.now;
        for (int pair = 0; pair < ports * ports; pair++) {
            int src = pair / ports, dst = pair % ports;
            model.history[src][dst] = model.history[src][dst] << 1 | (head_of(src, dst) != NULL);
        }
        int64_t period = settings.optics.night + settings.optics.day;
        for (int i = 0; settings.algo == ONLINE_FCFT && i < ports * switches; i++)
            decide_link(i / switches, &model.links[i / switches][i % switches]);
        if ((settings.algo == ONLINE_SCST || settings.algo == ONLINE_SCFT) &&
            model.now % period == 0)
            decide_day(model.now / period);
        for (int k = 0; settings.algo != ONLINE_PACKET && k < switches; k++) {
            light_links(k);
            send_by_circuit(k);
        }
        if (settings.algo == ONLINE_PACKET)
            send_by_packet();
        ended += end_items();
    }
}

static void on_delivered(void *context, struct fluid_transfer *transfer, int64_t now)
{
    ((struct item *)transfer)->end = now;
}

/* Returns the longest gap. With `stops_often` it stops at every instant, as the emulator may. */
static int64_t run_switch_model(bool stops_often)
{
    struct error error;
    struct switch_model *switch_model =
        switch_model_create(&settings, (uint32_t)ports, on_delivered, NULL);
    struct item *item = items;
    for (int64_t now = 0, next = 0; now != NEVER;) {
        switch_model_deliver(switch_model, now);
        for (; item < items + COUNT && item->start == now; item++)
            switch_model_add(switch_model, (uint32_t)item->src, (uint32_t)item->dst,
                             &item->transfer, now);
        assert_true(switch_model_update(switch_model, now, &next, &error));
        next = item < items + COUNT ? clock_min(next, item->start) : next;
        now = stops_often && next != NEVER ? clock_min(next, now + 1) : next;
    }
    int64_t gap = switch_model->totals.longest_gap;
    switch_model_destroy(switch_model);
    return gap;
}

static void make_case(enum online_algo algo, uint64_t seed)
{
    ports = 2 + (int)test_random(&seed, PORTS_MAX - 1);
    switches = test_random(&seed, 2) ? 1 : 1 + (int)test_random(&seed, SWITCHES_MAX);
    struct optics optics = {.rate = 8e9, .switches = (uint32_t)switches};
    optics.night = test_random(&seed, 5);
    optics.day = 1 + test_random(&seed, 9);
    optics.reconfigure =
        test_random(&seed, 2) ? OPTICS_RECONFIGURE_ALL : OPTICS_RECONFIGURE_CHANGED;
    settings = online_settings_for(&optics, algo);
    settings.control_delay = test_random(&seed, 2) * test_random(&seed, 20);
    settings.beta = test_random(&seed, 2) ? 0.63 : 0.2;
    uint32_t spacing = 1U << test_random(&seed, 7);
    for (int64_t i = 0, start = 0; i < COUNT; i++, start += test_random(&seed, spacing)) {
        int src = (int)test_random(&seed, (uint32_t)ports);
        uint32_t bytes = 1 + test_random(&seed, 30);
        items[i] = (struct item){{.bytes = bytes},
                                 src,
                                 (src + 1 + (int)test_random(&seed, (uint32_t)ports - 1)) % ports,
                                 start,
                                 NONE,
                                 NONE,
                                 bytes};
    }
}

TEST(each_flow_ends_when_the_plain_model_says)
{
    for (uint64_t seed = 1; seed <= 1200; seed++) {
        make_case(seed % 4, seed * 977);
        run_model();
        for (int stops_often = 0; stops_often < 2; stops_often++) {
            run_switch_model(stops_often);
            for (const struct item *item = items; item < items + COUNT; item++)
                if (item->end != item->model_end)
                    fail_msg("seed %lu: flow %td ends at %ld, not %ld", seed, item - items,
                             item->end, item->model_end);
        }
    }
}

static int64_t earliest_end(const struct item *item)
{
    return item->start + ((int64_t)item->transfer.bytes - 1) / switches;
}

/* SCFT may spend a round of days on stale news, one on its own turns and one on SCST. Under FCFT,
 * each nanosecond of a day may be followed by nights for all receivers, if those darken it. */
TEST(no_queue_waits_for_more_than_a_few_rounds_of_days)
{
    for (uint64_t seed = 1; seed <= 3000; seed++) {
        make_case(ONLINE_SCST + seed % 3, seed * 31);
        int64_t turn = settings.optics.night + settings.optics.day;
        int64_t pauses = optics_keeps_lit(&settings.optics) ? 0 : ports * settings.optics.night;
        int64_t limits[] = {
            [ONLINE_SCST] = (ports - 1) * turn,
            [ONLINE_SCFT] = settings.control_delay + 3 * ports * turn,
            [ONLINE_FCFT] = ports * (turn + settings.control_delay + settings.optics.day * pauses)};
        assert_in_range(run_switch_model(false), 0, limits[settings.algo]);
        for (const struct item *item = items; item < items + COUNT; item++)
            assert_in_range(item->end, earliest_end(item), 100000);
    }
}

TEST(a_planner_on_line_delivers_everything)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        make_case(ONLINE_PLANNED, seed * 13);
        settings.planner = seed % ALGO_COUNT;
        run_switch_model(seed % 2);
        for (const struct item *item = items; item < items + COUNT; item++)
            assert_in_range(item->end, earliest_end(item), 10000000);
    }
}

RUN_TESTS(cmocka_unit_test(each_flow_ends_when_the_plain_model_says),
          cmocka_unit_test(no_queue_waits_for_more_than_a_few_rounds_of_days),
          cmocka_unit_test(a_planner_on_line_delivers_everything))
