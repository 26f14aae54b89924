/* Tests the switch model against a naive one, which visits every nanosecond and every queue. A
 * circuit carries one byte in a nanosecond. */
#include "support/test.h"

#include <math.h>

#include "ocs/online/switch_model.h"

enum { PORTS_MAX = 6, COUNT = 40, NONE = -1 };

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
static int ports;

static struct model {
    int64_t now;
    int64_t changed[PORTS_MAX][PORTS_MAX];  /* when the queue last got data */
    uint64_t history[PORTS_MAX][PORTS_MAX]; /* a bit for each instant: whether it had any */
    int sender[PORTS_MAX];
    int64_t fallback_end;
    int64_t connected_from[PORTS_MAX]; /* FCFT's, or NONE while idle */
    bool open[PORTS_MAX][PORTS_MAX];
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

static int next_sender(int dst)
{
    for (int step = 1; step <= ports; step++)
        if (is_announced((model.sender[dst] + step) % ports, dst))
            return (model.sender[dst] + step) % ports;
    return NONE;
}

static void decide_days(void)
{
    int64_t period = settings.optics.night + settings.optics.day;
    int64_t day = model.now / period;
    int announced = 0;
    for (int pair = 0; pair < ports * ports; pair++)
        announced += is_announced(pair / ports, pair % ports);
    if (model.now % period == 0 && day >= model.fallback_end &&
        announced > settings.beta * ports * (ports - 1))
        model.fallback_end = day + ports;
    for (int dst = 0; dst < ports; dst++) {
        if (settings.algo == ONLINE_SCST || day < model.fallback_end)
            model.sender[dst] = (dst + ports - 1 - (int)(day % (ports - 1))) % ports;
        else if (model.now % period == 0 && next_sender(dst) != NONE)
            model.sender[dst] = next_sender(dst);
        model.open[model.sender[dst]][dst] = model.now % period >= settings.optics.night;
    }
}

static void decide_receiver(int dst)
{
    int64_t connected_for = model.now - model.connected_from[dst];
    int next = next_sender(dst);
    bool day_is_over =
        connected_for > 0 && connected_for % settings.optics.day == 0 && next != model.sender[dst];
    if (next != NONE && (model.connected_from[dst] == NONE || day_is_over)) {
        model.connected_from[dst] = model.now + settings.control_delay +
                                    (next != model.sender[dst]) * settings.optics.night;
        model.sender[dst] = next;
    }
    model.open[model.sender[dst]][dst] =
        model.connected_from[dst] != NONE && model.now >= model.connected_from[dst];
}

/* All rates rise together, and each stops when one of its ports is full. */
static void send_for_a_nanosecond(void)
{
    double room[2 * PORTS_MAX];
    for (int end = 0; end < 2 * PORTS_MAX; end++)
        room[end] = 1;
    for (bool rising = true; rising;) {
        struct item *heads[PORTS_MAX * PORTS_MAX];
        int users[2 * PORTS_MAX] = {0};
        int count = 0;
        double step = 1;
        for (int pair = 0; pair < ports * ports; pair++) {
            int src = pair / ports, dst = pair % ports;
            if (model.open[src][dst] && head_of(src, dst) && room[src] > 1e-9 &&
                room[ports + dst] > 1e-9) {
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
            else
                model.connected_from[item->dst] = NONE;
        }
    }
    return ended;
}

static void run_model(void)
{
    model = (struct model){0};
    for (int dst = 0; dst < ports; dst++) {
        model.sender[dst] = dst;
        model.connected_from[dst] = NONE;
    }
    for (int ended = 0; ended < COUNT; model.now++) {
        assert_in_range(model.now, 0, 100000); /* none starves */
        for (struct item *item = items; item < items + COUNT; item++)
            if (item->start == model.now && head_of(item->src, item->dst) == item)
                model.changed[item->src][item->dst] = model.now;
        for (int pair = 0; pair < ports * ports; pair++) {
            int src = pair / ports, dst = pair % ports;
            model.history[src][dst] = model.history[src][dst] << 1 | (head_of(src, dst) != NULL);
            model.open[src][dst] = settings.algo == ONLINE_PACKET;
        }
        for (int dst = 0; settings.algo == ONLINE_FCFT && dst < ports; dst++)
            decide_receiver(dst);
        if (settings.algo == ONLINE_SCST || settings.algo == ONLINE_SCFT)
            decide_days();
        send_for_a_nanosecond();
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
    settings = online_settings_for(
        &(struct optics){8e9, test_random(&seed, 5), 1 + test_random(&seed, 9), 0, false}, algo);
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
    for (uint64_t seed = 1; seed <= 600; seed++) {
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

/* SCFT may spend a round of days on stale news, one on its own turns and one on SCST. */
TEST(no_queue_waits_for_more_than_a_few_rounds_of_days)
{
    for (uint64_t seed = 1; seed <= 3000; seed++) {
        make_case(ONLINE_SCST + seed % 3, seed * 31);
        int64_t turn = settings.optics.night + settings.optics.day;
        int64_t limits[] = {[ONLINE_SCST] = (ports - 1) * turn,
                            [ONLINE_SCFT] = settings.control_delay + 3 * ports * turn,
                            [ONLINE_FCFT] = ports * (turn + settings.control_delay)};
        assert_in_range(run_switch_model(false), 0, limits[settings.algo]);
        for (const struct item *item = items; item < items + COUNT; item++)
            assert_in_range(item->end, item->start + (int64_t)item->transfer.bytes - 1, 100000);
    }
}

TEST(a_planner_on_line_delivers_everything)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        make_case(ONLINE_PLANNED, seed * 13);
        settings.planner = seed % ALGO_COUNT;
        run_switch_model(seed % 2);
        for (const struct item *item = items; item < items + COUNT; item++)
            assert_in_range(item->end, item->start + (int64_t)item->transfer.bytes - 1, 10000000);
    }
}

RUN_TESTS(cmocka_unit_test(each_flow_ends_when_the_plain_model_says),
          cmocka_unit_test(no_queue_waits_for_more_than_a_few_rounds_of_days),
          cmocka_unit_test(a_planner_on_line_delivers_everything))
